"""Turn the stored sub-forests and checks into the strength study's tables."""

from pathlib import Path
from typing import Any

import pandas as pd

from ensemble_lab.steps.stamps import stamping
from ensemble_lab.steps.stored import load
from ensemble_lab.steps.table_files import write_tables
from ensemble_lab.steps.task import Task
from ensemble_lab.strength.measures import strength_correlation
from ensemble_lab.strength.tables import StrengthResults, strength_tables


def run(task: Task, record: dict[str, Any]) -> None:
    with stamping(task.destination):
        aggregate(task.folder, record)


def aggregate(folder: Path, record: dict[str, Any]) -> None:
    results = {dataset["name"]: _load_results(folder, dataset) for dataset in record["datasets"]}
    tables = strength_tables(results, record["not_public"], record["sizes"])
    write_tables(folder, "strength", tables)


def _load_results(folder: Path, dataset: dict[str, Any]) -> StrengthResults:
    forest = load(folder / dataset["votes"])
    whole = strength_correlation(forest["votes"], forest["y"])
    return StrengthResults(
        forest=whole._asdict(),
        trees=len(forest["votes"]),
        clouds={
            int(size): pd.DataFrame(load(folder / file))
            for size, file in dataset["subforests"].items()
        },
        relation={name: float(r) for name, r in load(folder / dataset["relation"]).items()},
        selection=pd.DataFrame(load(folder / dataset["selection"])),
    )
