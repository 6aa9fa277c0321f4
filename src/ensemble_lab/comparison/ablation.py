"""ECOC with and without each of the two things that ECOC-BW adds."""

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.comparison.bias_variance import error_rate
from ensemble_lab.comparison.choice import Classes, cross_fit
from ensemble_lab.comparison.fits import MethodFits


def ablation_errors(
    fits: dict[str, MethodFits], y: Classes, half: NDArray[np.bool_]
) -> dict[str, float]:
    """The cross-fitted error of each variant that was stored; each chooses its own setting."""
    plain, bagged = fits.get("ecoc"), fits.get("ecoc-bw")
    variants = {
        "neither": plain.predictions if plain else None,
        "bootstrap only": bagged.other_weighting if bagged else None,
        "weights only": plain.other_weighting if plain else None,
        "both": bagged.predictions if bagged else None,
    }
    return {
        variant: error_rate(cross_fit(predictions, y, half), y)
        for variant, predictions in variants.items()
        if predictions is not None
    }
