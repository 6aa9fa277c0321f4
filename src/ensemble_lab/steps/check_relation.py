"""Ask whether error follows ρ/s² for more than a mechanical reason."""

from typing import Any

from ensemble_lab.seeds import derive_seed
from ensemble_lab.steps.stored import load, save
from ensemble_lab.steps.task import Task
from ensemble_lab.strength.checks import check_relation


def run(task: Task, votes: str, stream: list[Any], **settings: Any) -> None:
    forest = load(task.folder / votes)
    found = check_relation(forest["votes"], forest["y"], seed=derive_seed(*stream), **settings)
    save(task.destination, **found)
