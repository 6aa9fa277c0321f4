"""ECOC over networks on one split, for every setting of hidden units and epochs."""

from collections.abc import Callable
from importlib import import_module
from time import process_time

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.comparison.fits import SplitFit
from ensemble_lab.models.codes import code_distances, random_code
from ensemble_lab.models.ecoc import DECODINGS, WEIGHTINGS, column_samples, column_weights
from ensemble_lab.models.network_batch import train_networks
from ensemble_lab.models.parameters import check_choice, generator


def run_ecoc(
    X_train: NDArray[np.float64],
    y_train: NDArray[np.integer],
    X_test: NDArray[np.float64],
    *,
    bootstrap: bool,
    weighting: str,
    networks: int,
    hidden: list[int],
    epochs: list[int],
    decoding: str,
    seed: int,
    progress: Callable[[str], None] = lambda _: None,
) -> SplitFit:
    """What ``ECOCClassifier`` with this seed predicts at each setting, and with each weighting.

    One training run per hidden size serves every cap on the epochs. A setting's seconds to fit
    are that run's, and those of its own weights.
    """
    check_choice("weighting", weighting, WEIGHTINGS)
    check_choice("decoding", decoding, DECODINGS)
    [other] = set(WEIGHTINGS) - {weighting}
    # Loading the kernel is no part of any fit's time.
    import_module("ensemble_lab.models.kernel")
    predictions, other_predictions, fit_seconds, predict_seconds = [], [], [], []
    for units in hidden:
        started = process_time()
        # Started afresh, so that every size has the same code and samples, whatever the grid.
        rng = generator(seed)
        code = random_code(int(y_train.max()) + 1, networks, rng)
        sides, counts = column_samples(code, y_train, bootstrap, rng)
        stages = train_networks(X_train, sides, counts, hidden=units, caps=epochs, rng=rng)
        training = process_time() - started
        for stage in stages:
            started = process_time()
            weights = column_weights(weighting, stage, X_train, y_train, code)
            weighted = process_time()
            outputs = stage.outputs(X_test)
            predictions.append(code_distances(outputs, code, weights, decoding).argmin(axis=1))
            predict_seconds.append(process_time() - weighted)
            fit_seconds.append(training + weighted - started)
            weights = column_weights(other, stage, X_train, y_train, code)
            distances = code_distances(outputs, code, weights, decoding)
            other_predictions.append(distances.argmin(axis=1))
        progress(f"{networks} networks of {units} hidden units trained in {training:.1f} s")
    return SplitFit(
        settings=[{"hidden": units, "epochs": cap} for units in hidden for cap in epochs],
        predictions=np.array(predictions),
        fit_seconds=np.array(fit_seconds),
        predict_seconds=np.array(predict_seconds),
        other_weighting=np.array(other_predictions),
    )
