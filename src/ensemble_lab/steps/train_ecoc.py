"""Train ECOC or ECOC-BW on a split."""

from typing import Any

from ensemble_lab.comparison.run_ecoc import run_ecoc
from ensemble_lab.steps.task import Task
from ensemble_lab.steps.training import log, train_batch


def run(task: Task, **arguments: Any) -> None:
    train_batch(task, run_ecoc, progress=log.info, **arguments)
