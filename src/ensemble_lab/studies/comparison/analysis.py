"""Reduce each set's stored predictions to what the tables need, so that the rest can be let go."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.splits import stratified_split
from ensemble_lab.methods.training import repeats_of
from ensemble_lab.metrics import METRICS, Floats, tally
from ensemble_lab.seeds import derive_seed
from ensemble_lab.store import load, refusal
from ensemble_lab.studies.comparison.bias_variance import Decomposition, bias_variance
from ensemble_lab.studies.comparison.choice import Classes, best_setting, cross_fit, setting_errors
from ensemble_lab.studies.comparison.intervals import paired_bootstrap

Record = dict[str, Any]


@dataclass(frozen=True)
class MethodFits:
    """One method on every repeat of a set; repeat r is the same split for all methods.

    ``predictions`` and ``other_weighting`` are repeats × settings × all rows, −1 where a row
    was not tested. The seconds are repeats × settings.
    """

    settings: list[dict[str, Any]]
    predictions: Classes
    fit_seconds: Floats
    predict_seconds: Floats
    other_weighting: Classes | None = None


@dataclass(frozen=True)
class Outcome:
    """One method on one set. Predictions are repeats × rows."""

    dataset: str
    method: str
    y: Classes
    settings: list[dict[str, Any]]
    setting_errors: Floats
    best: int  # the setting that does best on the test parts
    chosen: Classes  # its predictions
    fit_seconds: float  # and its mean times
    predict_seconds: float
    crossed: Classes  # the predictions of cross-fitted settings
    other_crossed: Classes | None  # the same with ECOC's other weighting
    scores: dict[str, float]  # each metric, cross-fitted
    loss: float  # the first, turned so that lower is better
    shared_repeats: int  # that all methods have
    fair: Decomposition  # corrected and cross-fitted, on those repeats
    draws: Floats  # the same for each resample, 3 × resamples


def analyse_dataset(
    name: str,
    y: Classes,
    fits: dict[str, MethodFits],
    *,
    resamples: int,
    seed: int,
    metrics: Sequence[str] = ("error",),
) -> dict[str, Outcome]:
    """Analyse every method on one set, in the order of ``fits``; ``y`` holds class indices."""
    first = METRICS[metrics[0]]
    half = stratified_split(y, 0.5, derive_seed(seed, name, "halves"))
    crossed = {method: cross_fit(fit.predictions, y, half, first) for method, fit in fits.items()}
    repeats = min(map(len, crossed.values()))
    shared = {method: predictions[:repeats] for method, predictions in crossed.items()}
    draws = paired_bootstrap(shared, y, resamples, derive_seed(seed, name, "bootstrap"))
    outcomes = {}
    for method, fit in fits.items():
        best, other = best_setting(fit.predictions, y, first), fit.other_weighting
        counts = tally(crossed[method], y, int(y.max()) + 1).sum(axis=0)
        outcomes[method] = Outcome(
            name,
            method,
            y,
            fit.settings,
            setting_errors(fit.predictions, y),
            best,
            chosen=fit.predictions[:, best].copy(),
            fit_seconds=fit.fit_seconds[:, best].mean(),
            predict_seconds=fit.predict_seconds[:, best].mean(),
            crossed=crossed[method],
            other_crossed=None if other is None else cross_fit(other, y, half, first),
            scores={metric: float(METRICS[metric].value(counts)) for metric in metrics},
            loss=float(first.loss(counts)),
            shared_repeats=repeats,
            fair=bias_variance(shared[method], y, corrected=True),
            draws=draws[method],
        )
    return outcomes


def read(folder: Path, record: Record) -> list[dict[str, Outcome]]:
    """For each set, the outcome of each method."""
    options = {key: record[key] for key in ("resamples", "seed", "metrics") if key in record}
    sets = []
    for dataset in record["datasets"]:
        untested = np.concatenate([_untested(folder / file) for file in dataset["splits"]])
        fits = {
            method: _join([folder / file for file in dataset["predictions"][method]], untested)
            for method in record["methods"]
        }
        y = load(folder / dataset["table"])["y"]
        sets.append(analyse_dataset(dataset["name"], y, fits, **options))
    return sets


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
    return record | {"datasets": datasets if methods else [], "methods": methods}, left_out


def _untested(path: Path) -> NDArray[np.bool_]:
    """Repeats × rows: the rows that every split of a repeat trains on."""
    block = load(path)
    repeats, train = block["repeats"], block["train"]
    return np.array([train[repeats == repeat].all(axis=0) for repeat in np.unique(repeats)])


def _join(paths: list[Path], untested: NDArray[np.bool_]) -> MethodFits:
    """Join a method's batches, each held against the splits that it must have been trained on."""
    batches = []
    for path in paths:
        batch, repeats = load(path), list(repeats_of(path.name))
        found, expected = batch["predictions"] < 0, untested[repeats, np.newaxis]
        fitting = batch["repeats"].tolist() == repeats and found.shape[::2] == expected.shape[::2]
        if not fitting or (found != expected).any():
            raise refusal(path, "belongs to another split")
        batches.append(batch)
    arrays = {
        name: np.concatenate([batch[name] for batch in batches])
        for name in ("predictions", "fit_seconds", "predict_seconds", "other_weighting")
        if name in batches[0]
    }
    return MethodFits(settings=json.loads(str(batches[0]["settings"])), **arrays)
