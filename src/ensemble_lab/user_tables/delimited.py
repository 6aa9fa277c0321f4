"""CSV, TSV and their relatives."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from ensemble_lab.user_tables import limits
from ensemble_lab.user_tables.column import BLANKS, Column
from ensemble_lab.user_tables.context import Context, quoted, setting
from ensemble_lab.user_tables.header import headed_columns
from ensemble_lab.user_tables.records import Record
from ensemble_lab.user_tables.text import read_lines

if TYPE_CHECKING:
    import _csv

OPTIONS = {"separator", "encoding", "header"}

# In order of preference: commas also stand inside numbers and text, spaces even more often.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_LINES_INSPECTED = 200


def read_columns(path: Path, context: Context) -> list[Column]:
    lines = read_lines(path, context)
    separator = context.options.separator
    if excel_hint := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0]):
        separator, lines[0] = separator or excel_hint[1], ""
    filled = [line for line in lines if line.strip(BLANKS + "".join(_SEPARATORS))]
    head = filled[:_LINES_INSPECTED]
    separator = separator or _likeliest_separator(head)
    context.form.append(f"separated by {_SEPARATORS.get(separator, quoted(separator))}")
    context.point_may_group = separator == ";"

    width, _ = _longest_run([line.rstrip(separator) for line in head], separator)
    limits.check_outline(len(filled), width, context)
    return headed_columns(_records(lines, separator, context), context)


def _likeliest_separator(lines: list[str]) -> str:
    """The one that cuts most lines in a row, the header among them, into equally many cells."""
    runs = {separator: _longest_run(lines, separator)[1] for separator in _SEPARATORS}
    spaces = runs.pop(" ")
    best = max(runs, key=runs.__getitem__)
    used = sum(best in line for line in lines)
    if spaces > runs[best] and 2 * used < len(lines):
        return " "
    return best if runs[best] else ","


def _longest_run(lines: list[str], separator: str) -> tuple[int, int]:
    """The width and the length of the longest run of rows that are equally wide and split."""
    try:
        widths = [len(cells) for cells in _reader(lines, separator)]
    except csv.Error:
        return 0, 0
    runs = [(width, len(list(run))) for width, run in groupby(widths) if width > 1]
    return max(runs, key=lambda run: run[1], default=(0, 0))


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> "_csv.Reader":
    ended = (f"{line.strip() if separator == ' ' else line}\n" for line in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)


def _records(lines: list[str], separator: str, context: Context) -> Iterator[Record]:
    reader = _reader(lines, separator)
    done = 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:
                # A stray quote swallows the rows below it. Elsewhere sloppy quoting does no harm.
                next(_reader(lines[done : reader.line_num], separator, strict=True))
            yield done + 1, cells
            done = reader.line_num
    except csv.Error:
        raise context.error(
            "a quotation mark opens here and is not closed, or a cell is very long. Correct the "
            f"row or, if the table was misread, set {setting('separator')}.",
            row=done + 1,
        ) from None
