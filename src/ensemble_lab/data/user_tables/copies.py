"""Keep each copy of a row beside its original. Different cases may just look the same."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ensemble_lab.base.words import counted, quoted
from ensemble_lab.data.numbering import numbered
from ensemble_lab.data.table import LabelledRows
from ensemble_lab.data.user_tables.context import INDEPENDENT, Context
from ensemble_lab.data.user_tables.groups import joined, mostly_survive
from ensemble_lab.data.user_tables.levels import Codes, Levels, equal_rows
from ensemble_lab.data.user_tables.neighbours import Probe
from ensemble_lab.data.user_tables.together import ORDINARY, Together

NO_NEW_ROWS = "it holds the training rows, so it cannot test. Name another file."

# A row is a copy if chance would give fewer than this many like it.
_CHANCE = 0.001


def kept_apart(
    table: LabelledRows, features: Mapping[str, Levels], together: Together, context: Context
) -> tuple[LabelledRows, str]:
    """The table with each copy beside its original, and the summary's line on its groups.

    The ``context`` is the test file's, if there is one.
    """
    options = context.options
    rows = np.arange(len(table.y))
    test = np.zeros(len(rows), bool) if table.test is None else table.test
    first = rows if options.group is False else _originals(features)
    seen = test & ~test[first]
    if test.any() and seen[test].all():
        raise context.error(NO_NEW_ROWS)
    copies = (first != rows) & ~seen
    if table.groups is None and not (copies | seen).any():
        return table, ""

    groups = None
    if copies.any() or table.groups is not None:
        groups = _with_copies(table.groups, np.where(seen, rows, first), bool(together.clock))
        groups = numbered(groups[~seen])
    parts = []
    if groups is not None and together.columns:
        parts.append(_described(together, len(np.unique(groups[~test[~seen]]))))
    if copies.any():
        parts.append(f"{counted(copies.sum(), 'copied row')} kept with the original")
    if seen.any():
        parts.append(f"{counted(seen.sum(), 'test row')} copied from training and not scored")
    related = numbered(first if table.groups is None else table.groups[first])
    line = f"{'; '.join(parts)}. {_at_stake(features, table.y, related, together)}"
    if not options.group and together.sources:
        line += f" {ORDINARY}"
    if not options.group and (together.undoing(options) or (copies | seen).any()):
        line += f" {INDEPENDENT}"
    table = replace(table, groups=groups, in_time=bool(together.clock))
    if seen.any():
        table = replace(table, X=table.X[~seen], y=table.y[~seen], test=test[~seen])
    return table, line


def _with_copies(groups: Codes | None, first: Codes, in_time: bool) -> Codes:
    """Groups that share a row become one, unless few would be left. Then only the copy moves."""
    if groups is None:
        return first
    if in_time or (groups[first] == groups).all():
        return groups[first]
    merged = joined(groups, first)
    return merged if mostly_survive(groups, merged) else groups[first]


def _at_stake(features: Mapping[str, Levels], y: Codes, groups: Codes, together: Together) -> str:
    probe = Probe(features, y)
    seen, error = probe.ask(groups), "balanced error" if probe.balanced else "error"
    pure = len(np.unique(groups * (y.max() + 1) + y)) == groups.max() + 1
    if together.sources and pure and seen.sureness < 3:
        return "Each has one class, so split by row, the column alone would seem to tell the class."
    return (
        f"Split by row, the nearest neighbour's {error} would seem {seen.error:.1%}, against "
        f"{seen.error_apart:.1%}."
    )


def _described(together: Together, count: int) -> str:
    sources = " and ".join(map(quoted, together.sources))
    if together.clock:
        whole = f" with every {sources} whole" if sources else ""
        return f"{count:,} stretches of {quoted(together.clock.name)}{whole}, each kept on one side"
    return f"{count:,} in {sources}, each kept on one side"


def _originals(columns: Mapping[str, Levels]) -> Codes:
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
