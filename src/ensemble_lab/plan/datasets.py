"""What the plan must know of a data set before any job starts."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ensemble_lab.atomic import write_text
from ensemble_lab.data.catalogue import catalogue
from ensemble_lab.digests import code_digest, digest
from ensemble_lab.errors import InputError
from ensemble_lab.plan.layout import SCRATCH


@dataclass(frozen=True)
class Dataset:
    """``description`` says how a user's table was understood; ``labels`` are its classes."""

    name: str
    rows: int
    features: int
    classes: int
    fingerprint: str
    credit: str = ""
    description: str = ""
    labels: str = ""


def catalogue_dataset(name: str) -> Dataset:
    entry = catalogue()[name]
    assert entry.fingerprint is not None
    return Dataset(name, entry.rows, entry.features, entry.classes, entry.fingerprint, entry.credit)


def own_dataset(name: str, source: dict[str, Any]) -> Dataset:
    """Read the user's table, or recall it: every cluster job makes the plan again."""
    path = Path(source["path"]).expanduser()
    if not path.is_file():
        return _read(name, source)
    try:
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    note = SCRATCH / "tables" / digest(name, source, content, code_digest("plan.datasets"))
    with suppress(OSError, ValueError):
        return Dataset(**json.loads(note.read_bytes()))
    dataset = _read(name, source)
    write_text(note, json.dumps(asdict(dataset)))
    return dataset


def _read(name: str, source: dict[str, Any]) -> Dataset:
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
