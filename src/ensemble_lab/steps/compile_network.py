"""Compile the kernels of the networks once, before jobs fan out."""

import ensemble_lab.models.kernel  # noqa: F401
from ensemble_lab.steps.stamps import write_stamp
from ensemble_lab.steps.task import Task


def run(task: Task) -> None:
    write_stamp(task.destination)
