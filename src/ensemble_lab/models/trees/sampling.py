"""Draw bootstrap samples, with a weight for each row."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ensemble_lab.errors import InputError
from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.table import Numbers


class Chances(NamedTuple):
    """The line from 0 to the number of rows, cut into one piece per row by weight."""

    ends: Numbers
    first_rows: Numbers
    """The row that owns each whole number, from which the owner of any point is a step or two."""


def chances_of(rows: int, weights: ArrayLike | None) -> Chances:
    """Even weights give the same draws as none."""
    given = np.ones(rows) if weights is None else np.asarray(weights, np.float64)
    if given.shape != (rows,) or not (given.min() >= 0 and 0 < given.max() < np.inf):
        raise InputError(f"weights must be {rows} finite numbers, none negative and not all 0.")
    sums = np.cumsum(given / given.max())
    ends = sums * rows / sums[-1]
    return Chances(ends, ends.searchsorted(np.arange(rows), "right").astype(np.int32))


@inlined
def uniform(state: np.uint64) -> tuple[np.uint64, float]:
    """SplitMix64 (Steele, Lea and Flood): the next state, and a number in [0, 1).

    With 48 bits, no rounding can carry its multiple up to the end of a range.
    """
    state += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state, float(np.int64((mixed ^ mixed >> np.uint64(31)) >> np.uint64(16))) * 2.0**-48


@inlined
def draw_sample(chances: Chances, rows: int, state: np.uint64, draws: Any) -> np.uint64:
    """Count ``rows`` draws with replacement into ``draws``, and return the next state."""
    for row in range(rows):
        draws[row] = 0
    for _ in range(rows):
        state, share = uniform(state)
        point = share * rows
        row = chances.first_rows[int(point)]
        while chances.ends[row] <= point:
            row += 1
        draws[row] += 1
    return state
