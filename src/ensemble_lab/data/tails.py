"""Tame the features that have far values or a heavy tail, by a monotone map to normal scores."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.deferred import scipy

Floats = NDArray[np.float64]

# A feature is tamed if a value lies this many median deviations out. Normal ones reach about 5.
_FAR = 20
_KNOTS = 256


class Tails(NamedTuple):
    """For each feature that is tamed: values in rising order, and the score of each."""

    knots: dict[int, tuple[Floats, Floats]]

    @classmethod
    def of(cls, X_train: Floats) -> Self:
        knots = {}
        for feature, column in enumerate(X_train.T):
            values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
            if _is_heavy(values):
                scores = scipy.special.ndtri((counts.cumsum() - counts / 2) / counts.sum())
                kept = np.unique(scores.searchsorted(np.linspace(scores[0], scores[-1], _KNOTS)))
                knots[feature] = values[kept], scores[kept]
        return cls(knots)

    def apply(self, X: Floats) -> Floats:
        """Linear between the knots, and level beyond them. Gaps stay gaps."""
        tamed = X.copy() if self.knots else X
        for feature, (values, scores) in self.knots.items():
            tamed[:, feature] = np.interp(X[:, feature] / 2, values / 2, scores)
        return tamed


def _is_heavy(distinct: Floats) -> bool:
    """Each value counts once, so that neither a common zero nor a common code sets the scale."""
    if len(distinct) < 3:
        return False
    # Halved, so that nothing overflows.
    distances = np.sort(np.abs(distinct / 2 - distinct[(len(distinct) - 1) // 2] / 2))
    return bool(distances[-1] / _FAR > distances[len(distances) // 2])
