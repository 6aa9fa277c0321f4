"""Inner tuning: try a method's grid on folds of one training part.

It stores tallies and not a choice, so that any metric can choose later without training again.
"""

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.base.store import Arrays
from ensemble_lab.data.scaling import Parts, Prepare
from ensemble_lab.methods.training import Fit, fit_parts
from ensemble_lab.stats.tallies import tally


def inner_tallies(
    table: Arrays, prepare: Prepare, fit: Fit, folds: NDArray[np.int8], seed: int
) -> Arrays:
    """Each setting's tally, summed over the folds, as ``inner``; ECOC has ``other_inner`` too.

    ``folds`` has the fold of each of the table's rows, and −1 for those outside the training part.
    """
    classes, train = int(table["y"].max()) + 1, folds >= 0
    part: Arrays = {"X": table["X"][train], "y": table["y"][train]}
    sums: Arrays = {}
    for fold in range(folds.max() + 1):
        rows = folds[train] != fold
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
