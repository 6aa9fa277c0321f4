"""Each measure of some predictions, with what every single prediction adds to it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.stats.agreement import agreements
from ensemble_lab.stats.choice import Picked
from ensemble_lab.stats.metrics import METRICS, Metric
from ensemble_lab.stats.tallies import COUNTED_LINES, LOSS_LINES, Classes, Floats, Tally, curves

# Of a cell of a tally, for the slope of a metric.
_STEP = 2.0**-10


class Influence(NamedTuple):
    """``cells`` is repeats × rows: what the value gains, to first order, if a cell counts twice."""

    value: float
    cells: NDArray[np.floating]

    def minus(self, other: "Influence") -> "Influence":
        return Influence(self.value - other.value, self.cells - other.cells)


def mean_measures(
    picks: Iterable[Picked], y: Classes, classes: int, metrics: Sequence[str]
) -> dict[str, Influence]:
    """The error, bias², variance and the metrics, each a mean over the picks."""
    values: dict[str, list[float]] = {}
    cells: dict[str, NDArray[np.floating]] = {}
    for picked in picks:
        found = decomposition(picked.predictions, y)
        # The decomposition has the error already.
        if others := {name: METRICS[name] for name in metrics if name not in found}:
            found |= zip(others, of_metrics(picked, y, classes, [*others.values()]), strict=True)
        for name, each in found.items():
            values.setdefault(name, []).append(each.value)
            cells[name] = cells.get(name, 0) + np.float32(np.isfinite(each.value)) * each.cells
    means = {}
    for name, of_picks in values.items():
        defined = [value for value in of_picks if not np.isnan(value)]
        mean = float(np.mean(defined)) if defined else np.nan
        means[name] = Influence(mean, (cells[name] / max(1, len(defined))).astype(np.float32))
    return means


def decomposition(predictions: Classes, y: Classes) -> dict[str, Influence]:
    """The corrected ``bias_variance``. A row's variance is half its share of differing pairs."""
    tested = predictions >= 0
    error, tests = _mean_of(predictions != y, tested), tested.sum(axis=0)
    own = tested * (tests - agreements(predictions)) / np.maximum(tests - 1, 1) / 2
    of_row = own.sum(axis=0) / np.maximum(tests, 1)
    # Twice, since a prediction takes part in its pairs from both sides.
    variance = _mean_of(of_row + 2 * (own - of_row), tested & (tests > 1))
    return {"bias2": error.minus(variance), "variance": variance, "error": error}


def of_metrics(
    picked: Picked, y: Classes, classes: int, metrics: Sequence[Metric]
) -> list[Influence]:
    whole, said = picked.tallies(y, classes).sum(axis=0), picked.predictions
    found = []
    for metric in metrics:
        value, cells = float(metric.value(whole)), np.zeros(said.shape)
        if np.isnan(value):
            pass
        elif metric.needs_probabilities:
            losses = np.asarray(picked.losses)[..., max(metric.lines) - LOSS_LINES.start]
            cells += _mean_of(losses, said >= 0).cells
        elif metric.needs_scores:
            _add_areas(cells, picked, y, value, _slopes(metric, whole)[COUNTED_LINES])
        else:
            hits, actual, predicted = _slopes(metric, whole)[:COUNTED_LINES]
            cells = (said >= 0) * ((said == y) * hits[y] + actual[y] + predicted[said])
        found.append(Influence(value, cells))
    return found


def _mean_of(values: NDArray[np.bool_] | Floats, counted: NDArray[np.bool_]) -> Influence:
    if not counted.any():
        return Influence(np.nan, np.zeros(counted.shape))
    mean = float(np.mean(values, where=counted))
    return Influence(mean, counted * np.subtract(values, mean) / counted.sum())


def _slopes(metric: Metric, whole: Tally) -> Floats:
    """Lines × classes. Empty cells stay empty: a class that appears makes a metric jump."""
    slopes = np.zeros(whole.shape)
    for line, cells in enumerate(whole):
        steps = np.zeros((len(cells), *whole.shape))
        steps[:, line] = _STEP * np.diag(cells > 0)
        if line == COUNTED_LINES:
            steps[:, line] = _STEP * np.diag(whole[line + 1] > 0)
        slopes[line] = (metric.value(whole + steps) - metric.value(whole - steps)) / (2 * _STEP)
    return slopes


def _add_areas(cells: Floats, picked: Picked, y: Classes, mean: float, slopes: Floats) -> None:
    """Areas are set against the ``mean`` of all classes, as a class's few groups may all agree."""
    assert picked.scores is not None
    for repeat, models in enumerate(np.asarray(picked.models)):
        for label, rows, area, influence in curves(picked.scores[repeat], y, models):
            between = (area - mean) * _shares_of_area(y[rows] == label)
            cells[repeat, rows] += slopes[label] * (influence + between)


def _shares_of_area(inside: NDArray[np.bool_]) -> Floats:
    """How far each row answers for its model's area differing from the others'. They sum to 1.

    The rarer side answers for more. Without this, a fold of one group, or with one row of the
    class, would seem not to vary at all.
    """
    share = inside.mean()
    return np.where(inside, (1 - share) / share, share / (1 - share)) / len(inside)
