"""Load the comparison's stored files, as a run's record lists them."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ensemble_lab.base.store import load, refusal
from ensemble_lab.methods.training import repeats_of
from ensemble_lab.stats.tallies import Classes
from ensemble_lab.studies.comparison.analysis import Analysis, MethodFits, Samples, analyse

Record = dict[str, Any]


def read(folder: Path, record: Record) -> Analysis:
    options = {key: record[key] for key in ("seed", "metrics", "tuning", "control")}
    return analyse((_one_set(folder, record, each) for each in record["datasets"]), **options)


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
    datasets = [
        each | {"predictions": {method: each["predictions"][method] for method in methods}}
        for each in sets.values()
    ]
    control = record["control"] if record["control"] in methods else None
    kept = {"datasets": datasets if methods else [], "methods": methods, "control": control}
    return record | kept, left_out


def _one_set(
    folder: Path, record: Record, files: Record
) -> tuple[str, Samples, dict[str, MethodFits]]:
    splits = np.concatenate([_testing_splits(folder / file) for file in files["splits"]])
    fits = {
        method: _join(
            [folder / file for file in files["predictions"][method]],
            splits,
            variant_of=record["entries"].get(method, {}).get("method", ""),
        )
        for method in record["methods"]
    }
    table = load(folder / files["table"])
    samples = Samples(table["y"], table["classes"].tolist(), splits, table.get("groups"))
    return files["name"], samples, fits


def _testing_splits(path: Path) -> Classes:
    """Repeats × rows: which split of the repeat tests the row, or −1 if all train on it."""
    block = load(path)
    masks = (block["train"][block["repeats"] == repeat] for repeat in np.unique(block["repeats"]))
    return np.array([np.where(m.all(axis=0), -1, m.argmin(axis=0)).astype(np.int16) for m in masks])


def _join(paths: list[Path], splits: Classes, variant_of: str) -> MethodFits:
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
    return MethodFits(
        settings=json.loads(str(batches[0]["settings"])), variant_of=variant_of, **arrays
    )
