"""Read a user's table."""

from typing import Any

from ensemble_lab.steps.stored_table import save_table
from ensemble_lab.steps.task import Task
from ensemble_lab.user_tables.read import read_table


def run(task: Task, name: str, fingerprint: str, source: dict[str, Any]) -> None:
    reading = read_table(**source)
    save_table(task, reading.table, name, fingerprint)
