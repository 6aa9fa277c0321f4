"""CSV that is safe to open in a spreadsheet and reads back exactly.

Text is quoted where it would otherwise read as a number, a truth value or a missing value, and
gets a leading apostrophe where a spreadsheet would run it as a formula.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ensemble_lab.errors import InputError

Cell = str | bool | int | float | None

# Apostrophes are skipped so that text which already starts with one can be told from our own.
_FORMULA = re.compile(r"['\s]*[=+\-@\t\r]")
_INTEGER = re.compile(r"-?[0-9]+")
_FLOAT = re.compile(r"-?(inf|[0-9]+(\.[0-9]+)?(e[+-][0-9]+)?)")
# The csv module does not report whether a field was quoted.
_FIELD = re.compile(r'(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r?\n)')


def to_csv(frame: pd.DataFrame) -> str:
    rows = [tuple(frame.columns), *frame.itertuples(index=False)]
    return "".join(",".join(map(_field, row)) + "\n" for row in rows)


def read_csv(path: Path) -> pd.DataFrame:
    """The frame that ``to_csv`` was given."""
    header, *rows = _rows(path)
    if any(len(row) != len(header) for row in rows):
        raise _damaged(path)
    return pd.DataFrame(
        {
            name: [np.nan if row[column] is None else row[column] for row in rows]
            for column, name in enumerate(header)
        }
    )


def _field(value: object) -> str:
    if isinstance(value, str):
        text = f"'{value}" if _FORMULA.match(value) else value
        if _unquoted(text) != text or any(mark in text for mark in '",;\t\r\n'):
            return '"' + text.replace('"', '""') + '"'
        return text
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or value is pd.NA or value != value:
        return ""
    return repr(value)


def _rows(path: Path) -> Iterator[list[Cell]]:
    text = Path(path).read_bytes().decode("utf-8-sig").removesuffix("\n") + "\n"
    row: list[Cell] = []
    position = 0
    while position < len(text):
        field = _FIELD.match(text, position)
        if field is None:
            raise _damaged(path)
        quoted, bare, separator = field.groups()
        cell = _unquoted(bare) if quoted is None else quoted.replace('""', '"')
        if isinstance(cell, str) and _FORMULA.match(cell):
            cell = cell.removeprefix("'")
        row.append(cell)
        position = field.end()
        if separator != ",":
            yield row
            row = []


def _unquoted(text: str) -> Cell:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return {"": None, "True": True, "False": False}.get(text, text)


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is not a table as ensemble-lab writes it. Restore it or run again.")
