"""``earlier/`` in a run's folder keeps the results that a later run does not make again."""

import time
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from ensemble_lab.base.files import write


def place_in(folder: Path) -> Path:
    """It is named for when the folder's present run finished, so all of its files go to one."""
    record = folder / "run.json"
    finished = time.localtime(record.stat().st_mtime if record.exists() else None)
    return folder / "earlier" / time.strftime("%Y-%m-%d_%H%M%S", finished)


def set_aside(folder: Path, files: Iterable[Path]) -> Path:
    """Move these files there, beside a copy of the report and the record that tell of them."""
    place = place_in(folder)
    for name in ("report.html", "run.json"):
        if (folder / name).exists() and not (place / name).exists():
            write(place / name, (folder / name).read_bytes())
    for file in list(files):
        kept = place / file.relative_to(folder)
        kept.parent.mkdir(parents=True, exist_ok=True)
        # A run that never finished may have made a file of the same name.
        names = (kept.with_stem(f"{kept.stem}-{n}") if n > 1 else kept for n in count(1))
        file.rename(next(name for name in names if not name.exists()))
    return place
