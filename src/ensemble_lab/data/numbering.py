"""Number what is equal alike: from 0, and with no number left out."""

import numpy as np
from numpy.typing import NDArray


def numbered(labels: NDArray[np.generic]) -> NDArray[np.int64]:
    """In the labels' own order."""
    return np.unique(labels, return_inverse=True)[1]


def numbered_rows(cells: NDArray[np.generic]) -> NDArray[np.int64]:
    """By their bytes, which is far quicker than ``np.unique`` along an axis."""
    return numbered(cells.view(f"V{cells[0].nbytes}").ravel())
