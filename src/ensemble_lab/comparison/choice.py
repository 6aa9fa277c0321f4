"""Choosing a method's setting: on the test rows as the paper does, or cross-fitted.

``predictions`` is repeats × settings × rows, with −1 where a row was not tested. Of equally good
settings, the first in the grid is taken.
"""

import numpy as np
from numpy.typing import NDArray

Classes = NDArray[np.integer]


def setting_errors(predictions: Classes, y: Classes) -> NDArray[np.float64]:
    """Each setting's test error over all repeats. The paper reports the lowest."""
    return _mistakes(predictions, y).sum(axis=0) / np.sum(predictions[:, 0] >= 0)


def cross_fit(predictions: Classes, y: Classes, half: NDArray[np.bool_]) -> Classes:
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
        mistakes = _mistakes(predictions[:, :, ~scored], y[~scored])
        best = np.argmin(mistakes.sum(axis=0) - mistakes, axis=1)
        chosen[:, scored] = predictions[np.arange(repeats), best][:, scored]
    return chosen


def _mistakes(predictions: Classes, y: Classes) -> NDArray[np.integer]:
    """Wrong predictions, repeats × settings."""
    return np.array([np.sum((repeat >= 0) & (repeat != y), axis=1) for repeat in predictions])
