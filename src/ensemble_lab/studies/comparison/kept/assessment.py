"""What the winner's model rests on and how far to trust it, from rows that it is fitted without."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.base.store import Arrays
from ensemble_lab.data.datasets import Columns
from ensemble_lab.data.splits import fixed, holdout, k_fold
from ensemble_lab.methods.fitted import Recipe
from ensemble_lab.stats.choosing import best_blind_score
from ensemble_lab.stats.importance import HeldOut, importances
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.reliability import calibration_points, roc_points, shown_classes
from ensemble_lab.stats.stand_ins import stand_ins
from ensemble_lab.stats.tallies import losses_of

Rows = list[dict[str, Any]]

FOLDS = 5
# For a run that trains on a smaller share of the rows, folds could cost far more than it did.
AMPLE = 0.5
# No further fold is fitted once so many groups, or else rows, are held out.
_ENOUGH_UNITS = 10_000


def held_out(recipe: Recipe, table: Arrays, seed: int, share: float = 1) -> HeldOut:
    """Each fold's model is made as the saved one is, calibration and all, from the other rows."""
    y, groups = table["y"], table.get("groups")
    units = np.arange(len(y)) if groups is None else groups
    if "test" in table:
        splits = fixed(table, seed)
    elif share < AMPLE:
        splits = holdout(table, seed, share)
    else:
        splits = k_fold(table, seed, min(FOLDS, len(np.unique(units))))
    folds, models = np.full(len(y), -1), list[Any]()
    for train in splits:
        if len(np.unique(y[train])) > 1 and len(np.unique(units[folds >= 0])) < _ENOUGH_UNITS:
            folds[~train] = len(models)
            models.append(recipe.calibrated(table, train, derive_seed(seed, len(models))).said_of)
    return HeldOut(table["X"], y, groups, folds, models)


def of_probabilities(held: HeldOut, classes: Sequence[str]) -> dict[str, Rows]:
    """Rows of the tables ``calibration`` and ``roc``, and the part of ``models`` that sums up."""
    rows = np.flatnonzero(held.folds >= 0)
    y, probabilities = held.y[rows], held.probabilities(rows)
    groups = None if held.groups is None else held.groups[rows]
    shown = shown_classes(y, len(classes))
    return {
        "models": [
            {
                "rows": len(y),
                "learnt_rows": round(len(held.y) - len(y) / len(held.models)),
                "log_loss": losses_of(probabilities, y)[:, 0].mean(),
                "guess": best_blind_score(y, len(classes), METRICS["log_loss"]),
            }
        ],
        "calibration": [
            {"class": classes[shown[0]] if len(shown) == 1 else ""} | point
            for point in calibration_points(probabilities, y, held.folds[rows], groups)
        ],
        "roc": [
            {"class": classes[label], "false_positives": false, "true_positives": true}
            for label, false, true in roc_points(probabilities, y)
        ],
    }


def of_columns(held: HeldOut, columns: Columns, metric: str, seed: int) -> dict[str, Rows]:
    """Rows of the tables ``importance`` and ``stand_ins``, with those that matter most first."""
    features = features_of(columns)
    found = importances(held, features, metric, seed)
    order = sorted(found, key=lambda place: -found[place][0])
    names = [columns[place][0] for place in order]
    return {
        "importance": [
            {"column": name, **dict(zip(("value", "low", "high"), found[place], strict=True))}
            for name, place in zip(names, order, strict=True)
        ],
        "stand_ins": [
            {"column": names[one], "other": names[other], "explained": share}
            for one, other, share in stand_ins(held.X, [features[place] for place in order])
        ],
    }


def features_of(columns: Columns) -> list[slice]:
    """Where each column's features are."""
    ends = accumulate((len(categories) or 1 for _, categories in columns), initial=0)
    return [slice(start, stop) for start, stop in pairwise(ends)]
