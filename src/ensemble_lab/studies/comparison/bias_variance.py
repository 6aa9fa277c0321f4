"""The bias-variance decomposition of classification error (Kohavi and Wolpert, 1996)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.class_indices import integer_classes
from ensemble_lab.stats.agreement import agreements, error_rate


class Decomposition(NamedTuple):
    """An error and its two parts."""

    bias2: float
    variance: float
    error: float


def bias_variance(
    predictions: ArrayLike, y: ArrayLike, *, corrected: bool = False
) -> Decomposition:
    """Split the error of repeated predictions into squared bias and variance.

    ``predictions`` is repeats × rows, with −1 where a row was not tested, and ``y`` has one
    entry per row; both hold class indices. If pₖ is the share of a row's R predictions that name
    class k, its variance is ½(1 − Σ pₖ²) and its squared bias is the rest of its error. Rows
    are weighted by R, so the total is the error over all predictions.

    That variance is low by the factor (R − 1)/R. ``corrected=True`` undoes this, using the rows
    with R ≥ 2, so that methods with different numbers of repeats can be compared. Values are NaN
    where no row is tested often enough.

    >>> right_then_wrong_twice = [[0], [1], [1]]
    >>> [round(9 * part, 9) for part in bias_variance(right_then_wrong_twice, [0])]
    [4.0, 2.0, 6.0]
    >>> round(bias_variance(right_then_wrong_twice, [0], corrected=True).variance, 3)
    0.333
    """
    predictions, y = _checked(predictions, y)
    tests = np.sum(predictions >= 0, axis=0)
    used = tests >= (2 if corrected else 1)
    error = error_rate(predictions, y)
    if not used.any():
        return Decomposition(np.nan, np.nan, error)
    R = tests[used]
    row_variance = (1 - agreements(predictions[:, used]).sum(axis=0) / R**2) / 2
    if corrected:
        row_variance *= R / (R - 1)
    variance = float(np.average(row_variance, weights=R))
    return Decomposition(error - variance, variance, error)


def _checked(
    predictions: ArrayLike, y: ArrayLike
) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    predictions, y = integer_classes("predictions", "repeats × rows", predictions, y)
    for name, classes, lowest in (("predictions", predictions, -1), ("y", y, 0)):
        if classes.min() < lowest:
            raise InputError(
                f"{name} holds {classes.min()}. Class indices start at 0, "
                "and -1 in predictions marks a row that was not tested."
            )
    return predictions, y
