"""How repeated predictions agree with the truth, and with each other."""

import numpy as np
from numpy.typing import NDArray


def error_rate(predictions: NDArray[np.integer], y: NDArray[np.integer]) -> float:
    """The share of predictions (… × rows, −1 where not tested) that are wrong; NaN if none."""
    tested = predictions >= 0
    return float(np.sum(tested & (predictions != y)) / tested.sum()) if tested.any() else np.nan


def agreements(predictions: NDArray[np.integer]) -> NDArray[np.integer]:
    """Repeats × rows: how many of the row's predictions equal this one, itself included."""
    agreeing = np.zeros(predictions.shape, np.min_scalar_type(len(predictions)))
    for repeat in predictions:
        agreeing += (predictions == repeat) & (repeat >= 0)
    return agreeing
