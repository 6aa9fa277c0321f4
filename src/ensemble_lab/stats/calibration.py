"""Turn any method's class scores into probabilities that mean what they say.

    P(k) ∝ exp(bₖ + Σⱼ aⱼ log(pₖ + εⱼ)),  aⱼ ≥ 0

for the method's own probabilities p. The slopes a are shared by the classes, so that a few rows
can fit them, and the offsets b restore the classes' shares. With a single slope it is Platt's
scaling for two classes, and temperature scaling with offsets for more.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ensemble_lab.base.deferred import scipy
from ensemble_lab.stats.tallies import Classes, Floats, losses_of

# The smallest keeps a method's faint probabilities apart. The largest suits one whose 0 only means
# "no vote".
_FLOORS = np.array([1e-6, 1e-2, 1.0])
# The slopes that change nothing. The fit is pulled towards them, and towards offsets of 0.
_UNCHANGED = np.array([1.0, 0.0, 0.0])
_SLOPE_PULL, _OFFSET_PULL = np.array([1.0, 1.0, 0.05]), 1.0
# A class with this share of its rows in one fold takes no part in the fit. Its offset is only
# lowered, in so many rounds.
_MOST_IN_A_FOLD, _ROUNDS = 0.7, 10


class Calibration(NamedTuple):
    """Scores are rows × classes, NaN for a class that their model had not learnt.

    ``spread`` is the unit of scores that are no probabilities, and otherwise 0. ``least`` is what
    each class gets whatever the scores say, since so many rows cannot rule it out.
    """

    slopes: Floats
    offsets: Floats
    spread: float
    least: Floats

    @classmethod
    def of(cls, scores: Floats, y: Classes, folds: Classes) -> Calibration:
        """Each row's scores must come from a model that had not seen its fold."""
        classes = scores.shape[1]
        counts = np.zeros((folds.max() + 1, classes))
        np.add.at(counts, (folds, y), 1)
        shares = (counts.sum(axis=0) + 0.5) / (len(y) + classes / 2)
        # Models that hardly knew a class say nothing of one that knows it well.
        untested = counts.max(axis=0) >= _MOST_IN_A_FOLD * counts.sum(axis=0)
        known = ~untested[y] & ~np.isnan(scores[np.arange(len(y)), y])
        scored = scores[~np.isnan(scores).all(axis=1)]
        spread = 0.0 if _are_probabilities(scored) else _spread(scored)
        fitted = cls._fitted(scores[known], y[known], spread, shares, untested)
        for _ in range(_ROUNDS if known.any() and untested.any() else 0):
            # Flatter slopes would lift such a class, in rows that are not of it, above its share.
            excess = fitted.apply(scores[known]).mean(axis=0) / shares
            fitted.offsets[untested] -= np.log(excess[untested].clip(1))
        return fitted

    @classmethod
    def _fitted(
        cls, scores: Floats, y: Classes, spread: float, shares: Floats, untested: np.ndarray
    ) -> Calibration:
        classes, terms, absent = len(shares), _terms(scores, spread), np.isnan(scores) | untested
        doubt = 1 / (len(y) + 2)
        # As Platt's targets, these keep the slopes finite where no row is wrong.
        targets = ((1 - doubt) * np.eye(classes)[y] + doubt * shares) * ~absent
        start = np.append(_UNCHANGED, np.zeros(classes))
        pull = np.append(_SLOPE_PULL, np.full(classes, _OFFSET_PULL))

        def loss(values: Floats) -> tuple[float, Floats]:
            logs = _log_softmax(terms @ values[: len(_FLOORS)] + values[len(_FLOORS) :], absent)
            excess = np.exp(logs) * targets.sum(axis=1, keepdims=True) - targets
            slope = np.append(np.tensordot(excess, terms), excess.sum(axis=0))
            moved = values - start
            return pull @ moved**2 / 2 - targets[~absent] @ logs[~absent], slope + pull * moved

        bounds = [(0, None)] * len(_FLOORS) + [(None, None)] * classes
        best = scipy.optimize.minimize(loss, start, jac=True, bounds=bounds).x
        return cls(best[: len(_FLOORS)], best[len(_FLOORS) :], spread, doubt * shares / 10)

    @classmethod
    def from_vector(cls, vector: Floats) -> Calibration:
        offsets, least = np.split(vector[1 + len(_FLOORS) :], 2)
        return cls(vector[1 : 1 + len(_FLOORS)], offsets, float(vector[0]), least)

    @property
    def is_arbitrary(self) -> bool:
        """Whether its scores are no probabilities, and no two classes could show what they mean."""
        return bool(self.spread) and np.allclose(self.slopes, _UNCHANGED)

    def vector(self) -> Floats:
        return np.concatenate([[self.spread], self.slopes, self.offsets, self.least])

    def apply(self, scores: Floats) -> Floats:
        logits = _terms(scores, self.spread) @ self.slopes + self.offsets
        return (1 - self.least.sum()) * np.exp(_log_softmax(logits, np.isnan(scores))) + self.least

    def losses(self, scores: Floats, y: Classes) -> Floats:
        """``losses_of`` the calibrated scores, or NaN for a method that has none."""
        if np.isnan(scores).all():
            return np.full((len(y), 2), np.nan)
        return losses_of(self.apply(scores), y)


def _are_probabilities(scores: Floats) -> bool:
    return not (scores < 0).any() and np.allclose(np.nansum(scores, axis=1), 1, atol=1e-3)


def _spread(scores: Floats) -> float:
    """Of a row's scores, in a typical row."""
    spreads = np.nanstd(np.clip(scores, -1e100, 1e100), axis=1)
    return float(np.median(spreads[spreads > 0])) if spreads.any() else 1.0


def _terms(scores: Floats, spread: float) -> Floats:
    """Rows × classes × floors."""
    if spread:
        scores = np.exp(_log_softmax(np.clip(scores, -1e100, 1e100) / spread, np.isnan(scores)))
    return np.log(np.nan_to_num(scores).clip(0)[..., None] + _FLOORS)


def _log_softmax(logits: Floats, absent: np.ndarray) -> Floats:
    logits = np.where(absent, -np.inf, logits)
    logits -= logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
