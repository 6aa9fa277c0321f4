"""Copy a paper run's figures, their tables and ``run.json`` to ``figures/``."""

from ensemble_lab.atomic import atomic_write
from ensemble_lab.plan.layout import PUBLISHED
from ensemble_lab.steps.run_file import read_run, write_run
from ensemble_lab.steps.task import Task


def run(task: Task, files: list[str]) -> None:
    for name in files:
        if name.startswith(("figures/", "tables/")):
            with atomic_write(PUBLISHED / name.removeprefix("figures/")) as file:
                file.write((task.folder / name).read_bytes())
    finished = read_run(task.folder)
    # A path on this machine, and nothing that a number depends on.
    finished["settings"]["mirror"] = None
    write_run(PUBLISHED, finished)
    print(f"Published {task.folder} in {PUBLISHED}")
