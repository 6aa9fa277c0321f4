"""Slow, literal splits, samples and weights, and tables that are hard for a fast search."""

import math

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


def with_gaps(rng, X):
    """From none in the first column to many in the last."""
    return np.where(rng.random(X.shape) < np.linspace(0, 0.6, X.shape[1]), np.nan, X)


def score(left, y, weights):
    """The sum over the two sides of weight times entropy."""
    sides = [np.bincount(y[side], weights[side]) for side in (left, ~left)]
    return -sum(xlogy(counts, counts / counts.sum()).sum() for counts in sides)


def least_score(values, y, weights):
    return min((score(values <= v, y, weights) for v in np.unique(values)[:-1]), default=np.inf)


def shares(seed):
    """SplitMix64's numbers."""
    state = int(seed)
    while True:
        mixed = state = (state + 0x9E3779B97F4A7C15) % 2**64
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
            mixed = (mixed ^ mixed >> shift) * factor % 2**64
        yield ((mixed ^ mixed >> 31) >> 16) / 2**48


def sample(stream, weights, draws=None):
    """How often each row is drawn, from a line that is cut in proportion to the weights."""
    points = [next(stream) for _ in range(draws or len(weights))]
    ends = np.cumsum(weights) / np.sum(weights)
    return np.bincount(ends.searchsorted(points, "right"), minlength=len(weights))


def samples(seeds, votes, y, guided, given=1, draws=None):
    """Trees × rows of draws, given what each tree votes on the training rows."""
    out_of_bag, right, found = np.zeros(len(y)), np.zeros(len(y)), []
    for seed, tree in zip(seeds, votes, strict=True):
        weights = [
            1.1 - (c + 0.5) / (o + 1) if o and guided else 1.1
            for o, c in zip(out_of_bag, right, strict=True)
        ]
        found.append(sample(shares(seed), given * np.array(weights), draws))
        out_of_bag += found[-1] == 0
        right += (found[-1] == 0) & (tree == y)
    return np.array(found)


def pruned(marks, size):
    chosen = []
    for k in range(1, size + 1):
        margins = marks[chosen].sum(axis=0)
        losses = {
            tree: math.fsum(np.exp(-(margins + own) / math.sqrt(k)))
            for tree, own in enumerate(marks)
            if tree not in chosen
        }
        chosen.append(min(losses, key=losses.get))
    return chosen
