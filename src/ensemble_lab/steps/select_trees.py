"""Search the sub-forests of one size, and store the measures of them all."""

from typing import Any

from ensemble_lab.seeds import derive_seed
from ensemble_lab.steps.stored import load, save
from ensemble_lab.steps.task import Task
from ensemble_lab.strength.search import select_trees


def run(task: Task, votes: str, size: int, search: dict[str, Any], stream: list[Any]) -> None:
    forest = load(task.folder / votes)
    seed = derive_seed(*stream)
    found = select_trees(forest["votes"], forest["y"], size, **search, random_state=seed)
    measures = ("generation", "error", "strength", "correlation")
    save(task.destination, **{measure: found[measure].to_numpy() for measure in measures})
