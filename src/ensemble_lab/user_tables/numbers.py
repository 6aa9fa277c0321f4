"""The values of the number columns: settle the decimal mark, and refuse what is no number."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.plurals import counted
from ensemble_lab.user_tables.context import Context, quoted, setting
from ensemble_lab.user_tables.numerals import Numerals

_MARKS = {".": "point", ",": "comma"}
_INFINITY = r"[-+]?(?:inf|infinity|∞)"


def number_values(columns: Sequence[Numerals], context: Context) -> list[NDArray[np.float64]]:
    for numerals in columns:
        _check_no_words(numerals, context)
    proven = [mark for mark in _MARKS if any(numerals.proof(mark).any() for numerals in columns)]
    marks = [context.options.decimal or _decimal_mark(each, proven, context) for each in columns]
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
    marks = [*(context.options.missing or ()), word]
    raise context.error(
        f"{quoted(word)} is not a number{others}. Correct it or, if it means a missing value, "
        f"set {setting('missing', marks)}. If the column holds categories, name it in "
        "`categorical`; to leave it out, in `drop`.",
        row=row,
        column=column.name,
    )


def _decimal_mark(numerals: Numerals, proven_in_table: list[str], context: Context) -> str:
    """The mark that the column's own cells prove, else the one that the other columns prove."""
    column = numerals.column
    proofs = {mark: numerals.proof(mark).sum() for mark in _MARKS}
    if any(proofs.values()):
        mark = max(proofs, key=proofs.__getitem__)
    elif len(proven_in_table) == 1:
        (mark,) = proven_in_table
    else:
        mark = "."
        doubtful = numerals.two_way(",")
        if context.point_may_group or proven_in_table:
            doubtful = doubtful | numerals.two_way(".")
        if doubtful.any():
            row, cell = column.first(doubtful)
            raise context.error(
                f"in {quoted(cell)} the sign may mark decimals or thousands. "
                f"Give the decimal mark: set {setting('decimal', *_MARKS)}.",
                row=row,
                column=column.name,
            )
    (thousands,) = set(_MARKS) - {mark}
    if (grouped := numerals.two_way(thousands)).any():
        row, cell = column.first(grouped)
        context.warn(
            f"{quoted(cell)} is read as {cell.replace(thousands, '')}, because other numbers "
            f"have a decimal {_MARKS[mark]}. To confirm it, set {setting('decimal', mark)}.",
            row=row,
            column=column.name,
        )
    return mark


def _values(numerals: Numerals, mark: str, context: Context) -> NDArray[np.float64]:
    column = numerals.column
    if (misfits := numerals.numbers & ~numerals.fits[mark]).any():
        row, cell = column.first(misfits)
        raise context.error(
            f"{quoted(cell)} does not fit a column read with a decimal {_MARKS[mark]}. "
            f"Correct the cell, or {setting('decimal')}.",
            row=row,
            column=column.name,
        )
    values = numerals.values(mark)
    # The only words still here spell infinity.
    if (infinite := column.filled & ~np.isfinite(values)).any():
        row, cell = column.first(infinite)
        raise context.error(
            f"{quoted(cell)} is infinite. Correct it or, to take it as a missing value, "
            f"set {setting('missing', [*(context.options.missing or ()), cell])}.",
            row=row,
            column=column.name,
        )
    return values
