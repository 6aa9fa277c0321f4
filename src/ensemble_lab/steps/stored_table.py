"""Store a set's table, if it is the one that the run was planned for."""

from ensemble_lab.data.table import Table
from ensemble_lab.errors import InputError
from ensemble_lab.steps.stored import save
from ensemble_lab.steps.task import Task


def save_table(task: Task, table: Table, name: str, fingerprint: str) -> None:
    if table.fingerprint() != fingerprint:
        raise InputError(
            f"The data of {name} changed while this run was under way. Start it again."
        )
    save(task.destination, X=table.X, y=table.y, classes=table.classes)
