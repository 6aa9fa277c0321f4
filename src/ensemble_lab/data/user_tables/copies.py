"""Rows that are copies of one another, as against different cases that happen to look the same."""

from collections.abc import Mapping

import numpy as np

from ensemble_lab.data.user_tables.levels import Codes, Levels, equal_rows

# A row is a copy if chance would give fewer than this many like it.
_CHANCE = 0.001


def originals(columns: Mapping[str, Levels]) -> Codes:
    """For each row, the first row of which it is a copy, or else itself."""
    equal = equal_rows(columns)
    _, firsts, counts = np.unique(equal, return_index=True, return_counts=True)
    if len(firsts) < len(equal) and not _was_doubled(counts):
        chance = sum(np.log(_frequencies(each.codes + 1, firsts)) for each in columns.values())
        copied = chance < np.log(_CHANCE / len(equal))
        return np.where(copied[equal], firsts[equal], np.arange(len(equal)))
    return firsts[equal]


def _frequencies(codes: Codes, firsts: Codes) -> np.ndarray:
    """How often a new row would have the value that each of the distinct rows has.

    A value that only one of them has owes its count to the rows in question. It gets Good and
    Turing's estimate, which is tiny in a column whose values hardly ever recur.
    """
    values = codes[firsts]
    among_distinct = np.bincount(values)
    once, twice = np.sum(among_distinct == 1), np.sum(among_distinct == 2)
    plain = np.bincount(codes)[values] / len(codes)
    lone = (2 * twice + 1) / max(1, once) / len(firsts)
    is_measured = 2 * once > len(firsts)
    return np.where(is_measured & (among_distinct[values] == 1), np.minimum(lone, plain), plain)


def _was_doubled(counts: Codes) -> bool:
    """Whether far more rows come twice than independent cases could, as in a table pasted twice.

    If nₖ distinct rows come k times, then n₂² ≤ 1.5 n₁n₃ is to be expected of any source.
    """
    once, twice, thrice = (int(np.sum(counts == times)) for times in (1, 2, 3))
    return twice**2 > 10 * (once + 3) * (thrice + 3)
