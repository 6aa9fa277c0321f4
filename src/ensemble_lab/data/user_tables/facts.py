"""What the workflow must know of a user's table before any job starts."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.files import SCRATCH, content_of, write
from ensemble_lab.base.keys import Code, digest
from ensemble_lab.data.datasets import Dataset


def own_dataset(name: str, source: Mapping[str, Any]) -> Dataset:
    """Read the user's table, or recall it: every cluster job works out its keys again."""
    files = [
        Path(source[key]).expanduser() for key in ("path", "test", "predict") if source.get(key)
    ]
    if not all(file.is_file() for file in files):
        return _read(name, source)
    contents = [*map(content_of, files)]
    note = SCRATCH / "tables" / digest(name, source, contents, Code(__name__))
    with suppress(OSError, ValueError):
        return Dataset(**json.loads(note.read_bytes()))
    write(note, facts := json.dumps(asdict(_read(name, source)) | {"content": contents[0]}))
    # As it will be recalled, with lists for tuples, or Snakemake would see its params change.
    return Dataset(**json.loads(facts))


def _read(name: str, source: Mapping[str, Any]) -> Dataset:
    from ensemble_lab.data.user_tables.read import read_table

    reading = read_table(**source)
    table, together = reading.table, reading.together
    test = np.zeros(len(table.y), bool) if table.test is None else table.test
    rows = {label: ~test & (table.y == index) for index, label in enumerate(table.classes)}

    def groups_among(rows: NDArray[np.bool_]) -> int:
        return 0 if table.groups is None else len(np.unique(table.groups[rows]))

    return Dataset(
        name,
        rows=len(table.y),
        features=len(table.features),
        classes=len(table.classes),
        fingerprint=table.fingerprint(),
        columns=reading.columns,
        summary=reading.summary,
        warnings=reading.warnings,
        labels=digest(table.classes),
        class_rows={label: int(each.sum()) for label, each in rows.items()},
        class_groups={label: groups_among(each) for label, each in rows.items()},
        group=together.clock.name if together.clock else next(iter(together.sources), ""),
        in_time=table.in_time,
        groups=groups_among(~test),
        test_rows=int(test.sum()),
        test_groups=groups_among(test),
        new_rows=reading.new.source.rows if reading.new else 0,
    )
