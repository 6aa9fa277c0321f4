"""Numbers as people write them: settle the decimal mark, and refuse what is no number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_lab.base.words import counted, quoted
from ensemble_lab.data.user_tables import durations
from ensemble_lab.data.user_tables.column import Column, Floats, Mask
from ensemble_lab.data.user_tables.context import Context, Notation, setting

_GROUPING = " '’"
_UNITS = "%$€£¥"
_MARKS = {".": "point", ",": "comma"}
_INFINITY = r"[-+]?(?:inf|infinity|∞)"


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}{_GROUPING}]\d{{3}})+"
    return rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?"


OTHER_MARK = {".": ",", ",": "."}
_PATTERNS = {mark: _pattern(mark, other) for mark, other in OTHER_MARK.items()}


@dataclass(frozen=True)
class Numerals:
    """``fits[mark]`` marks the cells of ``column`` that are numbers with that decimal mark."""

    column: Column
    bare: pa.Array
    fits: dict[str, Mask]
    unit: str

    @classmethod
    def of(cls, column: Column, *, expected: bool = False) -> Self:
        """Where numbers are ``expected``, 01:30:00 is a duration and no time of day."""
        if (seconds := durations.seconds_of(column, expected=expected)) is not None:
            column, cells, unit = replace(column, stored=column.filled), seconds, durations.UNIT
        else:
            cells, unit = _undecorated(column)
        bare = replace(column, cells=cells)
        point = bare.matches(_PATTERNS["."])
        comma = np.where(column.stored, point, bare.matches(_PATTERNS[","]))
        return cls(column, bare.cells, {".": point, ",": comma}, unit)

    @cached_property
    def numbers(self) -> Mask:
        return self.fits["."] | self.fits[","]

    def proof(self, mark: str) -> Mask:
        """The cells that are numbers with this decimal mark only, as 1.5 is."""
        return self.fits[mark] & ~self.fits[OTHER_MARK[mark]]

    def two_way(self, sign: str) -> Mask:
        """The cells where ``sign`` may mark decimals or thousands, as in 1,234."""
        both = self.fits["."] & self.fits[","] & ~self.column.stored
        return both & np.asarray(pc.match_substring(self.bare, sign)) if both.any() else both

    def values(self, mark: str) -> Floats:
        """Correctly rounded; NaN where a cell is not a number."""
        cells = self.bare
        plain = pc.replace_substring(pc.replace_substring(cells, OTHER_MARK[mark], ""), mark, ".")
        plain = pc.if_else(self.fits[mark], pc.if_else(self.column.stored, cells, plain), "nan")
        if pc.any(pc.match_substring_regex(plain, f"[{_GROUPING}]")).as_py():
            plain = pc.replace_substring_regex(plain, f"[{_GROUPING}]", "")
        # Adding 0 turns −0 into 0.
        return np.asarray(plain.cast(pa.float64())) + 0.0

    def loosely(self) -> Floats:
        """With whichever decimal mark fits each cell."""
        return np.where(self.fits["."], self.values("."), self.values(","))


def _undecorated(column: Column) -> tuple[pa.Array, str]:
    """Undo a spreadsheet's display: a typeset minus, and the unit, if every cell has one."""
    cells = pc.replace_substring(column.plain, "−", "-")
    written = column.filled & ~column.stored
    for unit in _UNITS:
        if unit in cells[int(written.argmax())].as_py() and (
            np.asarray(pc.match_substring(cells, unit))[written].all()
        ):
            # A spreadsheet holds 12% as 0.12, so that is what its CSV file must give too.
            meaning = "e-2" if unit == "%" else ""
            return pc.replace_substring_regex(cells, f" ?[{unit}] ?", meaning), unit
    return cells, ""


def proven_marks(columns: Sequence[Numerals]) -> list[str]:
    return [mark for mark in _MARKS if any(numerals.proof(mark).any() for numerals in columns)]


def number_values(
    columns: Sequence[Numerals], context: Context, settled: Mapping[str, str] | None = None
) -> list[Floats]:
    """A second file's columns have the ``settled`` marks, unless their cells prove another."""
    for numerals in columns:
        _check_no_words(numerals, context)
    proven, given = proven_marks(columns), context.options.decimal
    marks = []
    for numerals in columns:
        column = numerals.column
        mark = given or _decimal_mark(numerals, (settled or {}).get(column.name), proven, context)
        shown = (
            given or len(proven) == 1 or numerals.proof(mark).any() or numerals.two_way(mark).any()
        )
        stored = bool(column.stored[column.filled].all())
        context.notations[column.name] = Notation(mark if shown else "", numerals.unit, stored)
        marks.append(mark)
    if "," in marks and "," in proven:
        context.form.append("decimal commas")
    if len(proven) > 1 and len(set(marks)) > 1:
        point, comma = (columns[marks.index(mark)].column.name for mark in _MARKS)
        context.warn(
            f"the column {quoted(point)} is read with decimal points and {quoted(comma)} with "
            f"decimal commas. If one holds codes or lists, name it in {setting('categorical')}."
        )
    return [_values(numerals, mark, context) for numerals, mark in zip(columns, marks, strict=True)]


def _check_no_words(numerals: Numerals, context: Context) -> None:
    column = numerals.column
    words = column.filled & ~numerals.numbers
    if words.any():
        words &= ~column.matches(_INFINITY)
    if not words.any():
        return
    row, word = column.first(words)
    others = f" (nor are {counted(words.sum() - 1, 'more cell')})" if words.sum() > 1 else ""
    raise context.error(
        f"{quoted(word)} is not a number{others}. Correct it or, if it means a missing value, "
        f"set {context.missing_with(word)}. If the column holds categories, name it in "
        "`categorical`; to leave it out, in `drop`.",
        row=row,
        column=column.name,
    )


def _decimal_mark(
    numerals: Numerals, settled: str | None, proven_in_table: list[str], context: Context
) -> str:
    """The mark that the column's own cells prove, else the settled one, else the table's."""
    column = numerals.column
    proofs = {mark: numerals.proof(mark).sum() for mark in _MARKS}
    if any(proofs.values()):
        mark = max(proofs, key=proofs.__getitem__)
    elif settled:
        mark = settled
    elif len(proven_in_table) == 1:
        (mark,) = proven_in_table
    else:
        mark = "."
        doubtful = numerals.two_way(",")
        # Semicolons come from countries where 1.234 may be a thousand and more.
        if context.separator == ";" or proven_in_table:
            doubtful = doubtful | numerals.two_way(".")
        if doubtful.any():
            row, cell = column.first(doubtful)
            raise context.error(
                f"in {quoted(cell)} the sign may mark decimals or thousands. "
                f"Give the decimal mark: set {setting('decimal', *_MARKS)}.",
                row=row,
                column=column.name,
            )
    thousands = OTHER_MARK[mark]
    if (grouped := numerals.two_way(thousands)).any():
        row, cell = column.first(grouped)
        confirm = context.advice(f" To confirm it, set {setting('decimal', mark)}.")
        context.warn(
            f"{quoted(cell)} is read as {cell.replace(thousands, '')}, because other numbers "
            f"have a decimal {_MARKS[mark]}.{confirm}",
            row=row,
            column=column.name,
        )
    return mark


def _values(numerals: Numerals, mark: str, context: Context) -> Floats:
    column = numerals.column
    if (misfits := numerals.numbers & ~numerals.fits[mark]).any():
        row, cell = column.first(misfits)
        setting_too = context.advice(f", or {setting('decimal')}")
        raise context.error(
            f"{quoted(cell)} does not fit a column read with a decimal {_MARKS[mark]}. "
            f"Correct the cell{setting_too}.",
            row=row,
            column=column.name,
        )
    values = numerals.values(mark)
    # The only words still here spell infinity.
    if (infinite := column.filled & ~np.isfinite(values)).any():
        row, cell = column.first(infinite)
        raise context.error(
            f"{quoted(cell)} is infinite. Correct it or, to take it as a missing value, "
            f"set {context.missing_with(cell)}.",
            row=row,
            column=column.name,
        )
    return values
