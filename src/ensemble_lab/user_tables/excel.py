"""Excel and OpenDocument workbooks."""

from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ensemble_lab.errors import did_you_mean
from ensemble_lab.user_tables import limits
from ensemble_lab.user_tables.column import Column, StoredNumber
from ensemble_lab.user_tables.context import Context, listed, quoted, setting
from ensemble_lab.user_tables.header import headed_columns
from ensemble_lab.user_tables.names import folded

OPTIONS = {"sheet", "header"}


def read_columns(path: Path, context: Context) -> list[Column]:
    limits.check_bytes(path.stat().st_size, limits.MAX_WORKBOOK_BYTES, context)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _chosen_sheet(workbook, context)
    except CalamineError as error:
        raise context.error(
            f"this cannot be read as a workbook ({error}). Save it again, without a password "
            "or cells far from the table. If it is text, name it .csv."
        ) from None
    if sheet is None:
        return []
    context.form.append(f"sheet {quoted(sheet.name)}")
    limits.check_outline(sheet.height, sheet.width, context)
    rows = (list(map(_text, cells)) for cells in sheet.to_python(skip_empty_area=False))
    return headed_columns(enumerate(rows, start=1), context, stores_numbers=True)


def _chosen_sheet(workbook: CalamineWorkbook, context: Context) -> CalamineSheet | None:
    names = workbook.sheet_names
    if context.options.sheet is not None:
        wanted = str(context.options.sheet)
        for name in names:
            if folded(name) == folded(wanted):
                return workbook.get_sheet_by_name(name)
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
        raise context.error(
            f"several sheets hold a table: {listed([quoted(sheet.name) for sheet in tables])}. "
            f"Choose one: set {setting('sheet', tables[0].name)}."
        )
    return tables[0] if tables else None


def _text(cell: object) -> str:
    if type(cell) in (float, int):
        return StoredNumber(repr(cell).removesuffix(".0"))
    return str(cell)
