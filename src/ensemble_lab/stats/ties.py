"""Values that differ only by rounding are equal, wherever results are compared."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Far below one test row's worth of error, far above the rounding of a mean.
NOISE = 1e-12


def levelled(values: ArrayLike) -> NDArray[np.float64]:
    """Each value as the lowest of those along the last axis that it ties with. NaN stays.

    Rounding would not do: two such values can lie on either side of a rounding step.
    """
    values = np.asarray(values, np.float64)
    order = np.argsort(values, axis=-1)
    rising = np.take_along_axis(values, order, -1)
    tied = np.zeros(values.shape, bool)
    tied[..., 1:] = rising[..., 1:] <= rising[..., :-1] + NOISE
    result = np.empty_like(values)
    np.put_along_axis(result, order, np.maximum.accumulate(np.where(tied, -np.inf, rising), -1), -1)
    return result


def are_lowest(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which tie for the lowest along the last axis."""
    return values <= values.min(axis=-1, keepdims=True) + NOISE
