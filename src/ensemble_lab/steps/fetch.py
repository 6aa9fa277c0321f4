"""Get a catalogue set's table, through the download cache."""

from ensemble_lab.data.load import load_table, mirror_folder
from ensemble_lab.plan.layout import DOWNLOADS
from ensemble_lab.steps.stored_table import save_table
from ensemble_lab.steps.task import Task


def run(task: Task, name: str, fingerprint: str, sources: list[str], mirror: str | None) -> None:
    table = load_table(name, sources=sources, mirror=mirror_folder(mirror), cache=DOWNLOADS)
    save_table(task, table, name, fingerprint)
