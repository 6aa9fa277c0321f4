"""A forest's parameters, with scikit-learn's meanings, as the kernel's rules and sampling."""

import math
import warnings
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import _check_sample_weight

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.parameters import RandomState, check_choice, check_count, is_share
from ensemble_lab.models.trees.rules import FINE_TOTAL, UNLIMITED, Rules, Sampling


class ForestOptions:
    """The values here hold for a forest without the parameter, or pickled before it had it."""

    _at_random = False
    n_estimators: int
    max_features: str | float | None
    random_state: RandomState
    criterion: str = "entropy"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    bootstrap: bool = True
    max_samples: float | None = None
    class_weight: dict[Any, float] | str | None = None
    oob_score: bool | Callable[..., float] = False
    n_jobs: int | None = None

    def _check_parameters(self) -> None:
        check_count("n_estimators", self.n_estimators)
        check_choice("criterion", self.criterion, ("entropy", "log_loss"))
        if isinstance(self.max_features, str):
            check_choice("max_features", self.max_features, ("breiman", "sqrt", "log2"))
        elif self.max_features is not None:
            _check_count_or_share("max_features", self.max_features)
        if self.max_depth is not None:
            check_count("max_depth", self.max_depth)
        _check_count_or_share("min_samples_split", self.min_samples_split, least=2)
        _check_count_or_share("min_samples_leaf", self.min_samples_leaf)
        if not (isinstance(share := self.min_weight_fraction_leaf, Real) and 0 <= share <= 0.5):
            raise InputError(f"min_weight_fraction_leaf must be from 0 to 0.5, not {share!r}.")
        if self.class_weight is not None and not isinstance(self.class_weight, dict):
            check_choice("class_weight", self.class_weight, ("balanced", "balanced_subsample"))
        check_choice("bootstrap", self.bootstrap, (True, False))
        if not callable(self.oob_score):
            check_choice("oob_score", self.oob_score, (True, False))
        if self.oob_score and not self.bootstrap:
            raise InputError("oob_score must be False without bootstrap: no row is out of bag.")
        if self.max_samples is not None:
            if not self.bootstrap:
                raise InputError("max_samples must be None without bootstrap: no row is drawn.")
            is_multiple = isinstance(self.max_samples, float) and 1 < self.max_samples < math.inf
            if not is_multiple:
                _check_count_or_share("max_samples", self.max_samples)

    def _rules(self, rows: int) -> Rules:
        depth = min(int(self.max_depth or UNLIMITED), UNLIMITED)
        split, leaf = (
            min(int(each) if isinstance(each, Integral) else math.ceil(each * rows), UNLIMITED)
            for each in (self.min_samples_split, self.min_samples_leaf)
        )
        share = float(self.min_weight_fraction_leaf)
        return Rules(1, self._at_random, depth, max(2, split), leaf, share)

    def _sampling_of(
        self, X: Any, classes: NDArray[Any], y: NDArray[np.intp], sample_weight: ArrayLike | None
    ) -> Sampling:
        weights = None
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, X, dtype=np.float64, copy=True)
        balanced = bool(self.class_weight == "balanced_subsample" and self.bootstrap)
        if self.class_weight is not None and not balanced:
            weights = np.ones(len(y)) if weights is None else weights
            weights *= self._class_weights(classes, np.bincount(y, weights))[y]
        if weights is not None and not (weights.min() >= 0 and 0 < weights.sum() < math.inf):
            raise InputError("The weights must be finite, not negative, and not all zero.")
        draws = self._draws(len(y), len(y) if weights is None else weights.sum())
        # Equal chances are drawn more quickly without them, and in just the same way.
        even = weights is None or (draws > 0 and weights.min() == weights.max())
        return Sampling(draws, None if even else weights, balanced)

    def _class_weights(self, classes: NDArray[Any], totals: NDArray[Any]) -> NDArray[np.float64]:
        if isinstance(self.class_weight, dict):
            return compute_class_weight(self.class_weight, classes=classes, y=classes)
        return totals.sum() / len(totals) / np.where(totals > 0, totals, np.inf)

    def _draws(self, rows: int, weight: float) -> int:
        if self.max_samples is None:
            return rows if self.bootstrap else 0
        counted = isinstance(self.max_samples, Integral)
        draws = max(1, int(self.max_samples if counted else self.max_samples * weight))
        if draws > FINE_TOTAL:
            raise InputError(
                f"max_samples asks for {draws:,} draws, past the limit of {FINE_TOTAL:,}."
            )
        if not counted and draws < 10 <= self.max_samples * rows:
            warnings.warn(
                f"max_samples is a share of the total weight, {weight:g}, so each tree gets a low"
                f" number of draws: {draws}. Give it as a whole number, or scale the weights up.",
                stacklevel=4,
            )
        return draws


def _check_count_or_share(name: str, value: Any, least: int = 1) -> None:
    if not is_share(value):
        check_count(name, value, least)
