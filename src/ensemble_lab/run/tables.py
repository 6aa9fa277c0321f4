"""A run's ``tables/``: made from its stored files, and read by all that follows."""

from pathlib import Path
from typing import Any

import pandas as pd

from ensemble_lab.display.table_files import read_table, write_table
from ensemble_lab.run.older_formats import with_columns
from ensemble_lab.studies.study import Study, studies


def make_tables(study: Study, results: Any) -> dict[str, pd.DataFrame]:
    return {
        each.name: pd.DataFrame(each.rows(results), columns=each.columns) for each in study.tables
    }


def write_tables(folder: Path, name: str, record: dict[str, Any]) -> None:
    """All of a study's are made before the first is written."""
    study = studies()[name]
    frames = make_tables(study, study.read(folder, record))
    for each in study.tables:
        write_table(folder / "tables" / each.file, frames[each.name])


class StoredTables(dict[str, pd.DataFrame]):
    """Each is read when it is first asked for, and has the columns that are declared."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "tables"

    def __missing__(self, name: str) -> pd.DataFrame:
        (declared,) = (t for study in studies().values() for t in study.tables if t.name == name)
        self[name] = with_columns(read_table(self._folder / declared.file), declared.columns)
        return self[name]
