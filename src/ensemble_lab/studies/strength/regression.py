"""The line through a cloud of sub-forests: error against ρ/s²."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Line(NamedTuple):
    """A least-squares line through ``n`` points. ``note`` says why any value is NaN."""

    slope: float
    intercept: float
    r: float
    n: int
    note: str = ""


def fit_line(ratio: NDArray[np.float64], error: NDArray[np.float64]) -> Line:
    """Regress ``error`` on ``ratio``, leaving out the sub-forests whose ratio is NaN."""
    defined = ~np.isnan(ratio)
    x, y, n = ratio[defined], error[defined], int(defined.sum())
    if n == 0:
        return Line(np.nan, np.nan, np.nan, n, "the ratio is undefined for every sub-forest")
    # Equal ratios can differ by the rounding of a sum taken in another order.
    if np.ptp(x) <= 1e-12 * np.abs(x).max():
        return Line(np.nan, np.nan, np.nan, n, "every sub-forest has the same ratio")
    if np.ptp(y) == 0:
        return Line(0.0, float(y[0]), np.nan, n, "every sub-forest has the same error")
    # Not SciPy's linregress, whose sums go through BLAS: its last digits vary with the build.
    dx, dy = x - x.mean(), y - y.mean()
    sxx, sxy, syy = np.sum(dx * dx), np.sum(dx * dy), np.sum(dy * dy)
    slope = sxy / sxx
    r = np.clip(sxy / np.sqrt(sxx * syy), -1, 1)
    return Line(float(slope), float(y.mean() - slope * x.mean()), float(r), n)
