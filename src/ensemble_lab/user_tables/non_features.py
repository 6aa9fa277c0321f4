"""Columns that describe no pattern: those that number, name or date the rows."""

import re

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.user_tables.column import Column

# With fewer rows, a real feature is too often all different by chance.
_FEWEST_ROWS = 6

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?id|id[\W_].*|#|n[or]\.?|idx|index|row([\W_]?n\w+)?|unnamed: 0)|.*[a-z]I[dD]"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{4})",
        rf"\d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}",
        rf"{_MONTH} \d\d?,? \d{{4}}",
    ]
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?"


def numbers_rows(column: Column, values: NDArray[np.float64], rows_in_file: int) -> bool:
    """Whether these are whole numbers that count the rows, in any order, or are named as an id."""
    rows = len(values)
    if rows < _FEWEST_ROWS or (values != np.round(values)).any():
        return False
    distinct = len(np.unique(values))
    if _ID_NAME.fullmatch(column.name) or column.declared == "index":
        return distinct >= 0.9 * rows
    return distinct == rows and bool(np.ptp(values) < rows_in_file)


def names_rows(column: Column) -> bool:
    """Whether nearly every row has a text of its own."""
    filled = int(column.filled.sum())
    enough = filled >= max(_FEWEST_ROWS, len(column.rows) / 2)
    return enough and column.distinct(column.filled) >= 0.9 * filled


def holds_dates(column: Column) -> bool:
    return column.mostly(column.matches(rf"(?:{_DAY})(?:(?:t|,? ){_TIME})?|{_TIME}"))
