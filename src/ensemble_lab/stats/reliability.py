"""How far probabilities for held-out rows can be trusted: the calibration and ROC curves."""

from collections.abc import Iterator

import numpy as np

from ensemble_lab.stats.influence import Influence
from ensemble_lab.stats.intervals import Design
from ensemble_lab.stats.tallies import Classes, Floats

# Finer towards the ends, where most probabilities lie.
_EDGES = (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95)
_MOST_POINTS = 200


def shown_classes(y: Classes, classes: int) -> list[int]:
    """Of two classes, each curve mirrors the other, and the rarer one is of more interest."""
    counts = np.bincount(y, minlength=classes)
    return [int(counts[1] <= counts[0])] if classes == 2 else list(range(classes))


def calibration_points(
    probabilities: Floats, y: Classes, folds: Classes, groups: Classes | None
) -> Iterator[dict[str, float]]:
    """For each band of probability: its mean, and how often the class was the row's own."""
    shown = shown_classes(y, probabilities.shape[1])
    given, right = probabilities[:, shown], y[:, None] == shown
    bands = np.digitize(given, _EDGES)
    for band in np.unique(bands):
        cases = bands == band
        share, count = float(right[cases].mean()), int(cases.sum())
        cells = np.sum((right - share) * cases, axis=1) / count
        design = Design(np.where(cases.any(axis=1), folds, -1)[None], groups)
        low, high = design.score(Influence(share, cells[None]))._replace(rows=count).interval()
        probability = float(given[cases].mean())
        yield {"probability": probability, "share": share, "low": low, "high": high, "cases": count}


def roc_points(probabilities: Floats, y: Classes) -> Iterator[tuple[int, float, float]]:
    """The class, and its rates of false and of true positives against the rest."""
    from sklearn.metrics import roc_curve

    for label in shown_classes(y, probabilities.shape[1]):
        if 0 < np.sum(y == label) < len(y):
            false, true, _ = roc_curve(y == label, probabilities[:, label])
            along = np.linspace(0, 2, _MOST_POINTS)
            for point in np.unique((false + true).searchsorted(along).clip(max=len(true) - 1)):
                yield label, float(false[point]), float(true[point])
