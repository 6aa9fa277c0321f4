"""Draw bootstrap samples, with a weight for each row."""

from typing import Any, NamedTuple

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.table import Numbers


class Chances(NamedTuple):
    """The line from 0 to the number of rows, cut into one piece per row by weight."""

    ends: Numbers
    first_rows: Numbers
    """The row that owns each whole number, from which the owner of any point is a step or two."""


def even_chances(rows: int) -> Chances:
    # The last end may round to just above the number of rows.
    return Chances(np.arange(1.0, rows + 1), np.arange(rows + 2, dtype=np.int32))


@inlined
def cut_by_weight(chances: Chances, rows: int) -> None:
    """From positive weights in ``chances.ends``. Weights of 1 give ``even_chances`` exactly."""
    total = 0.0
    for row in range(rows):
        total += chances.ends[row]
        chances.ends[row], chances.first_rows[row] = total, 0
    scale = rows / total
    # A whole number's owner comes after all the pieces that end by then.
    for row in range(rows):
        chances.ends[row] = end = chances.ends[row] * scale
        chances.first_rows[int(np.ceil(end))] = row + 1
    owner = 0
    for number in range(rows):
        chances.first_rows[number] = owner = max(owner, chances.first_rows[number])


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
