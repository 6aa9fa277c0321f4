"""Take each split's scaling from its training rows."""

from ensemble_lab.data.scaling import Scaling
from ensemble_lab.steps.stored import load, save
from ensemble_lab.steps.task import Task


def run(task: Task, table: str, splits: str) -> None:
    X, block = load(task.folder / table)["X"], load(task.folder / splits)
    scalings = [Scaling.of(X[train]) for train in block["train"]]
    save(
        task.destination,
        repeats=block["repeats"],
        mean=[scaling.mean for scaling in scalings],
        deviation=[scaling.deviation for scaling in scalings],
    )
