"""Open a file of any format as named columns."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ensemble_lab.errors import InputError, did_you_mean
from ensemble_lab.user_tables.arff import arff_columns
from ensemble_lab.user_tables.column import Column, StoredNumber, folded, tidied, trimmed
from ensemble_lab.user_tables.context import Context, listed, quoted, setting
from ensemble_lab.user_tables.delimited import delimited_columns, headed_columns

MAX_TEXT_BYTES = 1_000_000_000
# A workbook is compressed, and is unpacked whole before its size in cells is known.
MAX_WORKBOOK_BYTES = 200_000_000


def open_columns(path: Path, context: Context) -> list[Column]:
    """The columns that have a name or a value, in the rows that have a value."""
    read, options = _FORMATS.get(path.suffix.lower(), (_text, "separator encoding header"))
    for option in ("encoding", "header", "separator", "sheet"):
        if option not in options and getattr(context.options, option) is not None:
            raise context.error(f"its format has no {option}. Remove {setting(option)}.")
    try:
        _check_is_file(path, context)
        columns = read(path, context)
    except OSError as error:
        raise context.error(f"the file cannot be read ({error.strerror}).") from None

    used = np.logical_or.reduce([column.filled for column in columns])
    if not used.any():
        raise context.error("the table is empty. It needs a row of column names and rows of data.")
    columns = [column for column in columns if tidied(column.name) or column.filled.any()]
    if not columns[0].name and context.options.header is not False:
        # This is how pandas and R save their row names.
        columns[0] = replace(columns[0], declared="index")
    return [
        replace(column.only(used), name=tidied(column.name) or f"column {position}")
        for position, column in enumerate(columns, start=1)
    ]


def _check_is_file(path: Path, context: Context) -> None:
    if path.is_dir():
        raise context.error("this is a folder. Name the table's file in `path` or --data.")
    if not path.is_file():
        beside = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        raise context.error(
            f"there is no such file.{did_you_mean(path.name, beside)} "
            f"A relative path starts from the working folder, {Path.cwd()}."
        )


def _text(path: Path, context: Context) -> list[Column]:
    return delimited_columns(_lines(path, context), context)


def _arff(path: Path, context: Context) -> list[Column]:
    return arff_columns(_lines(path, context), context)


def _lines(path: Path, context: Context) -> list[str]:
    """The lines without their ends, whichever system wrote them."""
    context.check_bytes(path.stat().st_size, MAX_TEXT_BYTES)
    text = _decoded(path.read_bytes(), context)
    if "\0" in text:
        raise context.error(
            "this is not plain text. Give a workbook or a Parquet file its usual ending, and "
            f"unpack a compressed file. If it is text, set {setting('encoding')}."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff").split("\n")


def _decoded(raw: bytes, context: Context) -> str:
    if encoding := context.options.encoding:
        try:
            return raw.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise context.error(f"{error}. Correct {setting('encoding')}.") from None
    decoded = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"])
    context.form.append(f"{decoded.original_encoding} text")
    return decoded.unicode_markup or ""


def _workbook(path: Path, context: Context) -> list[Column]:
    context.check_bytes(path.stat().st_size, MAX_WORKBOOK_BYTES)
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
    context.check_outline(sheet.height, sheet.width)
    rows = (list(map(_cell_text, cells)) for cells in sheet.to_python(skip_empty_area=False))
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


def _cell_text(cell: object) -> str:
    if type(cell) in (float, int):
        return StoredNumber(repr(cell).removesuffix(".0"))
    return str(cell)


def _parquet(path: Path, context: Context) -> list[Column]:
    with path.open("rb") as stream:
        try:
            file = pq.ParquetFile(stream)
            context.check_outline(file.metadata.num_rows, file.metadata.num_columns)
            table = file.read(use_threads=False)
            table.validate(full=True)
            index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        except InputError:
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            raise context.error(
                f"this cannot be read as Parquet ({error}). Save it again."
            ) from None
    # pandas stores its index last, where it would be taken for the label.
    named = sorted(
        zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index
    )
    return [
        _column("" if name.startswith("__index_level_") else name, values.combine_chunks())
        for name, values in named
    ]


def _column(name: str, values: pa.Array) -> Column:
    rows = np.arange(1, len(values) + 1, dtype=np.int64)
    categories = pa.types.is_dictionary(values.type)
    values = values.dictionary_decode() if categories else values
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    numeric = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
    stored = np.full(len(values), any(test(values.type) for test in numeric))
    try:
        # Floats become their shortest exact text, so a float32 5.1 equals the 5.1 of a CSV file.
        cells = trimmed(values.cast(pa.large_string()))
    except pa.ArrowException:
        return Column(name, pc.if_else(values.is_valid(), "…", ""), rows, stored, "nested")
    return Column(name, cells, rows, stored, "categories" if categories else None)


# Each ending's reader, and the options that it takes. Any other ending is delimited text.
_FORMATS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], (_workbook, "sheet header")),
    **dict.fromkeys([".parquet", ".pq"], (_parquet, "")),
    ".arff": (_arff, "encoding"),
}
