"""Open a file of any format as named columns."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ensemble_lab.errors import did_you_mean
from ensemble_lab.user_tables import delimited, excel, parquet, weka
from ensemble_lab.user_tables.column import Column
from ensemble_lab.user_tables.context import Context, setting
from ensemble_lab.user_tables.names import tidied

_BY_SUFFIX = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], excel),
    **dict.fromkeys([".parquet", ".pq"], parquet),
    ".arff": weka,
}


def open_columns(path: Path, context: Context) -> list[Column]:
    """The columns that have a name or a value, in the rows that have a value."""
    reader = _BY_SUFFIX.get(path.suffix.lower(), delimited)
    for option in sorted((delimited.OPTIONS | excel.OPTIONS) - reader.OPTIONS):
        if getattr(context.options, option) is not None:
            raise context.error(f"its format has no {option}. Remove {setting(option)}.")
    try:
        _check_is_file(path, context)
        columns: list[Column] = reader.read_columns(path, context)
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
