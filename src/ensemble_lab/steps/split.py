"""Draw a block of splits."""

from typing import Any

from ensemble_lab.data.splits import stratified_split
from ensemble_lab.seeds import derive_seed
from ensemble_lab.steps.stored import load, save
from ensemble_lab.steps.task import Task


def run(
    task: Task, table: str, first: int, count: int, train_fraction: float, stream: list[Any]
) -> None:
    y = load(task.folder / table)["y"]
    repeats = range(first, first + count)
    train = [stratified_split(y, train_fraction, derive_seed(*stream, r)) for r in repeats]
    save(task.destination, repeats=repeats, train=train)
