"""The metrics that ``comparison.metrics`` can name. The first one named chooses and ranks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ensemble_lab.stats.tallies import COUNTED_LINES, Floats, Tally


@dataclass(frozen=True)
class Metric:
    """``function`` takes lines of a tally, each … × classes, and drops the last axis.

    It gets the three counts or, if it ``needs_scores``, the two lines after them.
    """

    label: str
    function: Callable[..., Floats]
    higher_is_better: bool = True
    needs_scores: bool = False
    in_percent: bool = False
    lowest: float = 0
    """Its values lie between this and 1."""

    def value(self, tally: Tally) -> Floats:
        """NaN where no row was tested, or where the scores that it needs are lacking."""
        lines = np.moveaxis(tally.astype(np.float64), -2, 0)
        given = lines[COUNTED_LINES:] if self.needs_scores else lines[:COUNTED_LINES]
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.function(*given) if len(given) else np.full(tally.shape[:-2], np.nan)

    @property
    def sign(self) -> int:
        """The factor that turns a value so that lower is better."""
        return -1 if self.higher_is_better else 1


def error(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    return (actual - hits).sum(axis=-1) / actual.sum(axis=-1)


def balanced_accuracy(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    return _mean_over_classes(hits, actual)


def f1_macro(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    return _mean_over_classes(2 * hits, actual + predicted)


def mcc(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    """It is 0 where the true or the predicted class is always the same."""
    rows = actual.sum(axis=-1)
    covariance = rows * hits.sum(axis=-1) - (actual * predicted).sum(axis=-1)
    one, other = (line.sum(axis=-1) ** 2 - (line**2).sum(axis=-1) for line in (actual, predicted))
    spread = one * other
    return np.where(spread > 0, covariance / np.sqrt(spread), np.where(rows > 0, 0.0, np.nan))


def auc(areas: Floats, models: Floats) -> Floats:
    return _mean_over_classes(areas, models)


def _mean_over_classes(part: Floats, whole: Floats) -> Floats:
    """Of the shares, over the classes that have one."""
    return np.where(whole > 0, part / whole, 0).sum(axis=-1) / (whole > 0).sum(axis=-1)


METRICS = {
    "error": Metric("error", error, higher_is_better=False, in_percent=True),
    "balanced_accuracy": Metric("balanced accuracy", balanced_accuracy, in_percent=True),
    "f1_macro": Metric("macro F1", f1_macro),
    "mcc": Metric("Matthews' coefficient", mcc, lowest=-1),
    "auc": Metric("AUC", auc, needs_scores=True),
}
