"""Choosing a method's setting: on the test rows as the paper does, or cross-fitted.

``predictions`` is repeats × settings × rows, with −1 where a row was not tested. Of equally good
settings, the first in the grid is taken.
"""

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.metrics import METRICS, Metric, tally

Classes = NDArray[np.integer]


def setting_errors(predictions: Classes, y: Classes) -> NDArray[np.float64]:
    """Each setting's test error over all repeats. The paper reports the lowest."""
    return METRICS["error"].value(_tally(predictions, y).sum(axis=0))


def best_setting(predictions: Classes, y: Classes, metric: Metric) -> int:
    return int(_best(metric, _tally(predictions, y).sum(axis=0)))


def cross_fit(
    predictions: Classes, y: Classes, half: NDArray[np.bool_], metric: Metric = METRICS["error"]
) -> Classes:
    """Predictions (repeats × rows) from settings that were chosen without seeing them.

    On each half of the rows, a repeat takes the setting that did best on the other half in the
    other repeats. Leaving out the rows alone is not enough, since a lucky fit is lucky on both
    halves. A single repeat leaves nothing to choose on: then every prediction is −1.
    """
    repeats, settings, rows = predictions.shape
    chosen = np.full((repeats, rows), -1, dtype=predictions.dtype)
    if repeats == 1 and settings > 1:
        return chosen
    for scored in (half, ~half):
        counts = _tally(predictions, y, ~scored)
        best = _best(metric, counts.sum(axis=0) - counts)
        chosen[:, scored] = predictions[np.arange(repeats), best][:, scored]
    return chosen


def _tally(predictions: Classes, y: Classes, rows: NDArray[np.bool_] | None = None) -> Classes:
    classes = int(max(y.max(), predictions.max())) + 1
    if rows is None:
        return tally(predictions, y, classes)
    # A repeat at a time. Indexing would copy them all, and with each row's cells far apart.
    return np.array([tally(each.compress(rows, axis=-1), y[rows], classes) for each in predictions])


def _best(metric: Metric, counts: Classes) -> Classes:
    """The best along the axis of settings; one whose metric is undefined comes last."""
    return np.nan_to_num(metric.loss(counts), nan=np.inf).argmin(axis=-1)
