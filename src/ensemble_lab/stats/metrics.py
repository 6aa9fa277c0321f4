"""The metrics that ``comparison.metrics`` can name. The first one named chooses and ranks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ensemble_lab.stats.tallies import LOSS_LINES, Floats, Tally

_HITS, _ACTUAL, _PREDICTED, _AREAS, _MODELS, _LOG_LOSSES, _BRIER_SCORES = range(LOSS_LINES.stop)


@dataclass(frozen=True)
class Metric:
    """``function`` takes these ``lines`` of a tally, each … × classes, and drops the last axis."""

    label: str
    function: Callable[..., Floats]
    higher_is_better: bool = True
    lines: tuple[int, ...] = (_HITS, _ACTUAL, _PREDICTED)
    in_percent: bool = False
    lowest: float = 0
    highest: float = 1

    def value(self, tally: Tally) -> Floats:
        """NaN where no row was tested, or where the scores that it needs are lacking."""
        if max(self.lines) >= tally.shape[-2]:
            return np.full(tally.shape[:-2], np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.function(*(tally[..., line, :].astype(np.float64) for line in self.lines))

    @property
    def needs_scores(self) -> bool:
        return max(self.lines) >= _AREAS

    @property
    def needs_probabilities(self) -> bool:
        """It is then the mean of a loss for each row."""
        return max(self.lines) >= _LOG_LOSSES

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


def mean_loss(losses: Floats, actual: Floats) -> Floats:
    return losses.sum(axis=-1) / actual.sum(axis=-1)


def _mean_over_classes(part: Floats, whole: Floats) -> Floats:
    """Of the shares, over the classes that have one."""
    return np.where(whole > 0, part / whole, 0).sum(axis=-1) / (whole > 0).sum(axis=-1)


METRICS = {
    "error": Metric("error", error, higher_is_better=False, in_percent=True),
    "balanced_accuracy": Metric("balanced accuracy", balanced_accuracy, in_percent=True),
    "f1_macro": Metric("macro F1", f1_macro),
    "mcc": Metric("Matthews' coefficient", mcc, lowest=-1),
    "auc": Metric("AUC", auc, lines=(_AREAS, _MODELS)),
    "log_loss": Metric("log loss", mean_loss, False, (_LOG_LOSSES, _ACTUAL), highest=np.inf),
    "brier": Metric("Brier score", mean_loss, False, (_BRIER_SCORES, _ACTUAL), highest=np.inf),
}
