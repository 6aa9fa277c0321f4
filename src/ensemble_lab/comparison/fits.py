"""What a method leaves behind: its predictions for every setting."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class SplitFit:
    """One method on one split.

    ``predictions`` is settings × test rows. ECOC also gives ``other_weighting``: what the same
    networks predict with the weighting that the method does not use. The seconds, one per
    setting, are the processor time of the model that the setting was read from.
    """

    settings: list[dict[str, Any]]
    predictions: NDArray[np.integer]
    fit_seconds: NDArray[np.float64]
    predict_seconds: NDArray[np.float64]
    other_weighting: NDArray[np.integer] | None = field(default=None)


@dataclass(frozen=True)
class MethodFits:
    """One method on every split of a set; repeat r is the same split for all methods.

    ``predictions`` and ``other_weighting`` are repeats × settings × all rows, −1 where a row
    was in the training part. The seconds are repeats × settings.
    """

    settings: list[dict[str, Any]]
    predictions: NDArray[np.integer]
    fit_seconds: NDArray[np.float64]
    predict_seconds: NDArray[np.float64]
    other_weighting: NDArray[np.integer] | None = field(default=None)
