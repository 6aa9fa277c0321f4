"""The metrics that ``comparison.metrics`` can name. The first one named chooses and ranks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.integer]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Metric:
    """``function(hits, actual, predicted)`` takes counts of … × classes, and drops the last axis.

    For each class, they are its rows that were predicted rightly, all its tested rows, and the
    rows that were predicted to be of it.
    """

    label: str
    function: Callable[[Counts, Counts, Counts], Floats]
    higher_is_better: bool = True

    def value(self, counts: Counts) -> Floats:
        """From a ``tally``, or a sum of several; NaN where no row was tested."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.function(*np.moveaxis(counts, -2, 0))

    def loss(self, counts: Counts) -> Floats:
        """The value, turned so that lower is better."""
        return -self.value(counts) if self.higher_is_better else self.value(counts)


def error(hits: Counts, actual: Counts, predicted: Counts) -> Floats:
    return (actual - hits).sum(axis=-1) / actual.sum(axis=-1)


METRICS = {"error": Metric("error", error, higher_is_better=False)}


def tally(predictions: Counts, y: Counts, classes: int) -> Counts:
    """Hits, actual and predicted counts, … × 3 × classes, of predictions (… × rows, or −1)."""
    counts = np.empty((*predictions.shape[:-1], 3, classes), np.int64)
    for index in np.ndindex(predictions.shape[:-1]):
        cells = (predictions[index].astype(np.int64) + 1) * classes + y
        # Predicted × true, after the line of the rows that were not tested.
        confusion = np.bincount(cells, minlength=(classes + 1) * classes).reshape(-1, classes)[1:]
        counts[index] = confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1)
    return counts
