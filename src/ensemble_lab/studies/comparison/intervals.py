"""A paired bootstrap, over rows and repeats, of error and its corrected decomposition.

A resample is a count for each row and each repeat: how often it was drawn. A row's corrected
variance is half the share of its pairs of predictions that disagree. A repeat drawn twice would
agree with itself and pull that down by about 1/R, so only pairs of different repeats count.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ensemble_lab.studies.comparison.choice import Classes

Floats = NDArray[np.float64]

# Rows × resamples worked on at once, which bounds the memory.
_BATCH_CELLS = 2**17


def paired_bootstrap(
    predictions: dict[str, Classes], y: Classes, resamples: int, seed: int
) -> dict[str, Floats]:
    """Bias², variance and error (3 × resamples) of each method, all on the same resamples.

    Every method's predictions are repeats × rows, for the same repeats.
    """
    rng = np.random.default_rng(seed)
    repeats, rows = next(iter(predictions.values())).shape
    methods = {name: WeightedDecomposition(each, y) for name, each in predictions.items()}
    draws = {name: np.empty((3, resamples)) for name in methods}
    step = max(1, _BATCH_CELLS // rows)
    for start in range(0, resamples, step):
        batch = min(step, resamples - start)
        counts = _draw_counts(repeats, batch, rng), _draw_counts(rows, batch, rng)
        for name, decompose in methods.items():
            draws[name][:, start : start + batch] = decompose(*counts)
    return draws


def interval(draws: Floats) -> tuple[float, float]:
    """The 95% percentile interval of the resamples on which the measure is defined."""
    defined = draws[~np.isnan(draws)]
    low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)


class WeightedDecomposition:
    """The corrected ``bias_variance`` of one method, for many resamples at once."""

    def __init__(self, predictions: Classes, y: Classes) -> None:
        tested = predictions >= 0
        self._tested = tested.T.astype(np.float64)
        self._wrong = (tested & (predictions != y)).T.astype(np.float64)
        # A cell is a row with one class that is predicted for it.
        repeat, row = np.nonzero(tested)
        cells, cell = np.unique([row, predictions[tested]], axis=1, return_inverse=True)
        count = cells.shape[1]
        self._repeats_in_cell = _incidence(cell.ravel(), repeat, (count, len(predictions)))
        self._cells_in_row = _incidence(cells[0], np.arange(count), (len(y), count))

    def __call__(self, repeat_counts: Floats, row_counts: Floats) -> Floats:
        """Bias², variance and error (3 × resamples) from repeats × and rows × resamples."""
        error = _share(
            np.sum(row_counts * (self._wrong @ repeat_counts), axis=0),
            np.sum(row_counts * (self._tested @ repeat_counts), axis=0),
        )
        # A resample of one repeat alone has no pairs; its variance then resamples only the rows.
        alone = np.count_nonzero(repeat_counts, axis=0) == 1
        variance = self._variance(np.where(alone, 1.0, repeat_counts), row_counts)
        return np.array([error - variance, variance, error])

    def _variance(self, repeat_counts: Floats, row_counts: Floats) -> Floats:
        tests = self._tested @ repeat_counts
        pairs = tests**2 - self._tested @ repeat_counts**2
        disagreeing = tests**2 - self._cells_in_row @ (self._repeats_in_cell @ repeat_counts) ** 2
        weights = row_counts * tests * (pairs > 0)
        row_variance = disagreeing / np.maximum(pairs, 1) / 2
        return _share(np.sum(weights * row_variance, axis=0), np.sum(weights, axis=0))


def _draw_counts(items: int, resamples: int, rng: np.random.Generator) -> Floats:
    """How often each item is drawn, items × resamples."""
    drawn = rng.integers(items, size=(items, resamples)) * resamples + np.arange(resamples)
    counts = np.bincount(drawn.ravel(), minlength=drawn.size)
    return counts.reshape(items, resamples).astype(np.float64)


def _incidence(
    rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]
) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _share(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)
