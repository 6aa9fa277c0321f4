"""Whole numbers that follow the order of the file, and so tell the class wherever it is sorted."""

import numpy as np
from numpy.typing import NDArray

_FEWEST_STEPS = 10
# With fewer values, a counter's uneven steps could pass for a measurement's tails.
_FEWEST_FOR_TAILS = 50


def runs_one_way(values: NDArray[np.float64], moving: float) -> bool:
    """Up or down, but for a few rows out of place, and in at least a ``moving`` share of steps."""
    known = values[~np.isnan(values)]
    back, on = sorted([np.sum(known[1:] > known[:-1]), np.sum(known[1:] < known[:-1])])
    return bool(on >= max(_FEWEST_STEPS - 1, moving * len(values)) and back <= 0.02 * on)


def is_counter(values: NDArray[np.float64]) -> bool:
    """A file may be sorted by a measurement too. Its values thin out towards an end."""
    if not runs_one_way(values, 0.3) or (values % 1 > 0).any():
        return False
    distinct, ranks = np.unique(values[~np.isnan(values)], return_inverse=True)
    # One that starts again and again does not tell where in the file a row is.
    if abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) < 0.95:
        return False
    steps = np.diff(distinct / 2)
    if len(steps) < _FEWEST_FOR_TAILS:
        return True
    tenth = len(steps) // 10
    return bool(max(np.median(steps[:tenth]), np.median(steps[-tenth:])) / 3 <= np.median(steps))
