"""Send many rows down one tree together, which costs less than a branch for each."""

from typing import Any, NamedTuple

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.machine import (
    LANES,
    at_most,
    compress,
    count,
    keep_loop_plain,
    lane_numbers,
    load,
    spread,
    store,
)
from ensemble_lab.models.trees.nodes import GAPS_LEFT, MIXED, Nodes, Numbers
from ensemble_lab.models.trees.workspace import PENDING, second_stack

# Rows that are no more than this walk on from their node, each by itself.
_MOST_WALKING = 8


class Scratch(NamedTuple):
    stacks: Numbers
    """Two, which are used as in ``growing``."""
    pending: Numbers
    walking: Numbers
    nodes: Numbers


def new_scratch(rows: int) -> Scratch:
    # Zeros, because a lane past the last row must also name one.
    stacks = np.zeros(2 * (rows + LANES), np.int32)
    return Scratch(stacks, *np.empty((3, PENDING * (rows + LANES)), np.int32))


@inlined
def find_leaves(nodes: Nodes, values: Any, rows: int, work: Scratch, at: Any) -> None:
    """Fill ``at`` with each row's leaf. ``values`` is features × rows."""
    walking = _by_partitioning(nodes, values, rows, work, at)
    walk(nodes, _value, (values, rows), work.walking, work.nodes, walking, at)


@inlined
def _value(block: Any, feature: int, row: int) -> float:
    values, rows = block
    return values[feature * rows + row]


@inlined
def walk(nodes: Nodes, read: Any, table: Any, rows: Any, starts: Any, size: int, at: Any) -> None:
    """Take ``size`` of the ``rows`` from their ``starts`` to their leaves, which go into ``at``.

    All take a step in turn: their reads overlap, and there is no branch to mispredict.
    """
    while size:
        left = 0
        for i in range(size):
            row, number = rows[i], starts[i]
            feature = nodes.features[number]
            value = read(table, max(feature, 0), row)
            gap_to_right = np.isnan(value) & (nodes.sides[number] & GAPS_LEFT == 0)
            right = (value > nodes.thresholds[number]) | gap_to_right
            rows[left], starts[left], at[row] = row, nodes.children[number] + right, number
            left += feature >= 0
        size = left


@inlined
def _by_partitioning(nodes: Nodes, values: Any, rows: int, work: Scratch, at: Any) -> int:
    """Return how many rows are left ``walking``."""
    for start in range(0, rows, LANES):
        store(work.stacks, start, lane_numbers() + start)
    store(work.stacks, rows, spread(0))
    height, walking = _push(work.pending, 0, 0, 0, rows, second_stack(rows)), 0
    while height:
        height -= PENDING
        number, start = work.pending[height], work.pending[height + 1]
        size, other = work.pending[height + 2], work.pending[height + 3]
        feature = nodes.features[number]
        if size <= _MOST_WALKING:
            for i in range(0, _MOST_WALKING, LANES):
                store(work.walking, walking + i, load(work.stacks, start + i))
                store(work.nodes, walking + i, spread(number))
            walking += size
        elif feature < 0:
            for i in range(start, start + size):
                at[work.stacks[i]] = number
                keep_loop_plain()
        else:
            threshold, gaps_left = nodes.thresholds[number], nodes.sides[number] & GAPS_LEFT > 0
            moved = kept = 0
            for i in range(0, size, LANES):
                some, real = load(work.stacks, start + i), lane_numbers() < size - i
                left = at_most(values, feature * rows, some, threshold, gaps_left) & real
                compress(work.stacks, other + moved, left, some)
                compress(work.stacks, start + kept, left ^ real, some)
                moved, kept = moved + count(left), kept + count(left ^ real)
                keep_loop_plain()
            child = nodes.children[number]
            height = _push(work.pending, height, child + 1, start, kept, other)
            height = _push(work.pending, height, child, other, moved, start + kept)
    return walking


@inlined
def _push(stack: Any, height: int, number: int, start: int, size: int, other: int) -> int:
    """Put a node on the stack, unless it has no rows. Return the height."""
    stack[height], stack[height + 1] = number, start
    stack[height + 2], stack[height + 3] = size, other
    return height + PENDING * (size > 0)


@inlined
def add_classes(nodes: Nodes, leaf: int, divisor: int, sums: Any, start: int) -> None:
    """Add a leaf's weight of each class, over the ``divisor``, to ``sums`` from ``start`` on."""
    place, rest = MIXED - nodes.features[leaf], nodes.weights[leaf]
    if place < 0:
        sums[start + nodes.children[leaf]] += rest / divisor
        return
    while rest:
        sums[start + nodes.mixes[place]] += nodes.mixes[place + 1] / divisor
        rest, place = rest - nodes.mixes[place + 1], place + 2
