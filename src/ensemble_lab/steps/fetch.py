"""Get a catalogue set's table, through the download cache."""

import os
from pathlib import Path

from ensemble_lab.data.load import load_table
from ensemble_lab.plan.layout import DOWNLOADS
from ensemble_lab.steps.stored_table import save_table
from ensemble_lab.steps.task import Task


def run(task: Task, name: str, fingerprint: str, sources: list[str], mirror: str | None) -> None:
    mirror = mirror or os.environ.get("ENSEMBLE_LAB_MIRROR")
    folder = Path(mirror).expanduser() if mirror else None
    table = load_table(name, sources=sources, mirror=folder, cache=DOWNLOADS)
    save_table(task, table, name, fingerprint)
