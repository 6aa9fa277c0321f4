"""The 85 density features that the strength study takes from MNIST's images."""

import numpy as np
from numpy.typing import NDArray

GRIDS = (1, 2, 4, 8)

FEATURE_NAMES = tuple(
    f"grid{grid}_row{row + 1}_column{column + 1}"
    for grid in GRIDS
    for row in range(grid)
    for column in range(grid)
)


def density_features(images: NDArray[np.uint8]) -> NDArray[np.float64]:
    """The mean grey value in each cell of each grid: images × side × side gives images × 85.

    A pixel on a cell's edge counts by its area in the cell.
    """
    count, side, _ = images.shape
    overlaps = [_overlaps(grid, side) for grid in GRIDS]
    areas = np.vstack([np.kron(overlap, overlap) for overlap in overlaps]).astype(np.float64)
    # Whole numbers add up exactly in any order, so every BLAS gives the same bits.
    blocks = np.array_split(images.reshape(count, side * side), 1 + count // 4096)
    return np.vstack([block @ areas.T for block in blocks]) / side**2


def _overlaps(grid: int, side: int) -> NDArray[np.int64]:
    """Cells × pixels along one axis: the length that they share, in 1/grid of a pixel."""
    steps = np.arange(grid * side)
    overlaps = np.zeros((grid, side), dtype=np.int64)
    np.add.at(overlaps, (steps // side, steps // grid), 1)
    return overlaps
