"""Train Forest-RI on a batch of splits."""

from typing import Any

from ensemble_lab.comparison.run_forest import run_forest
from ensemble_lab.steps.task import Task
from ensemble_lab.steps.training import train_batch


def run(task: Task, **arguments: Any) -> None:
    train_batch(task, run_forest, **arguments)
