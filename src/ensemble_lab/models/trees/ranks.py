"""Give each cell its rank, and bring one feature's ranks in a node side by side.

``Workspace.ranks`` then holds them, and its last set of lanes is filled up with the first.
"""

from typing import Any

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.lookup import last_at_most
from ensemble_lab.models.trees.machine import (
    LANES,
    count,
    gather,
    keep_loop_plain,
    largest,
    load,
    maximum,
    minimum,
    smallest,
    spread,
    store,
    total,
    where,
)
from ensemble_lab.models.trees.scales import scaled_rank
from ensemble_lab.models.trees.table import NO_GAP, RankedRows
from ensemble_lab.models.trees.workspace import HIGHEST, ROW_BITS, ROW_MASK, Node, Workspace


@inlined
def rank_feature(table: RankedRows, feature: int, cells: Any, order: Any, first: int) -> None:
    """Its ``cells`` and their ``order`` start at ``first``. Gaps are infinite there."""
    start, stop = table.starts[feature], first + table.starts[feature + 1] - table.starts[feature]
    present = stop
    while present > first and cells[first + order[present - 1]] == np.inf:
        present -= 1
    least, greatest = cells[first + order[first]], cells[first + order[max(first, present - 1)]]
    median, rank, last = cells[first + order[(first + present) // 2]], -1, np.nan
    for i in range(first, stop):
        value = cells[first + order[i]]
        rank += value != last
        if table.to_scale and i < present:
            rank = max(rank, scaled_rank(value, median, least, greatest))
        table.ranks[start + order[i]], last = rank, value
    table.gaps[feature] = rank if present < stop else NO_GAP


@inlined
def training_value(table: RankedRows, feature: int, row: int) -> float:
    if not table.sparse:
        return table.values[table.order[row] * table.steps[0] + feature * table.steps[1]]
    rest = table.starts[feature + 1] - 1
    cell = last_at_most(table.owners, table.starts[feature], rest, row)
    return table.values[cell if table.owners[cell] == row else rest]


@inlined
def gather_ranks(table: RankedRows, work: Workspace, node: Node, feature: int) -> tuple[int, int]:
    """Return the least and the greatest. If they are equal, ``work.ranks`` may be left out."""
    start = table.starts[feature]
    if table.sparse:
        return _from_sparse(table, work, node, start, table.starts[feature + 1] - 1)
    if node.size <= table.few:
        start = table.rows * table.features + feature
    low, high = spread(HIGHEST), spread(0)
    for i in range(0, node.size, LANES):
        ranks = gather(table.ranks, start, load(work.places, i))
        store(work.ranks, i, ranks)
        low, high = minimum(low, ranks), maximum(high, ranks)
        keep_loop_plain()
    return smallest(low), largest(high)


@inlined
def _from_sparse(
    table: RankedRows, work: Workspace, node: Node, start: int, rest: int
) -> tuple[int, int]:
    """Both lists of rows ascend. Each row of the shorter one is looked for in the longer."""
    low, high, found, rows = HIGHEST, 0, 0, work.places
    for k in range(min(rest - start, node.size)):
        if rest - start < node.size:
            i, cell = last_at_most(rows, 0, node.size, table.owners[start + k]), start + k
        else:
            i, cell = k, last_at_most(table.owners, start, rest, rows[k])
        if rows[i] == table.owners[cell]:
            rank = table.ranks[cell]
            work.keys[found] = rank << ROW_BITS | i
            low, high, found = min(low, rank), max(high, rank), found + 1
    if found < node.size:
        low, high = min(low, table.ranks[rest]), max(high, table.ranks[rest])
    # Most features of a sparse table are constant in most nodes.
    if low < high:
        for i in range(0, node.size, LANES):
            store(work.ranks, i, spread(table.ranks[rest]))
            keep_loop_plain()
        for k in range(found):
            work.ranks[work.keys[k] & ROW_MASK] = work.keys[k] >> ROW_BITS
            keep_loop_plain()
        store(work.ranks, node.size, spread(work.ranks[0]))
    return low, high


@inlined
def put_gaps_first(work: Workspace, node: Node, gap: int) -> int:
    """Give them the rank −1, and return the greatest that is left."""
    high = spread(-1)
    for i in range(0, node.size, LANES):
        ranks = load(work.ranks, i)
        ranks = where(ranks == gap, spread(-1), ranks)
        store(work.ranks, i, ranks)
        high = maximum(high, ranks)
        keep_loop_plain()
    return largest(high)


@inlined
def tie_the_ends(work: Workspace, node: Node, low: int, high: int, fewest: int) -> tuple[int, int]:
    """Give the rows at each end one rank, so that no cut leaves a side too few or too light.

    Return those two ranks, which are found by halving.
    """
    # They are at least ``low`` and at most ``high``, and ``doubt`` ranks are left for each.
    doubt = high - low + 1
    while doubt > 1:
        half, below, above = doubt >> 1, 0, 0
        weight_below = weight_above = zero = spread(0)
        for i in range(0, node.size, LANES):
            ranks, weights = load(work.ranks, i), load(work.weights, node.start + i)
            lower = where(ranks < low + half, weights, zero)
            upper = where(ranks > high - half, weights, zero)
            below, above = below + count(lower > 0), above + count(upper > 0)
            weight_below, weight_above = weight_below + lower, weight_above + upper
            keep_loop_plain()
        if node.lightest:
            below *= total(weight_below) >= node.lightest
            above *= total(weight_above) >= node.lightest
        low += half & -int(below < fewest)
        high -= half & -int(above < fewest)
        doubt -= half
    for i in range(0, node.size, LANES):
        store(work.ranks, i, minimum(maximum(load(work.ranks, i), spread(low)), spread(high)))
        keep_loop_plain()
    return low, high
