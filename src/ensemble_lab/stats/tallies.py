"""Sums by class, from which every metric follows. Those of several splits can be added.

A tally is … × lines × classes. Its lines are a class's rows that were predicted rightly, all its
tested rows, and the rows that were predicted to be of it. With class scores, two more follow: the
sum of its areas under the ROC curve, and the number of fitted models that have one. With
``losses_of`` the probabilities, the last two are the sums of its rows' log losses and Brier scores.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Classes = NDArray[np.integer]
Floats = NDArray[np.float64]
Tally = NDArray[Any]

COUNTED_LINES = 3
AREA_LINES, LOSS_LINES = slice(3, 5), slice(5, 7)


def count_lines(scores: Floats | None, losses: Floats | None) -> int:
    if scores is None:
        return COUNTED_LINES
    return AREA_LINES.stop if losses is None else LOSS_LINES.stop


def losses_of(probabilities: Floats, y: Classes) -> Floats:
    """Rows × 2: each row's log loss and Brier score. As in scikit-learn, two classes halve that."""
    classes = probabilities.shape[1]
    own = probabilities[np.arange(len(y)), y]
    squares = np.square(probabilities).sum(axis=1) - 2 * own + 1
    surprise = -np.log(np.maximum(own, np.finfo(float).eps))
    return np.column_stack([surprise, squares / (2 if classes == 2 else 1)])


def tally(
    predictions: Classes,
    y: Classes,
    classes: int,
    scores: Floats | None = None,
    models: Classes | int = 0,
    losses: Floats | None = None,
) -> Tally:
    """Of predictions, … × rows with −1 where not tested, and their scores, … × rows × classes.

    Different ``models`` score on different scales, so only rows of one are ranked together.
    """
    lines = count_lines(scores, losses)
    sums = np.zeros((*predictions.shape[:-1], lines, classes), int if scores is None else float)
    for index in np.ndindex(predictions.shape[:-1]):
        matrix = confusion(predictions[index], y, classes)
        sums[index][:COUNTED_LINES] = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
        if scores is not None:
            model = np.where(
                predictions[index] < 0, -1, np.broadcast_to(models, predictions.shape)[index]
            )
            for label, _, area, _ in curves(scores[index], y, model):
                sums[index][AREA_LINES, label] += area, 1
            if losses is not None:
                np.add.at(sums[index][LOSS_LINES].T, y[model >= 0], losses[index][model >= 0])
    return sums


def confusion(predictions: Classes, y: Classes, classes: int) -> Classes:
    """Counts of true × predicted classes, over predictions of … × rows."""
    cells = (predictions.astype(np.int64) + 1) * classes + y
    # The first line holds the rows that were not tested.
    return np.bincount(cells.ravel(), minlength=(classes + 1) * classes).reshape(-1, classes)[1:].T


def curves(
    scores: Floats, y: Classes, models: Classes
) -> Iterator[tuple[int, Classes, float, Floats]]:
    """For each class and model: the class, the model's rows, the area, and each row's influence.

    The influence is what the area gains, to first order, if the row counts twice (DeLong's
    method). Of two classes only the second has a curve, as in scikit-learn.
    """
    for model in np.unique(models[models >= 0]):
        rows = np.flatnonzero(models == model)
        for label in range(int(scores.shape[1] == 2), scores.shape[1]):
            score, inside = scores[rows, label], y[rows] == label
            if inside.any() and not inside.all() and not np.isnan(score).any():
                above, below = (
                    _beaten(score[inside], score[~inside]),
                    _beaten(-score[~inside], -score[inside]),
                )
                area, influence = above.mean(), np.empty(len(rows))
                influence[inside] = (above - area) / len(above)
                influence[~inside] = (below - area) / len(below)
                yield label, rows, area, influence


def _beaten(scores: Floats, others: Floats) -> Floats:
    """The share of the others below each score; a tie counts half."""
    others = np.sort(others)
    return (others.searchsorted(scores) + others.searchsorted(scores, "right")) / (2 * len(others))
