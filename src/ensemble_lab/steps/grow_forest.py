"""Grow the strength study's forest, and store every tree's test votes."""

import logging
from typing import Any

from ensemble_lab.models.forest import forest_votes
from ensemble_lab.seeds import derive_seed
from ensemble_lab.steps.parts import load_parts
from ensemble_lab.steps.stored import save
from ensemble_lab.steps.task import Task


def run(task: Task, files: dict[str, Any], trees: int, stream: list[Any]) -> None:
    (parts,) = load_parts(task.folder, files, [0])
    votes = forest_votes(
        parts.X_train,
        parts.y_train,
        parts.X_test,
        trees=trees,
        max_features="sqrt",
        seed=derive_seed(*stream),
        n_jobs=task.threads,
        progress=logging.getLogger(__name__).info,
    )
    save(task.destination, votes=votes, y=parts.y_test)
