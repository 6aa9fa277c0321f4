"""The distinct values of a text column or of the label, whatever their spelling."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.plurals import counted
from ensemble_lab.user_tables.column import Column
from ensemble_lab.user_tables.context import Context, listed, quoted, setting
from ensemble_lab.user_tables.names import tidied

_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_WHOLE_WITH_DECIMALS = re.compile(r"^([-+]?\d+)(?:\.0+|,00?)$")


@dataclass(frozen=True)
class Categories:
    """``codes`` holds each row's index into ``names``, or −1 where its cell is empty."""

    names: tuple[str, ...]
    codes: NDArray[np.int64]


def categories_of(column: Column, context: Context) -> Categories:
    """The order of the names depends on neither the rows' order nor the file's format."""
    encoded = column.cells.dictionary_encode()
    indices = np.asarray(encoded.indices)
    spellings = [
        _WHOLE_WITH_DECIMALS.sub(r"\1", tidied(cell)) for cell in encoded.dictionary.to_pylist()
    ]
    counts: Counter[str] = Counter()
    first_rows: dict[str, int] = {}
    _, firsts, totals = np.unique(indices, return_index=True, return_counts=True)
    for spelling, first, total in zip(spellings, firsts, totals, strict=True):
        counts[spelling] += int(total)
        first_rows.setdefault(spelling, int(column.rows[first]))
    del counts[""]

    meant = _meant_spellings(counts, first_rows, column.name, context)
    names = sorted(set(meant.values()), key=_order)
    code = {name: index for index, name in enumerate(names)}
    codes = [code[meant[spelling]] if spelling else -1 for spelling in spellings]
    return Categories(tuple(names), np.array(codes, dtype=np.int64)[indices])


def _meant_spellings(
    counts: Counter[str], first_rows: dict[str, int], column: str, context: Context
) -> dict[str, str]:
    """Map each spelling to the commonest of those that differ from it in letter case alone."""
    case_sensitive = context.options.case_sensitive
    groups = defaultdict(list)
    for spelling, _ in counts.most_common():
        groups[spelling if case_sensitive else spelling.casefold()].append(spelling)

    strays = []
    for usual, *others in groups.values():
        for other in others if case_sensitive is None else ():
            if not _is_stray(other, counts[other], counts[usual]):
                raise context.error(
                    f"{quoted(other)} ({counted(counts[other], 'row')}) and {quoted(usual)} "
                    f"({counted(counts[usual], 'row')}) differ only in letter case. To keep them "
                    f"apart, set {setting('case_sensitive', True)}; to merge them, "
                    "`case_sensitive: false`.",
                    row=first_rows[other],
                    column=column,
                )
            strays.append(f"{quoted(other)} (row {first_rows[other]}) as {quoted(usual)}")
    if strays:
        context.warn(
            f"read {listed(strays)}. To keep them apart, set {setting('case_sensitive', True)}.",
            column=column,
        )
    return {spelling: group[0] for group in groups.values() for spelling in group}


def _is_stray(spelling: str, count: int, usual_count: int) -> bool:
    # In short codes, such as letters and genotypes, case often carries the meaning.
    return count == 1 or (len(spelling) > 2 and 5 * count <= usual_count)


def _order(name: str) -> tuple[float, str, str]:
    """Numbers by value, then words."""
    value = float(name.replace(",", ".")) if _NUMBER.fullmatch(name) else np.inf
    return value, name.casefold(), name
