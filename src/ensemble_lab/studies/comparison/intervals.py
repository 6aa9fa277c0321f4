"""A paired bootstrap, over rows or groups and over repeats, of the metrics, bias and variance.

A resample is a count for each row and each repeat: how often it was drawn. A row's corrected
variance is half the share of its pairs of predictions that disagree. A repeat drawn twice would
agree with itself and pull that down by about 1/R, so only pairs of different repeats count.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ensemble_lab.metrics import Metric
from ensemble_lab.studies.comparison.choice import Picked
from ensemble_lab.tallies import COUNTED_LINES, Classes, Floats, curves

# Rows × resamples worked on at once, which bounds the memory.
_BATCH_CELLS = 2**17

Key = TypeVar("Key")
# From the counts of repeats × resamples and of rows × resamples, values of … × resamples.
Statistic = Callable[[Floats, Floats], Floats]


def paired_bootstrap(
    statistics: Mapping[Key, Statistic], repeats: int, units: Classes, resamples: int, seed: int
) -> dict[Key, Floats]:
    """Every statistic on the same resamples.

    ``units`` numbers each row from 0. Rows of one number are drawn together, and of −1 never.
    """
    rng, count = np.random.default_rng(seed), int(units.max()) + 1
    draws: dict[Key, list[Floats]] = {key: [] for key in statistics}
    step = max(1, _BATCH_CELLS // len(units))
    for start in range(0, resamples, step):
        batch = min(step, resamples - start)
        repeat_counts = _draw_counts(repeats, batch, rng)
        row_counts = np.vstack([_draw_counts(count, batch, rng), np.zeros(batch)])[units]
        for key, statistic in statistics.items():
            draws[key].append(statistic(repeat_counts, row_counts))
    # One group tells nothing of how groups vary.
    known = 1 if count > 1 else np.nan
    return {key: known * np.concatenate(parts, axis=-1) for key, parts in draws.items()}


def interval(draws: Floats) -> tuple[float, float]:
    """The 95% percentile interval of the resamples on which the measure is defined."""
    defined = draws[~np.isnan(draws)]
    low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)


class WeightedMetrics:
    """The metrics of one method, for many resamples at once. Areas under curves are linearised."""

    def __init__(self, picked: Picked, y: Classes, classes: int, metrics: Sequence[Metric]) -> None:
        self._metrics, self._whole = metrics, picked.tallies(y, classes).astype(np.float64)
        self._whole[:, :COUNTED_LINES] = 0
        # For each repeat, what a row adds to each cell of the tally.
        self._additions = []
        for repeat, said in enumerate(picked.predictions.astype(np.int64)):
            rows = np.flatnonzero(said >= 0)
            hits = rows[said[rows] == y[rows]]
            cells, columns = (
                [y[hits], classes + y[rows], 2 * classes + said[rows]],
                [hits, rows, rows],
            )
            values = [np.ones(len(each)) for each in columns]
            if picked.scores is not None:
                models = np.asarray(picked.models)[repeat]
                for label, ranked, area, influence in curves(picked.scores[repeat], y, models):
                    areas, count = self._whole[repeat, COUNTED_LINES:, label]
                    between = (area - areas / count) * _shares_of_area(y[ranked] == label)
                    cells.append(np.full(len(ranked), COUNTED_LINES * classes + label))
                    columns.append(ranked)
                    values.append(influence + between)
            places = np.concatenate(cells), np.concatenate(columns)
            shape = self._whole[repeat].size, len(y)
            self._additions.append(sparse.csr_array((np.concatenate(values), places), shape=shape))

    def __call__(self, repeat_counts: Floats, row_counts: Floats) -> Floats:
        """Metrics × resamples."""
        tallies = np.tensordot(repeat_counts, self._whole, (0, 0))
        for additions, counts in zip(self._additions, repeat_counts, strict=True):
            tallies += (additions @ row_counts * counts).T.reshape(tallies.shape)
        return np.array([metric.value(tallies) for metric in self._metrics])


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


def _shares_of_area(inside: NDArray[np.bool_]) -> Floats:
    """How far each row answers for its model's area differing from the others'. They sum to 1.

    The rarer side answers for more. Without this, a fold of one group, or with one row of the
    class, would seem not to vary at all.
    """
    share = inside.mean()
    return np.where(inside, (1 - share) / share, share / (1 - share)) / len(inside)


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
