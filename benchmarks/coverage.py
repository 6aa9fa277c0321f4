"""How often the interval for new rows covers the true difference between two methods.

Many small tables are drawn from one large set, and each is analysed as a run would be. The true
difference is the mean of their estimates, and the ideal width is 3.92 of their standard deviations.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import softmax

from benchmarks.markdown import header, row
from ensemble_lab import load_dataset
from ensemble_lab.data import splits
from ensemble_lab.data.scaling import Parts, Scaling
from ensemble_lab.methods import forest
from ensemble_lab.methods.training import SplitFit, fit_parts
from ensemble_lab.store import Arrays
from ensemble_lab.studies.comparison.analysis import MethodFits, Rows, analyse_dataset

SETS = ("gamma", "pendigits")
TABLES, ROWS = 200, 250
# A group is this many rows, drawn from the nearest neighbours of a random row.
GROUP_ROWS, NEIGHBOURS = 5, 100
MEASURES = {"error": "Error", "variance": "Variance", "auc": "AUC"}

HOLDOUT, FOLDS = partial(splits.holdout, train_fraction=0.2), partial(splits.k_fold, folds=5)
# The splitter, its repeats, and whether the rows come in groups.
SCHEMES = {
    "20/80 splits, 10 repeats": (HOLDOUT, 10, False),
    "20/80 splits, 50 repeats": (HOLDOUT, 50, False),
    "5 folds, 1 repeat": (FOLDS, 1, False),
    "5 folds, 3 repeats": (FOLDS, 3, False),
    "Groups, 20/80 splits, 10 repeats": (HOLDOUT, 10, True),
    "Groups, 5 folds, 3 repeats": (FOLDS, 3, True),
}

Floats = NDArray[np.float64]


def _from_scores(scores: Floats) -> SplitFit:
    return SplitFit([{}], scores.argmax(axis=1)[None], np.ones(1), np.ones(1), None, scores[None])


def _neighbours(X: Floats, y: NDArray[np.int64], X_test: Floats, seed: int) -> SplitFit:
    nearest = cdist(X_test, X).argsort(axis=1)[:, :3]
    return _from_scores(np.eye(y.max() + 1)[y[nearest]].mean(axis=1))


def _linear(X: Floats, y: NDArray[np.int64], X_test: Floats, seed: int) -> SplitFit:
    targets = np.eye(y.max() + 1)[y]
    weights = np.linalg.solve(X.T @ X + 10 * np.eye(X.shape[1]), X.T @ targets)
    return _from_scores(softmax(X_test @ weights + targets.mean(axis=0), axis=1))


# Each of the others is set against the first. The last is much like it.
METHODS: dict[str, Callable[..., SplitFit]] = {
    "forest": partial(forest.fit, trees=[40], scored=True),
    "3-NN": _neighbours,
    "ridge": _linear,
    "guided forest": partial(forest.fit, trees=[20], guided=True, scored=True),
}


def report(quick: bool = False) -> None:
    """Print coverage and width by way of splitting and by measure, as Markdown tables."""
    tables = 10 if quick else TABLES
    found = pd.DataFrame(each for name in SETS for each in intervals(name, tables))
    print_tables(found, tables)


def print_tables(found: pd.DataFrame, tables: int) -> None:
    keys = ["scheme", "measure", "dataset", "method"]
    scenarios = found.dropna().groupby(keys, sort=False).apply(_judge).reset_index()
    print(f"### Coverage of the 95% interval for new rows, over {tables} tables of {ROWS} rows\n")
    header("Scenarios", "Number", "Coverage", "Lowest", "Width ÷ ideal", "Widest")
    by_measure = scenarios.groupby(scenarios["measure"].map(MEASURES), sort=False)
    for name, part in [*scenarios.groupby("scheme", sort=False), *by_measure, ("All", scenarios)]:
        coverage, width = part["coverage"], part["width"]
        shares = f"{coverage.mean():.1%}", f"{coverage.min():.1%}"
        row(str(name), str(len(part)), *shares, f"{width.mean():.2f}", f"{width.max():.2f}")
    print()


def _judge(scenario: pd.DataFrame) -> pd.Series:
    truth, low, high = scenario["difference"].mean(), scenario["low"], scenario["high"]
    ideal = 2 * 1.96 * scenario["difference"].std()
    covered = (low <= truth) & (truth <= high)
    return pd.Series({"coverage": covered.mean(), "width": (high - low).mean() / ideal})


def intervals(name: str, tables: int) -> Iterator[dict[str, Any]]:
    """The interval of every table, way of splitting, rival and measure."""
    frame, labels = load_dataset(name)
    X, y = frame.to_numpy(), labels.factorize()[0]
    X, rng = Scaling.of(X).apply(X), np.random.default_rng(0)
    for _ in range(tables):
        for scheme, (splitter, repeats, grouped) in SCHEMES.items():
            table = _draw_table(X, y, grouped, rng)
            seeds = rng.integers(2**31, size=repeats).tolist()
            rows, fits = _trained(table, [splitter(table, seed) for seed in seeds], rng)
            _, *rivals = analyse_dataset(name, rows, fits, seed=0, metrics=["auc"]).values()
            for rival in rivals:
                for measure in MEASURES:
                    gap = rival.gaps["forest"][measure]
                    low, high = gap.on_new_rows()
                    names = {"scheme": scheme, "measure": measure, "method": rival.method}
                    yield names | {
                        "dataset": name,
                        "difference": gap.value,
                        "low": low,
                        "high": high,
                    }


def _draw_table(X: Floats, y: NDArray[np.int64], grouped: bool, rng: np.random.Generator) -> Arrays:
    rows, groups = rng.choice(len(y), ROWS, replace=False), {}
    if grouped:
        near = cdist(X[rows[::GROUP_ROWS]], X).argpartition(NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
        rows = rng.permuted(near, axis=1)[:, :GROUP_ROWS].ravel()
        groups = {"groups": np.arange(ROWS) // GROUP_ROWS}
    return {"X": X[rows], "y": np.unique(y[rows], return_inverse=True)[1], **groups}


def _trained(
    table: Arrays, repeats: list[splits.Masks], rng: np.random.Generator
) -> tuple[Rows, dict[str, MethodFits]]:
    classes, shape = int(table["y"].max()) + 1, (len(repeats), 1, ROWS)
    tested, seconds = np.full((len(repeats), ROWS), -1), np.ones(shape[:2])
    said = {name: np.full(shape, -1) for name in METHODS}
    scores = {name: np.zeros((*shape, classes)) for name in METHODS}
    for repeat, masks in enumerate(repeats):
        for index, train in enumerate(masks):
            tested[repeat, ~train], parts = index, Parts.of(table, train, Scaling.apply)
            for name, fit in METHODS.items():
                result = fit_parts(fit, parts, classes, int(rng.integers(2**31)))
                said[name][repeat][:, ~train] = result.predictions
                scores[name][repeat][:, ~train] = result.scores
    fits = {
        name: MethodFits([{}], said[name], seconds, seconds, None, scores[name]) for name in said
    }
    return Rows(table["y"], list(map(str, range(classes))), tested, table.get("groups")), fits
