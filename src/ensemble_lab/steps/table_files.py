"""Write and read the files in ``tables/``."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ensemble_lab.atomic import atomic_write, write_text
from ensemble_lab.errors import InputError
from ensemble_lab.plan.layout import STUDY_TABLES
from ensemble_lab.report.csv_text import read_csv, to_csv


def write_tables(folder: Path, study: str, tables: Mapping[str, pd.DataFrame]) -> None:
    for path in _paths(folder, study):
        if path.suffix == ".csv":
            write_text(path, to_csv(tables[path.stem]))
        else:
            with atomic_write(path) as file:
                tables[path.stem].to_parquet(file, index=False, compression="zstd")


def read_tables(folder: Path, study: str) -> dict[str, pd.DataFrame]:
    tables = {}
    for path in _paths(folder, study):
        if not path.is_file():
            raise InputError(f"{path} is missing, and the {study} study's figures need it.")
        tables[path.stem] = read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
    return tables


def _paths(folder: Path, study: str) -> list[Path]:
    return [folder / "tables" / name for name in STUDY_TABLES[study]]
