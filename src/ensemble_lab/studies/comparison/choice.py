"""Choosing a method's setting: on the test rows as the paper does, cross-fitted, or tuned inside.

``predictions`` is repeats × settings × rows, with −1 where a row was not tested, and ``scores``
adds an axis of classes. ``splits`` is repeats × rows: which split of the repeat tested the row.
Of equally good settings, the first in the grid is taken.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.metrics import METRICS, Metric
from ensemble_lab.tallies import Classes, Floats, Tally, tally


class Picked(NamedTuple):
    """One prediction for each repeat and row, its scores, and a number for the model behind it."""

    predictions: Classes
    scores: Floats | None = None
    models: Classes | int = 0

    def first(self, repeats: int) -> "Picked":
        if self.scores is None:
            return Picked(self.predictions[:repeats])
        return Picked(
            self.predictions[:repeats], self.scores[:repeats], np.asarray(self.models)[:repeats]
        )

    def tallies(self, y: Classes, classes: int) -> Tally:
        """One for each repeat."""
        return tally(self.predictions, y, classes, self.scores, self.models)


@dataclass(frozen=True)
class Grid:
    """Predictions at every setting. ``inner`` is repeats × splits × settings of tallies."""

    predictions: Classes
    y: Classes
    splits: Classes
    scores: Floats | None = None
    inner: Tally | None = None

    def tallies(self, metric: Metric, rows: NDArray[np.bool_] | None = None) -> Tally:
        """Repeats × settings of tallies, with what the metric needs, over these rows."""
        classes = int(max(self.y.max(), self.predictions.max())) + 1
        scores = self.scores if metric.needs_scores else None
        return np.array(
            [
                # A repeat at a time, so that only that is copied.
                tally(
                    each if rows is None else np.where(rows, each, -1),
                    self.y,
                    classes,
                    None if scores is None else scores[repeat],
                    self.splits[repeat],
                )
                for repeat, each in enumerate(self.predictions)
            ]
        )

    def cross_fitted(self, half: NDArray[np.bool_], metric: Metric) -> Picked:
        """On each half of the rows, the setting that did best on the other half in other repeats.

        Leaving out the rows alone is not enough, since a lucky fit is lucky on both halves. A
        single repeat leaves nothing to choose on: then every prediction is −1.
        """
        repeats, settings, _ = self.predictions.shape
        if repeats == 1 and settings > 1:
            return Picked(np.full_like(self.predictions[:, 0], -1))
        one, other = (
            best(metric, counts.sum(axis=0) - counts)[:, None].astype(np.int16)
            for counts in (self.tallies(metric, ~half), self.tallies(metric, half))
        )
        return self._picked(np.where(half, one, other))

    def tuned(self, metric: Metric) -> Picked:
        """In each split, the setting that did best on the folds of its training part."""
        if self.inner is None:
            return self._picked(np.zeros(self.predictions.shape[::2], np.int16))
        winners = best(metric, self.inner).astype(np.int16)
        return self._picked(np.take_along_axis(winners, self.splits[: len(winners)].clip(0), 1))

    def _picked(self, settings: Classes) -> Picked:
        """``settings`` is repeats × rows."""
        rows = np.arange(settings.shape[1])

        def at_settings(values: NDArray[Any]) -> NDArray[Any]:
            return np.array([each[at, rows] for each, at in zip(values, settings, strict=True)])

        predictions = at_settings(self.predictions)
        if self.scores is None:
            return Picked(predictions)
        models = (
            self.splits[: len(settings)].astype(np.int32) * self.predictions.shape[1] + settings
        )
        return Picked(predictions, at_settings(self.scores), np.where(predictions < 0, -1, models))


def best(metric: Metric, tallies: Tally) -> Classes:
    """The best along the axis of settings. One whose metric is undefined comes last.

    Where it is undefined for all, as AUC is without scores, the error decides.
    """
    loss = metric.sign * metric.value(tallies)
    loss = np.where(
        np.isnan(loss).all(axis=-1, keepdims=True), METRICS["error"].value(tallies), loss
    )
    return np.nan_to_num(loss, nan=np.inf).argmin(axis=-1)
