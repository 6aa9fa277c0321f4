"""``winners/<set>/<key>.npz``: what was found out about a winner, and which model is its own."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.files import content_of
from ensemble_lab.base.store import load, save


def run_folder(winner: Path) -> Path:
    return winner.parents[2]


def save_winner(path: Path, model: str, tables: dict[str, Any]) -> None:
    """The rows of its tables, and what the file ``model`` of the run holds by now."""
    save(path, tables=json.dumps(tables), model=model, content=_content(run_folder(path) / model))


def tables_of(winners: Iterable[Path]) -> dict[str, list[Any]]:
    tables: dict[str, list[Any]] = {}
    for path in winners:
        for name, rows in json.loads(str(load(path)["tables"])).items():
            tables.setdefault(name, []).extend(rows)
    return tables


def model_of(winner: Path) -> Path | None:
    """Where its model was to go. None if its file is damaged."""
    with suppress(InputError):
        return run_folder(winner) / str(load(winner)["model"])
    return None


def has_its_model(winner: Path) -> bool:
    """Not if the model was deleted, or if other settings have put theirs in its place."""
    model = model_of(winner)
    return model is not None and _content(model) == str(load(winner)["content"])


def _content(path: Path) -> str:
    return content_of(path) if path.exists() else ""
