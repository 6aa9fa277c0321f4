"""Grow one tree, depth first, until each leaf has one class or rows that no feature tells apart."""

from typing import Any

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.nodes import LEAF, Nodes, pop, push
from ensemble_lab.models.trees.sampling import uniform
from ensemble_lab.models.trees.splitting import best_cut
from ensemble_lab.models.trees.table import RankedRows
from ensemble_lab.models.trees.workspace import (
    NEVER,
    NO_CUT,
    ROW_BITS,
    ROW_MASK,
    Node,
    Workspace,
    open_node,
)


@inlined
def grow_tree(
    X: Any,
    table: RankedRows,
    work: Workspace,
    drawn: int,
    state: np.uint64,
    cancelled: Any,
    nodes: Nodes,
    root: int,
) -> int:
    """Write a tree for the sample in ``work.draws`` from ``root`` on, and count its nodes."""
    rows, features = X.shape
    for feature in range(features):
        work.features[feature] = feature
    height, count = push(work.pending, 0, 0, _list_sample(table, work, rows), 0), 1
    while height:
        if cancelled[0]:
            return 0
        height, start, stop, number = pop(work.pending, height)
        label = table.labels[work.rows[start]]
        nodes.features[root + number], nodes.children[root + number] = LEAF, label
        if label == table.labels[work.rows[stop - 1]]:
            continue
        node = open_node(table, work, start, stop - start)
        state, feature, cut = _best_split(table, work, node, rows, features, drawn, state)
        if feature == LEAF:
            nodes.children[root + number] = _majority(table, work, node)
            continue
        middle, work.neighbours[number] = _partition(table, work, node, feature * rows, cut)
        nodes.features[root + number], nodes.children[root + number] = feature, count
        height = push(work.pending, height, middle, stop, count + 1)
        height = push(work.pending, height, start, middle, count)
        count += 2
    # Left until now, the scattered reads of X overlap.
    for number in range(count):
        feature = nodes.features[root + number]
        nodes.thresholds[root + number] = (
            0.0 if feature == LEAF else _threshold(X, table, feature, work.neighbours[number])
        )
    return count


@inlined
def _list_sample(table: RankedRows, work: Workspace, rows: int) -> int:
    size = 0
    for row in range(rows):
        work.counts[row] = count = work.draws[table.order[row]]
        work.rows[size] = row
        size += count > 0
    return size


@inlined
def _best_split(
    table: RankedRows, work: Workspace, node: Node, rows: int, features: int, drawn: int, state: Any
) -> tuple[np.uint64, int, int]:
    """Try ``drawn`` features, and more while all were constant. The first wins a tie."""
    best, chosen, cut = NEVER, LEAF, NO_CUT
    for tried in range(features):
        if best == 0 or (tried >= drawn and chosen != LEAF):
            break
        state, share = uniform(state)
        place = tried + int(share * (features - tried))
        feature = work.features[place]
        work.features[place], work.features[tried] = work.features[tried], feature
        best, better_cut = best_cut(table, work, node, feature * rows, best)
        if better_cut != NO_CUT:
            chosen, cut = feature, better_cut
    return state, chosen, cut


@inlined
def _majority(table: RankedRows, work: Workspace, node: Node) -> int:
    first = 0
    for i in range(node.size):
        if work.totals[work.classes[i]] > work.totals[work.classes[first]]:
            first = i
    return table.labels[work.rows[node.start + first]]


@inlined
def _partition(
    table: RankedRows, work: Workspace, node: Node, column: int, cut: int
) -> tuple[int, int]:
    """Move the rows up to ``cut`` first, in order. Return their end, and the cut's neighbours."""
    middle, rights = node.start, 0
    below, above = 0, NEVER
    for i in range(node.start, node.start + node.size):
        row = work.rows[i]
        rank = table.ranks[column + row]
        # Writing to both sides, and arithmetic for a choice, leave no branch to mispredict.
        work.rows[middle] = work.spare[rights] = row
        left = int(rank <= cut)
        middle += left
        rights += 1 - left
        key = rank << ROW_BITS | row
        below, above = max(below, key & -left), min(above, key | NEVER & -left)
    for i in range(rights):
        work.rows[middle + i] = work.spare[i]
    return middle, (below & ROW_MASK) << ROW_BITS | above & ROW_MASK


@inlined
def _threshold(X: Any, table: RankedRows, feature: int, neighbours: int) -> float:
    below = X[table.order[neighbours >> ROW_BITS], feature]
    above = X[table.order[neighbours & ROW_MASK], feature]
    # Halves cannot overflow. Between adjacent floats, the middle rounds to one of them.
    middle = below / 2 + above / 2
    return middle if (below <= middle) & (middle < above) else below
