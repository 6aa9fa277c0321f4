"""Turn the stored predictions into the comparison study's tables."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.comparison.fits import MethodFits
from ensemble_lab.comparison.tables import analyse_dataset, comparison_tables
from ensemble_lab.steps.stamps import stamping
from ensemble_lab.steps.stored import load, refusal
from ensemble_lab.steps.table_files import write_tables
from ensemble_lab.steps.task import Task

log = logging.getLogger(__name__)


def run(task: Task, record: dict[str, Any]) -> None:
    with stamping(task.destination):
        aggregate(task.folder, record)


def aggregate(folder: Path, record: dict[str, Any]) -> None:
    analyses = []
    for dataset in record["datasets"]:
        log.info("Analysing %s", dataset["name"])
        y = load(folder / dataset["table"])["y"]
        train = np.concatenate([load(folder / file)["train"] for file in dataset["splits"]])
        fits = {
            method: _load_fits([folder / file for file in dataset["predictions"][method]], train)
            for method in record["methods"]
        }
        analyses.append(
            analyse_dataset(
                dataset["name"], y, fits, resamples=record["resamples"], seed=record["seed"]
            )
        )
    write_tables(folder, "comparison", comparison_tables(analyses))


def _load_fits(paths: list[Path], train: NDArray[np.bool_]) -> MethodFits:
    """Join a method's batches, each held against the splits that it must have been trained on."""
    batches, first = [], 0
    for path in paths:
        batch = load(path)
        untested = batch["predictions"] < 0
        expected = train[first : first + len(untested), np.newaxis]
        if untested.shape[::2] != expected.shape[::2] or (untested != expected).any():
            raise refusal(path, "belongs to another split")
        batches.append(batch)
        first += len(untested)
    arrays = {
        name: np.concatenate([batch[name] for batch in batches])
        for name in ("predictions", "fit_seconds", "predict_seconds", "other_weighting")
        if name in batches[0]
    }
    return MethodFits(settings=json.loads(str(batches[0]["settings"])), **arrays)
