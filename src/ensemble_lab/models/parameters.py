"""Check the parameters of the library's classes and functions."""

import threading
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ensemble_lab.base.errors import InputError

RandomState = int | np.random.RandomState | None

_OF_THREAD = threading.local()


def check_count(name: str, value: Any, least: int = 1) -> int:
    """``value``, if it is a whole number of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def is_share(value: Any) -> bool:
    """Whether it is a float above 0 and at most 1. As in scikit-learn, 1.0 is one and 1 is not."""
    return isinstance(value, float | np.floating) and bool(0 < value <= 1)


def check_choice(name: str, value: Any, choices: Sequence[object]) -> None:
    """Refuse a ``value`` that is none of the ``choices``."""
    if not np.isscalar(value) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def generator(random_state: RandomState) -> np.random.Generator:
    """A NumPy generator from any ``random_state`` that scikit-learn takes."""
    # Not check_random_state: scikit-learn takes longer to load than many a job to train.
    source: Any = np.random if random_state is None else random_state
    if isinstance(source, Integral):
        # Making a new one would take a tenth of a small forest's fit.
        if not hasattr(_OF_THREAD, "source"):
            _OF_THREAD.source = np.random.RandomState()
        _OF_THREAD.source.seed(int(source))
        source = _OF_THREAD.source
    if not (source is np.random or isinstance(source, np.random.RandomState)):
        raise InputError(f"random_state must be an int, a RandomState or None, not {source!r}.")
    return np.random.default_rng(source.randint(2**32, size=4, dtype=np.uint32))
