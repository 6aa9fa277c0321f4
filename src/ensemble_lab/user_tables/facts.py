"""What the workflow must know of a user's table before any job starts."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ensemble_lab.data.datasets import Dataset
from ensemble_lab.errors import InputError
from ensemble_lab.files import SCRATCH, write
from ensemble_lab.keys import Code, digest


def own_dataset(name: str, source: Mapping[str, Any]) -> Dataset:
    """Read the user's table, or recall it: every cluster job works out its keys again."""
    path = Path(source["path"]).expanduser()
    if not path.is_file():
        return _read(name, source)
    try:
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    note = SCRATCH / "tables" / digest(name, source, content, Code(__name__))
    with suppress(OSError, ValueError):
        return Dataset(**json.loads(note.read_bytes()))
    dataset = _read(name, source)
    write(note, json.dumps(asdict(dataset)))
    return dataset


def _read(name: str, source: Mapping[str, Any]) -> Dataset:
    from ensemble_lab.user_tables.read import read_table

    reading = read_table(**source)
    table = reading.table
    warnings = [f"Warning: {warning}" for warning in reading.warnings]
    return Dataset(
        name,
        rows=len(table.y),
        features=len(table.features),
        classes=len(table.classes),
        fingerprint=table.fingerprint(),
        description="\n".join([reading.summary, *warnings]),
        labels=digest(table.classes),
    )
