"""One column as text, the form that every format is brought into; its name and its gaps."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ensemble_lab.base.errors import did_you_mean
from ensemble_lab.base.words import listed, quoted
from ensemble_lab.data.user_tables.context import Context, Options, setting

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Record = tuple[int, Sequence[str]]
Declared = Literal["categories", "text", "dates", "index", "nested"] | None

# Spaces of every width, a byte-order mark left by joining files, and DOS's end-of-file mark.
BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff\x1a"

# Python's strings take ten times the memory of Arrow's, so few are alive at a time.
_CELLS_AT_ONCE = 100_000

# The only mark that is never a class or a category.
SURE_MARKS = frozenset({"?"})
# "None" is left out: it is an ordinary answer in a text column.
TEXT_MARKS = SURE_MARKS | {"na", "n/a", "#n/a", "<na>", "nan", "null", "<null>"}
USUAL_MARKS = TEXT_MARKS | {"none"}

# In place of a workbook's formula that has no value.
UNSAVED = "(a formula without its value)"
DROPPING = "To leave the column out, name it in `drop`."

# A column has one of these at most, and each is also a flag of the command.
_ROLES = ("label", "group", "time", "drop")


class StoredNumber(str):
    """The text of a cell that the file holds as a number, so that its point is a decimal point."""


@dataclass(frozen=True)
class Column:
    """``cells`` are trimmed, and "" where empty; ``rows`` are their numbers as the user sees them.

    ``stored`` marks the cells that the file holds as numbers. ``declared`` is what the file says
    of the whole column.
    """

    name: str
    cells: pa.Array
    rows: NDArray[np.int64]
    stored: Mask
    declared: Declared = None

    @cached_property
    def filled(self) -> Mask:
        return np.asarray(pc.not_equal(self.cells, ""))

    @cached_property
    def plain(self) -> pa.Array:
        """The cells with ordinary digits, signs and spaces in place of full-width or thin ones."""
        if pc.all(pc.string_is_ascii(self.cells)).as_py():
            return self.cells
        # 10² is not 102.
        raised = pc.match_substring_regex(self.cells, r"\p{No}")
        return pc.if_else(raised, self.cells, pc.utf8_normalize(self.cells, "NFKD"))

    @property
    def literal(self) -> bool:
        """Whether the file vouches for each cell: none is a slip, or a mark for a gap."""
        return self.declared in ("categories", "text")

    def matches(self, pattern: str) -> Mask:
        """Which cells match as a whole, in any letter case."""
        return np.asarray(pc.match_substring_regex(self.plain, f"(?i)^(?:{pattern})$"))

    def mostly(self, mask: Mask) -> bool:
        return bool(2 * mask.sum() > self.filled.sum())

    def texts(self, mask: Mask) -> list[str]:
        return self.cells.filter(mask).unique().to_pylist()

    def distinct(self, mask: Mask) -> int:
        return len(self.cells.filter(mask).unique())

    def first(self, mask: Mask) -> tuple[int, str]:
        """The row and the text of the first marked cell."""
        position = int(mask.argmax())
        return int(self.rows[position]), self.cells[position].as_py()

    def only(self, mask: Mask) -> Self:
        cells = self.cells.filter(mask)
        return replace(self, cells=cells, rows=self.rows[mask], stored=self.stored[mask])

    def emptied(self, mask: Mask) -> Self:
        return replace(self, cells=pc.if_else(mask, "", self.cells)) if mask.any() else self


def trimmed(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim(cells.fill_null(""), BLANKS)


def non_empty(records: Iterable[Record]) -> Iterator[Record]:
    return (record for record in records if any(cell.strip(BLANKS) for cell in record[1]))


def width_of(cells: Sequence[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip(BLANKS)), default=0)


def to_columns(
    names: Sequence[str], records: Iterable[Record], *, stores_numbers: bool = False
) -> list[Column]:
    """A column for each name. Short rows are padded with empty cells."""
    width = len(names)
    rows: list[int] = []
    texts: list[list[pa.Array]] = [[] for _ in names]
    flags = bytearray()
    remaining = iter(records)
    while batch := list(islice(remaining, max(200, _CELLS_AT_ONCE // width))):
        flat: list[str] = []
        for row, cells in batch:
            rows.append(row)
            flat += cells[:width]
            flat += [""] * (width - len(cells))
        block = trimmed(pa.array(flat, pa.string()))
        for position, text in enumerate(texts):
            text.append(block.take(np.arange(position, len(flat), width)))
        flags += (
            bytes(type(c) is StoredNumber for c in flat) if stores_numbers else bytes(len(flat))
        )
    numbers = np.array(rows, dtype=np.int64)
    stored = np.frombuffer(flags, dtype=bool).reshape(len(rows), width).T.copy()
    return [
        Column(name, pa.chunked_array(text, pa.string()).combine_chunks(), numbers, mask)
        for name, text, mask in zip(names, texts, stored, strict=True)
    ]


def marked_missing(column: Column, usual: Collection[str], context: Context) -> Mask:
    """The cells that hold one of the user's ``missing`` marks, or by default a ``usual`` one."""
    own = context.options.missing
    marks = list(usual) if own is None else [s for mark in own for s in _spellings(str(mark))]
    marks += [unicodedata.normalize("NFKD", mark) for mark in marks]
    return np.asarray(pc.is_in(pc.utf8_lower(column.plain), pa.array(marks, pa.string())))


def marked_in_text(column: Column, usual: Collection[str], context: Context) -> Mask:
    """As ``marked_missing``, but the ``usual`` marks are values where the file vouches for them."""
    return marked_missing(column, () if column.literal else usual, context)


def _spellings(mark: str) -> list[str]:
    """A mark such as −999 is saved as "-999.00" or "-999,0" in a column of decimals."""
    mark = mark.strip().lower().removesuffix(".0")
    if not mark.lstrip("-").replace(".", "", 1).isdecimal():
        return [mark]
    pointed = mark if "." in mark else f"{mark}."
    padded = [pointed + "0" * zeros for zeros in range(9)]
    return [mark, *padded, *(spelling.replace(".", ",") for spelling in padded)]


def tidied(text: str) -> str:
    """Without stray spaces, and with accents composed, which macOS does not always do."""
    return unicodedata.normalize("NFC", " ".join(text.strip(BLANKS).split()))


def folded(text: str) -> str:
    # A header may start with the "#" of a comment.
    return unicodedata.normalize("NFKC", tidied(text)).casefold().lstrip("# ")


def with_exact_names(columns: Sequence[Column], context: Context) -> Options:
    """The options, with each column named as in the file. Letter case counts only where it must."""
    names, options = [column.name for column in columns], context.options
    exact: dict[str, Any] = {}
    named: dict[str, set[str]] = defaultdict(set)
    for key in ("label", "group", "time"):
        if (wanted := getattr(options, key)) is not None and wanted is not False:
            exact[key] = _find(wanted, key, names, context)
            named[key] = {exact[key]}
    for key in ("drop", "categorical", "numeric"):
        named[key] = {_find(wanted, key, names, context) for wanted in getattr(options, key)}
        exact[key] = sorted(named[key])
    for one, other in [*combinations(_ROLES, 2), ("categorical", "numeric")]:
        if both := named[one] & named[other]:
            raise context.error(
                f"it is named in both `{one}` and `{other}`. Remove one.", column=min(both)
            )
    return replace(options, **exact)


def check_unique(names: Sequence[str], context: Context) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        advice = context.advice(
            f"Rename them, or leave them out: set {setting('drop', [name])}. If the first row is "
            "data, set `header: false`.",
            for_second="Keep only one.",
        )
        raise context.error(f"{count} columns are named {quoted(name)}. {advice}")


def check_saved(columns: Iterable[Column], context: Context, advice: str = DROPPING) -> None:
    for column in columns:
        if (unsaved := np.asarray(pc.equal(column.cells, UNSAVED))).any():
            raise context.error(
                "this formula was saved without its value. Open the workbook in a spreadsheet "
                f"program, recalculate it and save it. {advice}".strip(),
                row=column.first(unsaved)[0],
                column=column.name,
            )


def meant_by(wanted: str, names: Collection[str]) -> list[str]:
    """The column of this name, or else those that differ from it only as letter case does."""
    if wanted in names:
        return [wanted]
    return sorted({name for name in names if folded(name) == folded(wanted)})


def _find(given: object, key: str, names: Sequence[str], context: Context) -> str:
    wanted = tidied(str(given))
    alike = meant_by(wanted, names)
    if len(alike) == 1:
        return alike[0]
    flag = f", or --{key} on the command line" if key in _ROLES else ""
    where = setting(key) + flag
    if alike:
        raise context.error(
            f"{quoted(wanted)} could mean the column {' or '.join(map(quoted, alike))}. "
            f"Give the exact name in {where}."
        )
    hint = did_you_mean(wanted, names) or f" It has {listed([quoted(n) for n in names], 20)}."
    raise context.error(f"there is no column {quoted(wanted)}.{hint} Correct {where}.")
