"""Slow, literal entropy splits, and tables that are hard for a fast search."""

import numpy as np
from scipy.special import xlogy

EXTREMES = [-1.7e308, -1e300, -1, -5e-324, -0.0, 0, 5e-324, 1e-9, 1, 1 + 2**-52, 1e12, 1.7e308]
COLUMNS = {
    "distinct": lambda rng, signal: signal + rng.normal(size=len(signal)),
    "ties": lambda rng, signal: np.round(2 * signal + rng.normal(size=len(signal))),
    "mostly zero": lambda rng, signal: np.maximum(signal + rng.normal(size=len(signal)), 1) - 1,
    "separable": lambda rng, signal: signal + 1e-3 * rng.random(len(signal)),
    "noise": lambda rng, signal: rng.random(len(signal)),
    "extremes": lambda rng, signal: rng.choice(EXTREMES, len(signal)),
}


def table(rng, rows, classes, kinds=COLUMNS):
    """A column of each kind. A tenth of the rows are copies of others, with any label."""
    y = rng.permutation(rows) % classes
    X = np.column_stack([COLUMNS[kind](rng, 2 * y / classes) for kind in kinds])
    X[: rows // 10] = X[rng.integers(rows, size=rows // 10)]
    return X, y


def score(left, y, weights):
    """The sum over the two sides of weight times entropy."""
    sides = [np.bincount(y[side], weights[side]) for side in (left, ~left)]
    return -sum(xlogy(counts, counts / counts.sum()).sum() for counts in sides)


def least_score(values, y, weights):
    return min((score(values <= v, y, weights) for v in np.unique(values)[:-1]), default=np.inf)
