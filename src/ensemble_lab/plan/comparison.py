"""The comparison study's training jobs: one per set, method and batch of splits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ensemble_lab.own_methods.check import check_method
from ensemble_lab.plan import costs, layout
from ensemble_lab.plan.datasets import Dataset
from ensemble_lab.plan.jobs import Job, Jobs
from ensemble_lab.plan.limits import check_networks
from ensemble_lab.plan.preparation import Prepared, compile_kernels, prepare
from ensemble_lab.plan.settings import Settings
from ensemble_lab.plan.study import Study


@dataclass(frozen=True)
class _Method:
    name: str
    step: str
    arguments: Mapping[str, Any]
    repeats: int
    splits_per_job: int = 1
    unkeyed: Mapping[str, Any] | None = None


def plan_comparison(
    jobs: Jobs, settings: Settings, datasets: Sequence[Dataset], code_folders: Sequence[Path]
) -> Study:
    study = settings["comparison"]
    methods = [_method(name, settings, code_folders) for name in study["methods"]]
    repeats = max(method.repeats for method in methods)
    stored: list[Job] = []
    records = []
    for dataset in datasets:
        if any(method.step == "train_ecoc" for method in methods):
            check_networks(dataset, study)
        prepared = prepare(jobs, settings, dataset, "comparison", repeats)
        predictions = {}
        for method in methods:
            batches = _train(jobs, settings, dataset, prepared, method)
            predictions[method.name] = [job.output for job in batches]
            stored += batches
        stored += [prepared.table, *prepared.splits]
        records.append(
            {
                "name": dataset.name,
                "table": prepared.table.output,
                "splits": [job.output for job in prepared.splits],
                "predictions": predictions,
            }
        )
    record = {
        "datasets": records,
        "methods": study["methods"],
        "resamples": study["fair"]["resamples"],
        "seed": settings["seed"],
    }
    return Study(record, stored, costs.aggregate_comparison(datasets, study))


def _method(name: str, settings: Settings, code_folders: Sequence[Path]) -> _Method:
    study = settings["comparison"]
    if name == "forest":
        forest = study["forest"]
        trees = {"trees": forest["trees"]}
        return _Method(name, "train_forest", trees, forest["repeats"], forest["splits_per_job"])
    if name in ("ecoc", "ecoc-bw"):
        both = name == "ecoc-bw"
        variant = {"bootstrap": both, "weighting": "csep" if both else "uniform"}
        return _Method(name, "train_ecoc", {**study["ecoc"], **variant}, study["repeats"])
    spec, folders = settings["methods"][name], [str(folder) for folder in code_folders]
    arguments = {"name": name, "method": spec, "code": check_method(name, spec, folders)}
    return _Method(name, "train_own", arguments, study["repeats"], unkeyed={"folders": folders})


def _train(
    jobs: Jobs, settings: Settings, dataset: Dataset, prepared: Prepared, method: _Method
) -> list[Job]:
    after = [compile_kernels(jobs, "network")] if method.step == "train_ecoc" else []
    batches = []
    for first in range(0, method.repeats, method.splits_per_job):
        repeats = range(first, min(first + method.splits_per_job, method.repeats))
        files, needs = prepared.for_repeats(repeats)
        arguments = {
            **files,
            **method.arguments,
            "repeats": list(repeats),
            "stream": [settings["seed"], "train", dataset.name, method.name],
        }
        span = f"{first}-{repeats[-1]}" if len(repeats) > 1 else first
        batches.append(
            jobs.add(
                method.step,
                layout.PREDICTIONS,
                {"dataset": dataset.name, "method": method.name, "repeats": span},
                arguments,
                needs=needs,
                after=after,
                unkeyed=method.unkeyed,
                cost=costs.train(method.step, dataset, settings["comparison"], arguments),
            )
        )
    return batches
