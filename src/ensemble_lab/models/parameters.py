"""Check the estimators' parameters."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ensemble_lab.errors import InputError

RandomState = int | np.random.RandomState | None


def check_count(name: str, value: Any) -> int:
    """``value``, if it is a whole number of at least 1."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)


def check_choice(name: str, value: Any, choices: Sequence[object]) -> None:
    """Refuse a ``value`` that is none of the ``choices``."""
    if not np.isscalar(value) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def generator(random_state: RandomState) -> np.random.Generator:
    """A NumPy generator from any ``random_state`` that scikit-learn takes."""
    entropy = check_random_state(random_state).randint(2**32, size=4, dtype=np.uint32)
    return np.random.default_rng(entropy)
