"""Load the comparison's stored files, as a run's record lists them."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ensemble_lab.base.store import Arrays, leaves, load, refusal
from ensemble_lab.methods.training import repeats_of
from ensemble_lab.stats.calibration import Calibration
from ensemble_lab.stats.tallies import Classes, Floats
from ensemble_lab.studies.comparison.analysis import Analysis, MethodFits, Samples, analyse
from ensemble_lab.studies.comparison.kept.stored import tables_of

Record = dict[str, Any]


def read(folder: Path, record: Record) -> Analysis:
    options = {key: record[key] for key in ("seed", "metrics", "tuning", "control")}
    analysis = analyse((_one_set(folder, record, each) for each in record["datasets"]), **options)
    winners = leaves([each["winner"] for each in record["datasets"]])
    return replace(analysis, kept=tables_of(folder / file for file in winners))


def finished_part(record: Record, exists: Callable[[str], bool]) -> tuple[Record, list[str]]:
    """The tables need every method on every set: leave out those that lack the most."""
    sets, methods = {each["name"]: each for each in record["datasets"]}, list(record["methods"])
    lacks = {
        (name, method)
        for name, each in sets.items()
        for method in methods
        if not all(map(exists, [each["table"], *each["splits"], *each["predictions"][method]]))
    }
    left_out = []
    while gaps := [(name, method) for name, method in lacks if name in sets and method in methods]:
        by_set = {name: sum(name == s for s, _ in gaps) / len(methods) for name in sets}
        by_method = {name: sum(name == m for _, m in gaps) / len(sets) for name in methods}
        name, method = max(sets, key=by_set.__getitem__), max(methods, key=by_method.__getitem__)
        if by_set[name] > by_method[method]:
            del sets[name]
            left_out.append(f"the data set {name}")
        else:
            methods.remove(method)
            left_out.append(f"the method {method}")
    datasets = []
    for name, each in sets.items():
        # The winner among all methods need not be the winner among these.
        winner = [*filter(exists, each["winner"])] if methods == record["methods"] else []
        predictions = {method: each["predictions"][method] for method in methods}
        datasets.append(each | {"predictions": predictions, "winner": winner})
        if methods == record["methods"] and winner != each["winner"]:
            left_out.append(f"the model of {name}")
    control = record["control"] if record["control"] in methods else None
    kept = {"datasets": datasets if methods else [], "methods": methods, "control": control}
    return record | kept, left_out


def _one_set(
    folder: Path, record: Record, files: Record
) -> tuple[str, Samples, dict[str, MethodFits]]:
    splits = np.concatenate([_testing_splits(folder / file) for file in files["splits"]])
    table, fits = load(folder / files["table"]), {}
    for method in record["methods"]:
        arrays = _join([folder / file for file in files["predictions"][method]], splits)
        settings = json.loads(str(arrays.pop("settings")))
        if "calibration" in arrays:
            arrays["losses"] = _losses(
                arrays.pop("calibration"), arrays["scores"], table["y"], splits
            )
        if record["tuning"] != "inner":
            # Any inner folds were there to calibrate.
            arrays = {name: each for name, each in arrays.items() if not name.endswith("inner")}
        variant_of = record["entries"].get(method, {}).get("method", "")
        fits[method] = MethodFits(settings=settings, variant_of=variant_of, **arrays)
    samples = Samples(table["y"], table["classes"].tolist(), splits, table.get("groups"))
    return files["name"], samples, fits


def _testing_splits(path: Path) -> Classes:
    """Repeats × rows: which split of the repeat tests the row, or −1 if all train on it."""
    block = load(path)
    masks = (block["train"][block["repeats"] == repeat] for repeat in np.unique(block["repeats"]))
    return np.array([np.where(m.all(axis=0), -1, m.argmin(axis=0)).astype(np.int16) for m in masks])


def _join(paths: list[Path], splits: Classes) -> Arrays:
    """Join a method's batches, each held against the splits that it must have been trained on."""
    batches = []
    for path in paths:
        batch, repeats = load(path), list(repeats_of(path.name))
        found, expected = batch["predictions"] < 0, splits[repeats, np.newaxis] < 0
        fitting = batch["repeats"].tolist() == repeats and found.shape[::2] == expected.shape[::2]
        if not fitting or (found != expected).any():
            raise refusal(path, "belongs to another split")
        batches.append(batch)
    names = batches[0].keys() - {"repeats", "settings"}
    arrays = {name: np.concatenate([batch.pop(name) for batch in batches]) for name in names}
    return arrays | {"settings": batches[0]["settings"]}


def _losses(calibrations: Floats, scores: Floats, y: Classes, splits: Classes) -> Floats:
    """Each test row's, by the calibration that its split's training part gave."""
    losses = np.zeros((*scores.shape[:3], 2))
    for repeat, split, setting in np.ndindex(calibrations.shape[:3]):
        rows = splits[repeat] == split
        calibration = Calibration.from_vector(calibrations[repeat, split, setting])
        losses[repeat, setting, rows] = calibration.losses(scores[repeat, setting, rows], y[rows])
    return losses
