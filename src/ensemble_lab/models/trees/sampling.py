"""Draw each tree's rows, and give them whole weights."""

from typing import Any, NamedTuple

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.machine import LANES, compress, count, gather, lane_numbers, load
from ensemble_lab.models.trees.nodes import Numbers
from ensemble_lab.models.trees.rules import FINE_TOTAL
from ensemble_lab.models.trees.table import RankedRows
from ensemble_lab.models.trees.workspace import Workspace


class Chances(NamedTuple):
    """The line from 0 to the number of rows, cut into one piece per row by weight."""

    even: bool
    """If so, the rest is not needed."""
    ends: Numbers
    first_rows: Numbers
    """The row that owns each whole number, from which the owner of any point is a step or two."""


@inlined
def cut_by_weight(chances: Chances, rows: int) -> None:
    """From the weights in ``chances.ends``. Weights of 1 draw exactly as even chances do."""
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
def draw_sample(
    chances: Chances, rows: int, times: int, state: np.uint64, drawn: Any, draws: Any
) -> np.uint64:
    """Count so many draws with replacement into ``draws``, and return the next state.

    They are first listed in ``drawn``, so that they can be worked out in vectors.
    """
    for row in range(rows):
        draws[row] = 0
    for first in range(0, times, rows):
        size = min(rows, times - first)
        if chances.even:
            for i in range(size):
                state, share = uniform(state)
                drawn[i] = int(share * rows)
        else:
            for i in range(size):
                state, share = uniform(state)
                drawn[i] = _owner(chances, share * rows)
        for i in range(size):
            draws[drawn[i]] += 1
    return state


@inlined
def _owner(chances: Chances, point: float) -> int:
    row = chances.first_rows[int(point)]
    # The first two steps, without a branch to mispredict.
    row += chances.ends[row] <= point
    row += chances.ends[row] <= point
    while chances.ends[row] <= point:
        row += 1
    return row


@inlined
def list_sample(table: RankedRows, work: Workspace, weights: Any) -> int:
    """Put the rows that have ``weights`` on the first stack, and count them."""
    size = 0
    for start in range(0, table.rows, LANES):
        rows, found = lane_numbers() + start, gather(weights, 0, load(table.order, start))
        kept = (found > 0) & (rows < table.rows)
        compress(work.rows, size, kept, rows)
        compress(work.labels, size, kept, load(table.labels, start))
        compress(work.weights, size, kept, found)
        size += count(kept)
    return size


@inlined
def balance_classes(work: Workspace, size: int) -> None:
    """Scale the listed weights, so that each class has the same share of ``FINE_TOTAL``."""
    classes, start = 1, 0
    for i in range(1, size):
        classes += work.labels[i] != work.labels[i - 1]
    while start < size:
        stop, total = start, 0
        while stop < size and work.labels[stop] == work.labels[start]:
            stop, total = stop + 1, total + work.weights[stop]
        for i in range(start, stop):
            work.weights[i] = max(1, round(work.weights[i] * (FINE_TOTAL / (classes * total))))
        start = stop
