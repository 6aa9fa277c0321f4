"""The table in a spreadsheet's workbook."""

import re
import zipfile
from contextlib import suppress
from datetime import timedelta
from typing import IO
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ensemble_lab.base.errors import did_you_mean
from ensemble_lab.base.words import listed, quoted
from ensemble_lab.data.user_tables.column import UNSAVED, Column, StoredNumber, folded
from ensemble_lab.data.user_tables.context import Context, setting
from ensemble_lab.data.user_tables.delimited import headed_columns
from ensemble_lab.data.user_tables.durations import duration_text

# A cell with a formula: its column, its row, its other attributes, and what holds its value.
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*(?:/>|>[^<]*</f>)(.*?)</c>', re.S)


def workbook_columns(file: IO[bytes], context: Context) -> list[Column]:
    try:
        with CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _chosen_sheet(workbook, context)
    except CalamineError as error:
        raise context.error(
            f"this cannot be read as a workbook ({error}). Save it again, without a password "
            "or cells far from the table. If it is text, name it .csv."
        ) from None
    if sheet is None:
        return []
    context.form.append(f"sheet {quoted(sheet.name)}")
    context.check_outline(sheet.height, sheet.width)
    rows = sheet.to_python(skip_empty_area=False)
    # A sheet ends with its last value, so it may be smaller than its table.
    width = max(len(rows[0]) if rows else 0, len(context.first.places))
    unsaved: dict[int, list[int]] = {}
    for column, numbers in _unsaved_formulas(file, sheet.name).items():
        # A few beside the table are no column of it.
        inside = any(cell != "" for cells in rows for cell in cells[column:])
        if inside or 2 * len(numbers) > len(rows):
            width = max(width, column + 1)
            for row in numbers:
                unsaved.setdefault(row, []).append(column)

    def texts(row: int) -> tuple[int, list[str]]:
        cells = rows[row - 1] if row <= len(rows) else []
        found = [*map(_cell_text, cells), *[""] * (width - len(cells))]
        for column in unsaved.get(row, ()):
            found[column] = UNSAVED
        return row, found

    return headed_columns(map(texts, sorted({*range(1, len(rows) + 1), *unsaved})), context)


def _chosen_sheet(workbook: CalamineWorkbook, context: Context) -> CalamineSheet | None:
    """A second file need not have the sheet that is named for the training file."""
    names = workbook.sheet_names
    if context.options.sheet is not None:
        wanted = str(context.options.sheet)
        for name in names:
            if folded(name) == folded(wanted):
                return workbook.get_sheet_by_name(name)
        if not context.expected:
            raise context.error(
                f"there is no sheet {quoted(wanted)}.{did_you_mean(wanted, names)} The sheets are "
                f"{listed([quoted(name) for name in names])}. Correct {setting('sheet')}."
            )
    visible = (
        workbook.get_sheet_by_name(sheet.name)
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible
    )
    used = [sheet for sheet in visible if sheet.height]
    # A sheet of one row or one column holds notes.
    tables = [sheet for sheet in used if min(sheet.height, sheet.width) > 1] or used[:1]
    if len(tables) > 1:
        advice = context.advice(
            f"Choose one: set {setting('sheet', tables[0].name)}.",
            for_second="Save the one that you mean as a file of its own.",
        )
        names = [quoted(sheet.name) for sheet in tables]
        raise context.error(f"several sheets hold a table: {listed(names)}. {advice}")
    return tables[0] if tables else None


def _cell_text(cell: object) -> str:
    if type(cell) in (float, int):
        return StoredNumber(repr(cell).removesuffix(".0"))
    return duration_text(cell) if isinstance(cell, timedelta) else str(cell)


def _unsaved_formulas(file: IO[bytes], sheet: str) -> dict[int, list[int]]:
    """By column, the rows of the formulas that nothing has worked out. calamine shows none.

    Libraries that write .xlsx files leave such a value out, or write 0 and ask for a calculation.
    """
    found: dict[bytes, list[int]] = {}
    with suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError):
        archive = zipfile.ZipFile(file)
        book = archive.read("xl/workbook.xml")
        cells = _FORMULA.findall(archive.read(_part_of(sheet, book, archive)))
        worked_out = {letters for letters, *_, value in cells if value != b"<v>0</v>"}
        calculate = b'fullCalcOnLoad="1"' in book
        for letters, row, attributes, value in cells:
            empty = value in (b"<v/>", b"<v />", b"<v></v>") and b't="str"' not in attributes
            if empty or not value or (calculate and letters not in worked_out):
                found.setdefault(letters, []).append(int(row))
    return {
        sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1])) - 1: rows
        for letters, rows in found.items()
    }


def _part_of(sheet: str, book: bytes, archive: zipfile.ZipFile) -> str:
    sheets = {
        each.get("name"): each for each in ElementTree.fromstring(book).iterfind(".//{*}sheet")
    }
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = {key.rpartition("}")[2]: value for key, value in sheets[sheet].items()}
    target = {link.get("Id"): link.attrib["Target"] for link in links}[ids["id"]]
    return target[1:] if target.startswith("/") else f"xl/{target}"
