"""CSV and its relatives: find the separator, and the column names below any title."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise, zip_longest
from statistics import mode
from typing import TYPE_CHECKING

from ensemble_lab.base.words import counted, listed, quoted
from ensemble_lab.data.user_tables.column import (
    BLANKS,
    USUAL_MARKS,
    Column,
    Record,
    non_empty,
    to_columns,
    width_of,
)
from ensemble_lab.data.user_tables.context import Context, setting
from ensemble_lab.data.user_tables.quotes import usually_quoted

if TYPE_CHECKING:
    import _csv


# In order of preference: commas also stand inside numbers and text, spaces even more often.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

# No text holds it, so it leaves a file of one column uncut.
_NO_SEPARATOR = "\0"

_ROWS_INSPECTED = 200
_NUMERAL = re.compile(r"[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)?%?", re.IGNORECASE)


def delimited_columns(lines: list[str], context: Context) -> list[Column]:
    separator = context.options.separator
    if excel_hint := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0]):
        separator, lines[0] = separator or excel_hint[1], ""
    filled = [line for line in lines if line.strip(BLANKS + "".join(_SEPARATORS))]
    head = filled[:_ROWS_INSPECTED]
    if expected := context.expected:
        # The first of equals is taken.
        tried = filter(None, [expected.first.separator, *_SEPARATORS, _NO_SEPARATOR])
        separator = separator or max(tried, key=lambda each: expected.fit(_rows(head, each)))
    context.separator = separator = separator or _likeliest_separator(head)
    if separator != _NO_SEPARATOR:
        context.form.append(f"separated by {_SEPARATORS.get(separator, quoted(separator))}")

    width, _ = _longest_run([line.rstrip(separator) for line in head], separator)
    context.check_outline(len(filled), width)
    quotes = all(line.startswith('"') for line in head[-3:])
    records = _records(usually_quoted(lines, separator), separator, context)
    return headed_columns(records, context, quotes)


def _likeliest_separator(lines: list[str]) -> str:
    """The one that cuts most lines in a row, the header among them, into equally many cells."""
    runs = {separator: _longest_run(lines, separator)[1] for separator in _SEPARATORS}
    spaces = runs.pop(" ")
    best = max(runs, key=runs.__getitem__)
    used = sum(best in line for line in lines)
    if spaces > runs[best] and (2 * used < len(lines) or (best == "\t" and _doubles_tabs(lines))):
        return " "
    return best if runs[best] else ","


def _doubles_tabs(lines: list[str]) -> bool:
    """Two tabs in a row are an empty cell, unless they make a line wider than all without them."""
    _, single = max((line.count("\t"), "\t\t" not in line) for line in map(str.rstrip, lines))
    return not single


def _longest_run(lines: list[str], separator: str) -> tuple[int, int]:
    """The width and the length of the longest run of rows that are equally wide and split."""
    widths = map(len, _rows(lines, separator))
    runs = [(width, len(list(run))) for width, run in groupby(widths) if width > 1]
    return max(runs, key=lambda run: run[1], default=(0, 0))


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    """None if they cannot be cut at this separator."""
    try:
        return list(_reader(usually_quoted(lines, separator), separator))
    except csv.Error:
        return []


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> "_csv.Reader":
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    ended = (f"{line}\n" for line in lines)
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
            f"row. {context.unless_misread('separator')}",
            row=done + 1,
        ) from None


def headed_columns(
    records: Iterable[Record], context: Context, quotes: bool = False
) -> list[Column]:
    """The columns below the header. One without a name is "".

    A sheet has no separator. ``quotes`` says that the rows start with a quoted cell.
    """
    header, separator = context.options.header, context.separator
    remaining = non_empty(records)
    if not isinstance(header, bool | None):
        remaining = _from_row(header, remaining, context)
    head = [
        (row, [cell.strip(BLANKS) if type(cell) is str else cell for cell in cells])
        for row, cells in islice(remaining, _ROWS_INSPECTED)
    ]
    if not head:
        return []
    if start := _start(head, context):
        context.left_out.append(f"{counted(start, 'row')} above the table")
        del head[:start]
    if header is False:
        names = [""] * _unnamed_width([cells for _, cells in head], context)
    else:
        row, first = head.pop(0)
        below = [cells for _, cells in head]
        names = _names(first, below, quotes, context)
        _check_names(names, row, below, context)
        context.form.append(f"column names in row {row}")
    body = _fitted(chain(head, remaining), names, context)
    return to_columns(names, body, stores_numbers=not separator)


def _from_row(row: int, records: Iterator[Record], context: Context) -> Iterator[Record]:
    first = next((record for record in records if record[0] >= row), None)
    if not first or first[0] != row:
        raise context.error(f"this row is empty. Correct {setting('header')}.", row=row)
    return chain([first], records)


def _start(head: list[tuple[int, list[str]]], context: Context) -> int:
    """How many of these rows stand above the table."""
    rows, header = [cells for _, cells in head], context.options.header
    if expected := context.expected:
        if expected.headless:
            return expected.title_length(head, context)
        place, names = expected.header_of(rows)
        if names:
            return place
    return _title_length(rows, header is False) if isinstance(header, bool | None) else 0


def _unnamed_width(rows: list[list[str]], context: Context) -> int:
    if context.expected:
        return max(map(len, rows))
    options, width = context.options, max(map(width_of, rows))
    if options.label or options.group or options.time or options.drop:
        return width
    # The label is last, and one row that is too long must not leave all the others without one.
    return min(width, mode(map(len, rows)))


def _check_names(names: list[str], row: int, below: list[list[str]], context: Context) -> None:
    if context.options.header is None and _looks_like_data(names, below):
        raise context.error(
            f"this row ({listed([quoted(name) for name in names], 5)}) looks like data, not "
            f"like column names. If there are no names, set {setting('header', False)}. "
            f"If these are the names, set `header: {row}`.",
            row=row,
        )
    if context.separator == " " and below and max(map(len, below)) < len(names):
        raise context.error(
            f"there are {len(names)} names, and no row has as many cells. Put names that hold "
            f"spaces in quotes. {context.unless_misread('header')}",
            row=row,
        )


def _names(cells: list[str], below: list[list[str]], quotes: bool, context: Context) -> list[str]:
    """Undo what NumPy and R do to a header."""
    separator = context.separator
    if separator == " " and cells[0] == "#" and len(cells) > max(map(len, below), default=0):
        cells = cells[1:] or cells
    if cells[0].startswith("# ") and all(_NUMERAL.fullmatch(row[-1]) for row in below):
        cells = [cells[0][2:], *cells[1:]]
    # R gives each row a name of its own, and leaves that column out of the header.
    if {len(row) for row in below} == {len(cells) + 1} == {max(map(width_of, below), default=0)}:
        context.row_names = context.first.row_names or (
            len(below) > 1 and _are_row_names([row[0] for row in below], separator, quotes)
        )
    if context.row_names:
        cells = ["", *cells]
    return cells[: width_of(cells)]


def _are_row_names(cells: list[str], separator: str, quotes: bool) -> bool:
    # Between commas, a word that is not quoted may be half of a cell, as in Smith, Ada.
    words = separator.isspace() and not any(map(_NUMERAL.fullmatch, cells))
    counted_up = cells == [str(row + 1) for row in range(len(cells))]
    return counted_up or (len(set(cells)) == len(cells) and (quotes or words))


def _title_length(rows: list[list[str]], headless: bool) -> int:
    """How many rows stand above the first that spans most of the table."""
    filled = [sum(map(bool, cells)) for cells in rows]
    usual, width = (sorted(each)[len(rows) * 3 // 4] for each in (filled, map(width_of, rows)))

    def spans(index: int, count: int) -> bool:
        # Data with many gaps, or names after those of an index, still reach the last column.
        names = count > 1 and all(rows[index][width - count : width])
        reaches = (
            len(rows[index]) >= width if headless else names and width_of(rows[index]) == width
        )
        return 2 * count > usual or (reaches and _starts_with_data(rows[index + (not headless) :]))

    start = next(index for index, count in enumerate(filled) if spans(index, count))
    comment = [cells[0].partition(" ")[0] == "#" for cells in rows]
    while start + 1 < len(rows) and comment[start] and (headless or comment[start + 1]):
        start += 1
    # A comment with a word for each column holds their names.
    remark = comment[start] and width not in (filled[start], filled[start] - ("#" in rows[start]))
    # A line like "Exported, 2024" can span most of a narrow table; the names are fuller still.
    while (
        start + 2 < len(rows)
        and (filled[start + 1] > filled[start] or (remark and comment[start]))
        and not any(map(_NUMERAL.fullmatch, rows[start + 1]))
        and any(map(_NUMERAL.fullmatch, rows[start + 2]))
        and not (headless and _starts_with_data(rows[start:]))
    ):
        start += 1
    return start


def _starts_with_data(rows: list[list[str]]) -> bool:
    """A class recurs in its column, and a title or a name does not."""
    return any(first and first in others for first, *others in zip_longest(*rows))


def _looks_like_data(names: list[str], below: list[list[str]]) -> bool:
    below = [cells for cells in below if cells[: len(names)] != names]
    numerals, recurring = [], 0
    for position, name in enumerate(names):
        cells = Counter(row[position] for row in below if position < len(row) and row[position])
        if _NUMERAL.fullmatch(name):
            numerals.append(name)
        elif name and name.casefold() not in USUAL_MARKS:
            numbers = sum(count for cell, count in cells.items() if _NUMERAL.fullmatch(cell))
            if 2 * numbers > cells.total():
                return False
            recurring += name in cells
    return 2 * recurring > len(names) or bool(numerals and (recurring or not _counts_up(numerals)))


def _counts_up(numerals: list[str]) -> bool:
    """Whether these are positions, years or wavelengths: whole numbers in equal steps."""
    if len(numerals) < 3 or not all(numeral.isdecimal() for numeral in numerals):
        return False
    steps = {int(second) - int(first) for first, second in pairwise(numerals)}
    return len(steps) == 1 and min(steps) > 0


def _fitted(records: Iterable[Record], names: list[str], context: Context) -> Iterator[Record]:
    """Refuse rows that are too long, whose cells may have slipped into the wrong columns."""
    short, repeated = [], []
    for row, cells in records:
        if len(cells) > len(names) and (width := width_of(cells)) > len(names):
            advice = (
                "Name every column, and quote any text that holds the separator. "
                + context.unless_misread("header", "separator")
            )
            if context.separator == "\t" and "" in cells[:width]:
                doubled = f"Remove its doubled tab, or set {setting('separator', ' ')}."
                advice = context.advice(doubled, for_second=advice)
            raise context.error(
                f"this row has {width} cells, but the table has {counted(len(names), 'column')}. "
                + advice,
                row=row,
            )
        if cells[0].strip(BLANKS) == names[0] and list(cells[: len(names)]) == names:
            repeated.append(row)
            continue
        if len(cells) < len(names):
            short.append(row)
        yield row, cells
    if repeated:
        context.warn(f"left out rows that repeat the column names: {listed(repeated)}.")
    if short:
        context.warn(f"the last cells count as missing in rows that end early: {listed(short)}.")
