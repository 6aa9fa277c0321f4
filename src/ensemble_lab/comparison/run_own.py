"""Run a user's method on one split."""

from collections.abc import Callable
from time import process_time

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.comparison.fits import SplitFit
from ensemble_lab.errors import InputError
from ensemble_lab.own_methods.build import Spec, build_estimator, grid_settings, seed_estimator


def run_own(
    X_train: NDArray[np.float64],
    y_train: NDArray[np.integer],
    X_test: NDArray[np.float64],
    *,
    method: Spec,
    key: str,
    seed: int,
    progress: Callable[[str], None],
) -> SplitFit:
    """Fit and predict once for each setting of the grid. ``key`` names the method in errors."""
    settings = grid_settings(method)
    predictions = np.empty((len(settings), len(X_test)), dtype=np.int64)
    fit_seconds, predict_seconds = np.empty((2, len(settings)))
    for index, setting in enumerate(settings):
        progress(f"{key}: setting {index + 1} of {len(settings)}, {setting}")
        estimator = build_estimator(method, key, setting)
        seed_estimator(estimator, seed)
        started = process_time()
        try:
            # Copies, since an estimator may work in place.
            estimator.fit(X_train.copy(), y_train.copy())
            fitted = process_time()
            predicted = np.ravel(estimator.predict(X_test.copy()))
        except Exception as error:
            error.add_note(f"It was raised by {key}{f', at {setting}' if setting else ''}.")
            raise
        fit_seconds[index], predict_seconds[index] = fitted - started, process_time() - fitted
        if len(predicted) != len(X_test) or not np.isin(predicted, y_train).all():
            raise InputError(f"{key}: predict must return one of the classes in y for each row.")
        predictions[index] = predicted
    return SplitFit(settings, predictions, fit_seconds, predict_seconds)
