"""The tables in a folder, and the names that they get."""

import re
import sys
from pathlib import Path

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.words import listed
from ensemble_lab.data.user_tables.context import PACKINGS

_ENDINGS = ".csv .tsv .tab .txt .dat .data .arff .parquet .pq .xlsx .xlsm .xlsb .xls .ods"
# Hidden files, and the locks of open workbooks.
_UNSEEN = (".", "~$")
_ABOUT = re.compile(r"(?i)read.?me|licen[cs]e")


def table_name(file: str | Path) -> str:
    """The name seeds the splits, so it is the same whether or not the file is compressed."""
    path = Path(file)
    return Path(path.stem if path.suffix.lower() in PACKINGS else path).stem or str(file)


def tables_in(folder: Path) -> dict[str, str]:
    """Each table's file by its name. Folders inside are not searched."""
    tables: dict[str, str] = {}
    others = []
    for path in sorted(each for each in folder.iterdir() if not each.name.startswith(_UNSEEN)):
        name, known = table_name(path), path.suffix.lower() in [*_ENDINGS.split(), *PACKINGS]
        if not (known and path.is_file()) or _ABOUT.fullmatch(name):
            others.append(path.name)
        elif tables.setdefault(name, str(path)) != str(path):
            raise InputError(
                f'{tables[name]} and {path} would both be "{name}". Move or rename one.'
            )
    if not tables:
        raise InputError(f"{folder} holds no table. The endings that count are {_ENDINGS}.")
    if others:
        print(f"Not taken as tables in {folder}: {listed(others)}", file=sys.stderr)
    return tables
