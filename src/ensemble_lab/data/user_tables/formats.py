"""Open a file of any format as named columns."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from dataclasses import replace
from itertools import compress
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from bs4 import UnicodeDammit

from ensemble_lab.base.deferred import pd
from ensemble_lab.base.errors import InputError, did_you_mean
from ensemble_lab.base.words import counted, listed, quoted
from ensemble_lab.data.user_tables.arff import arff_columns
from ensemble_lab.data.user_tables.column import Column, tidied, trimmed
from ensemble_lab.data.user_tables.context import PACKINGS, Context, setting
from ensemble_lab.data.user_tables.delimited import delimited_columns
from ensemble_lab.data.user_tables.durations import duration_text
from ensemble_lab.data.user_tables.workbook import workbook_columns

MAX_TEXT_BYTES = 1_000_000_000
# A workbook is compressed, and is unpacked whole before its size in cells is known.
MAX_WORKBOOK_BYTES = 200_000_000

_READ = "The formats that are read are CSV and other delimited text, workbooks, Parquet and ARFF."
_OTHER_ENDINGS = {
    "MATLAB": ".mat",
    "NumPy": ".npy .npz",
    "R": ".rds .rda .rdata",
    "SPSS": ".sav",
    "Stata": ".dta",
    "SAS": ".sas7bdat .xpt",
    "HDF5": ".h5 .hdf5",
    "Feather": ".feather .arrow",
    "pickle": ".pkl .pickle",
    "tar": ".tar .tgz",
}
# How the text starts. Read as a table, each would give nonsense.
_OTHER_TEXTS = {
    "KEEL": r"(?is)\s*@relation\s.*\n@(?:in|out)puts?\s",
    "LIBSVM": r"(?:#.*\n|[-+\d. ]*\n)*[-+\d.,]+(?:[ \t]+\w+:[-+.\deE]+)+[ \t]*[#\n]",
    "Orange's format, with type rows below the names": (
        r".*\n(?=.*\b(?:[cd]|continuous|discrete)\b).*\n[\t, ]*(?:(?:class|meta|ignore)[\t, ]*)+\n"
    ),
    "JSON": r'\s*(?:\[\s*[\[{]|\{\s*")',
    "HTML or XML": r"(?i)\s*<(?:\?xml|!doctype|html)",
}
_SIGNS_INSPECTED = 200_000
# The names that pandas and R give to a column of row names when they read it back.
_UNNAMED = re.compile(r"|Unnamed: 0(\.\d+)?|\.\.\.1")


def open_columns(context: Context) -> list[Column]:
    """The columns that have a name or a value, in the rows that have a value."""
    try:
        _check_is_file(context.file, context)
        with context.file.open("rb") as stored:
            name, file = _unpacked(context.file, stored, context)
            columns = _columns(file, name.suffix.lower(), context)
    except OSError as error:
        raise context.error(f"the file cannot be read ({error.strerror}).") from None

    used = np.logical_or.reduce([column.filled for column in columns])
    if not used.any():
        raise context.error("the table is empty. It needs a row of column names and rows of data.")
    if context.expected and context.expected.headless:
        columns = context.expected.named(columns, context)
    present = [bool(tidied(column.name) or column.filled.any()) for column in columns]
    columns = list(compress(columns, present))
    for index, column in enumerate(columns):
        if context.options.header is False or not _UNNAMED.fullmatch(column.name):
            break
        columns[index] = replace(column, declared="index")
    columns = [
        replace(column.only(used), name=tidied(column.name) or f"column {position}")
        for position, column in enumerate(columns, start=1)
    ]
    names = (column.name for column in columns)
    context.places = [next(names) if each else "" for each in present]
    return columns


def frame_columns(rows: Any, context: Context) -> tuple[list[Column], bool]:
    """Of a DataFrame, an array, records or a single record; and whether they have names."""
    is_one = isinstance(rows, dict | pd.Series) and all(
        isinstance(name, str) and np.ndim(cell) == 0 for name, cell in rows.items()
    )
    frame = pd.DataFrame([rows] if is_one else rows)
    if frame.empty:
        raise context.error("it has no rows, or no columns.")
    are_named = not isinstance(frame.columns, pd.RangeIndex)
    if are_named and (levels := [name for name in frame.index.names if name and name not in frame]):
        frame = frame.reset_index(levels)
    columns = []
    for name, cells in frame.items():
        try:
            values = pa.array(cells)
        except (pa.ArrowException, OverflowError):
            # Such as numbers among words.
            values = pa.array(cells.astype("string"))
        columns.append(_column(tidied(str(name)), pa.chunked_array(values).combine_chunks()))
    return columns, are_named


def _check_is_file(path: Path, context: Context) -> None:
    if path.is_dir():
        raise context.error("this is a folder. Name a table's file, or give it to --data.")
    if not path.is_file():
        beside = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        raise context.error(
            f"there is no such file.{did_you_mean(path.name, beside)} "
            f"A relative path starts from the working folder, {Path.cwd()}."
        )


def _unpacked(path: Path, stored: IO[bytes], context: Context) -> tuple[PurePath, IO[bytes]]:
    """The name that tells the format, and the content."""
    if (packing := path.suffix.lower()) not in PACKINGS:
        return path, stored
    try:
        if packing == ".zip":
            archive = zipfile.ZipFile(stored)
            # macOS adds hidden files of its own.
            names = [n for n in archive.namelist() if not re.search(r"(^|/)(\.[^./]|$)", n)]
            if len(names) != 1:
                raise context.error(
                    f"the archive holds {counted(len(names), 'file')}, not one: "
                    f"{listed([quoted(name) for name in names])}. Unpack the table."
                )
            name, file = names[0], archive.open(names[0])
        else:
            module: Any = {".gz": gzip, ".bz2": bz2, ".xz": lzma}[packing]
            name, file = path.stem, module.open(stored)
        content = file.read(MAX_TEXT_BYTES + 1)
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.error) as error:
        raise context.error(f"this cannot be unpacked ({error}).") from None
    if len(content) > MAX_TEXT_BYTES:
        raise context.error(
            f"unpacked, it passes the limit of {MAX_TEXT_BYTES / 1e6:,.0f} MB. "
            "Save fewer rows or columns."
        )
    return PurePath(name), io.BytesIO(content)


def _columns(file: IO[bytes], ending: str, context: Context) -> list[Column]:
    if ending in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        _check_unset(["encoding", "separator"], context)
        _check_size(file, MAX_WORKBOOK_BYTES, context)
        return workbook_columns(file, context)
    if ending in (".parquet", ".pq"):
        _check_unset(["encoding", "header", "separator", "sheet"], context)
        return _parquet(file, context)
    _check_unset(["header", "separator", "sheet"] if ending == ".arff" else ["sheet"], context)
    _check_size(file, MAX_TEXT_BYTES, context)
    return _text(file, ending, context)


def _check_unset(options: list[str], context: Context) -> None:
    """The options are the training file's, and need not suit the format of a second one."""
    for option in options:
        if getattr(context.options, option) is not None and not context.expected:
            raise context.error(f"its format has no {option}. Remove {setting(option)}.")


def _check_size(file: IO[bytes], limit: int, context: Context) -> None:
    if (size := file.seek(0, io.SEEK_END)) > limit:
        raise context.error(
            f"the file has {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "Save fewer rows or columns."
        )
    file.seek(0)


def _text(file: IO[bytes], ending: str, context: Context) -> list[Column]:
    """The columns of a delimited or an ARFF file, whichever system ended its lines."""
    for tool, endings in _OTHER_ENDINGS.items():
        if ending in endings.split() and b"\0" in file.read(_SIGNS_INSPECTED):
            raise context.error(f"{tool} files are not read. Save the table as CSV. {_READ}")
    file.seek(0)
    text = _decoded(file.read(), context)
    if "\0" in text:
        remedy = context.advice(f"set {setting('encoding')}", for_second="save it as UTF-8")
        raise context.error(
            f"this is not plain text. {_READ} Give the file its usual ending. If it is text, "
            f"{remedy}."
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    start, lines = text[:_SIGNS_INSPECTED], text.split("\n")
    del text
    for other, signs in _OTHER_TEXTS.items():
        if re.match(signs, start):
            raise context.error(f"this is {other}, which is not read. Save it as CSV. {_READ}")
    is_arff = ending == ".arff" or re.match(r"(?i)(?:%.*\n|\s)*@relation\s", start)
    return (arff_columns if is_arff else delimited_columns)(lines, context)


def _decoded(raw: bytes, context: Context) -> str:
    encoding = context.options.encoding
    # A second file may be in UTF-8 all the same, which UTF-16 could pass for.
    if encoding and (not context.expected or b"\0" in raw):
        try:
            return raw.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise context.error(f"{error}. Correct {setting('encoding')}.") from None
    decoded = UnicodeDammit(raw, user_encodings=["utf-8", encoding or "cp1252"])
    context.form.append(f"{decoded.original_encoding} text")
    return decoded.unicode_markup or ""


def _parquet(file: IO[bytes], context: Context) -> list[Column]:
    try:
        parquet = pq.ParquetFile(file)
        context.check_outline(parquet.metadata.num_rows, parquet.metadata.num_columns)
        table = parquet.read(use_threads=False)
        table.validate(full=True)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise context.error(f"this cannot be read as Parquet ({error}). Save it again.") from None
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
    if pa.types.is_duration(values.type):
        durations = values.cast(pa.duration("us"), safe=False).to_pylist()
        values = pa.array(["" if each is None else duration_text(each) for each in durations])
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
