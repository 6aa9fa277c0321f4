"""Inner tuning: try a method's grid on folds of one training part.

It stores tallies and not a choice, so that any metric can choose later without training again.
"""

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.scaling import Parts, Prepare
from ensemble_lab.data.splits import k_fold
from ensemble_lab.errors import InputError
from ensemble_lab.methods.training import Fit, fit_parts
from ensemble_lab.seeds import derive_seed
from ensemble_lab.store import Arrays
from ensemble_lab.tallies import tally

INNER_FOLDS = 3


def inner_tallies(
    table: Arrays, prepare: Prepare, fit: Fit, train: NDArray[np.bool_], seed: int
) -> Arrays:
    """Each setting's tally, summed over the folds, as ``inner``; ECOC has ``other_inner`` too."""
    classes = int(table["y"].max()) + 1
    part: Arrays = {name: table[name][train] for name in ("X", "y", "groups") if name in table}
    folds = min(INNER_FOLDS, len(np.unique(part["groups"])) if "groups" in part else train.sum())
    sums: Arrays = {}
    for fold, rows in enumerate(k_fold(part, derive_seed(seed, "inner"), int(folds))):
        # With one class to learn, all settings are the same.
        if len(np.unique(part["y"][rows])) > 1:
            parts = Parts.of(part, rows, prepare)
            result = fit_parts(fit, parts, classes, derive_seed(seed, "inner", fold))
            found = {"inner": tally(result.predictions, parts.y_test, classes, result.scores)}
            if result.other_weighting is not None:
                found["other_inner"] = tally(result.other_weighting, parts.y_test, classes)
            sums = {name: sums.get(name, 0) + found[name] for name in found}
    if not sums:
        raise InputError(
            "A training part is too small for inner tuning: each of its folds would learn from one"
            " class. Use more folds, a larger train_fraction, or `tuning: test`."
        )
    return sums
