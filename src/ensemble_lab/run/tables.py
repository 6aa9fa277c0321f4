"""A run's ``tables/``: made from its stored files, and read by all that follows."""

from pathlib import Path
from typing import Any

import pandas as pd

from ensemble_lab.display.table_files import read_frame, write_frame
from ensemble_lab.studies.study import Study, Table, studies


def make_tables(study: Study, results: Any) -> dict[str, pd.DataFrame]:
    return {
        each.name: pd.DataFrame(each.rows(results), columns=each.columns) for each in study.tables
    }


def write_tables(folder: Path, study: Study, results: Any) -> None:
    """All are made before the first is written."""
    frames = make_tables(study, results)
    for each in study.tables:
        write_frame(folder / "tables" / each.file, frames[each.name])


class StoredTables(dict[str, pd.DataFrame]):
    """Each is read when it is first asked for."""

    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "tables"

    def __missing__(self, name: str) -> pd.DataFrame:
        (declared,) = (t for study in studies().values() for t in study.tables if t.name == name)
        return self.setdefault(name, self._read(declared))

    def _read(self, table: Table) -> pd.DataFrame:
        return read_frame(self.folder / table.file)
