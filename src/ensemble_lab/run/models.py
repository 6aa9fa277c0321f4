"""A run's ``models/`` and ``predicted/``. What a new file replaces moves to ``earlier/``."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ensemble_lab.base.files import write
from ensemble_lab.run.earlier import set_aside
from ensemble_lab.run.refitting import refitting_advice
from ensemble_lab.studies.comparison import stored
from ensemble_lab.studies.comparison.kept.keeping import Winner
from ensemble_lab.studies.comparison.kept.model import labels_of
from ensemble_lab.studies.comparison.kept.model_file import load_model
from ensemble_lab.studies.comparison.kept.stored import run_folder, save_winner
from ensemble_lab.studies.comparison.outputs.winner import winner as winner_table
from ensemble_lab.studies.comparison.standings import standings, winner
from ensemble_lab.studies.study import Tables


def keep_winner(path: Path, record: dict[str, Any], file: str, fitting: Mapping[str, Any]) -> None:
    """For the one set in the ``record``: save its model as ``file``, and its tables' rows."""
    analysis = stored.read(folder := run_folder(path), record)
    (row,), content, tables = winner_table.rows(analysis), None, dict[str, Any]()
    if row["method"]:
        given = {"scores": analysis.scores, "errors": analysis.methods}
        best = _winner(given | {"sensitivity": analysis.settings}, row["dataset"], fitting)
        del analysis
        content, tables = best.kept(refitting_advice(folder))
        tables["models"][0]["file"] = file if content else ""
    _replace(folder, file, content)
    names = {"dataset": row["dataset"], "method": row["method"]}
    save_winner(path, file, {name: [names | r for r in tables[name]] for name in tables})


def label_new_rows(folder: Path, tables: Tables, name: str, given: Mapping[str, Any]) -> None:
    """By the set's saved model or, where it has none, by one that is made in the same way."""
    models, accept_drift = tables["models"], given["accept_drift"]
    if saved := [*filter(None, models.loc[models["dataset"] == name, "file"])]:
        model = load_model(folder / saved[0], accept_drift=accept_drift)
    else:
        model = _winner(tables, name, given["fitting"]).model(accept_drift)
    _replace(folder, given["file"], b"".join(labels_of(model, given["rows"].path)[1]))


def _winner(tables: Tables, name: str, fitting: Mapping[str, Any]) -> Winner:
    return Winner(*winner(tables, name), standings(tables).metric, **fitting)


def _replace(folder: Path, file: str, content: bytes | None) -> None:
    if (path := folder / file).exists() and path.read_bytes() != content:
        set_aside(folder, [path])
    if content:
        write(path, content)
