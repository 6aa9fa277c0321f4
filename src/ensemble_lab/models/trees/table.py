"""The training rows as trees see them. This is worked out once for a whole forest."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.trees.machine import SHORT_TABLE

# Cells ranked at a time, which bounds the memory that sorting takes.
_RANKED_CELLS = 1 << 18

# An array in Python, and its address in compiled code.
Numbers = Any


class RankedRows(NamedTuple):
    """The rows in order of class, so that those of any node are too."""

    order: Numbers
    """Each row's place in the user's table."""
    labels: Numbers
    ranks: Numbers
    """Features × rows: how many distinct values of the feature are less than the row's."""
    n_log_n: Numbers
    """In fixed point, so that a sum of these is the same in any order."""
    short_n_log_n: Numbers
    """The first few, for light nodes. They wrap around at 32 bits, but scores come out right."""


def rank_table(X: NDArray[np.float64], y: NDArray[np.integer]) -> RankedRows:
    """From rows × features, and a class index for each row."""
    rows, features = X.shape
    order = np.argsort(y, kind="stable")
    ranks = np.empty((features, rows), np.int32)
    step = math.ceil(_RANKED_CELLS / rows)
    for first in range(0, features, step):
        ranks[first : first + step] = _ranks(np.ascontiguousarray(X[order, first : first + step].T))
    n = np.arange(max(rows + 1.0, SHORT_TABLE))
    n_log_n = n * np.log(np.maximum(n, 1))
    unit = min(2.0**30, 2.0**60 / (n_log_n[-1] + 1))
    fixed = np.rint(n_log_n * unit).astype(np.int64)
    short = np.rint(n_log_n[:SHORT_TABLE] * 2**22).astype(np.int64).astype(np.int32)
    return RankedRows(order.astype(np.int32), y[order].astype(np.int32), ranks, fixed, short)


def _ranks(columns: NDArray[np.float64]) -> NDArray[np.int32]:
    places = columns.argsort(axis=1) + np.arange(0, columns.size, columns.shape[1])[:, None]
    ascending = columns.take(places)
    ranks = np.zeros(columns.size, np.int32)
    ranks[places[:, 1:]] = np.cumsum(ascending[:, 1:] != ascending[:, :-1], axis=1, dtype=np.int32)
    return ranks.reshape(columns.shape)
