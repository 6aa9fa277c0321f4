"""Grow one tree, depth first, until each leaf has one class or the rules allow no split of it.

The rows of pending nodes lie on two stacks. The node that is being split is on top of one: its
right child takes its place there, and its left child goes on top of the other. So no row is moved
twice, and whole sets of lanes can be stored past a stretch's end.
"""

import math
from typing import Any

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.choosing import Split, choose_split
from ensemble_lab.models.trees.machine import (
    LANES,
    compress,
    count,
    keep_loop_plain,
    largest,
    load,
    smallest,
    spread,
    total,
    where,
)
from ensemble_lab.models.trees.nodes import (
    CLOSE_ON_LEFT,
    CLOSE_ON_RIGHT,
    GAPS_LEFT,
    LEAF,
    MIXED,
    Nodes,
)
from ensemble_lab.models.trees.ranks import gather_ranks, training_value
from ensemble_lab.models.trees.rules import Rules
from ensemble_lab.models.trees.sampling import uniform
from ensemble_lab.models.trees.table import NO_GAP, Logarithms, RankedRows
from ensemble_lab.models.trees.workspace import (
    HIGHEST,
    PENDING,
    Node,
    Workspace,
    open_node,
    second_stack,
)


@inlined
def grow_tree(
    table: RankedRows,
    logs: Logarithms,
    rules: Rules,
    work: Workspace,
    size: int,
    state: np.uint64,
    cancelled: Any,
    nodes: Nodes,
) -> tuple[int, int]:
    """Write a tree for the ``size`` listed rows. Return the lengths of its nodes and its mixes."""
    weight = 0
    for i in range(size):
        weight += work.weights[i]
    for feature in range(table.features):
        work.features[feature] = feature
    height = _add_node(work, nodes, 0, 0, 0, size, weight, second_stack(table.rows), 0)
    grown, mixed, lightest = 1, 0, math.ceil(rules.leaf_share * weight)
    while height:
        if cancelled[0]:
            return 0, 0
        height -= PENDING
        number, start = work.pending[height], work.pending[height + 1]
        other, depth = work.pending[height + 2], work.pending[height + 3]
        node = open_node(table, work, start, nodes.sizes[number], nodes.weights[number], lightest)
        feature = LEAF
        divisible = (node.size >= max(rules.split, 2 * rules.leaf)) & (node.weight >= 2 * lightest)
        if divisible & (depth < rules.depth):
            state, split = choose_split(table, logs, rules, work, node, state)
            feature = split.feature
        if feature == LEAF:
            mixed = _mix_leaf(work, node, nodes, number, mixed)
            continue
        size, weight = _partition(table, work, node, split, other, nodes, number)
        nodes.features[number], nodes.children[number] = feature, grown
        rest, depth = node.size - size, depth + 1
        height = _add_node(
            work, nodes, height, grown + 1, start, rest, node.weight - weight, other, depth
        )
        height = _add_node(work, nodes, height, grown, other, size, weight, start + rest, depth)
        grown += 2
    # Left until now, the scattered reads of the values overlap.
    for number in range(grown):
        # Among the thresholds that part the rows alike, a random one is again uniform.
        state, share = uniform(state) if rules.at_random else (state, 0.5)
        _set_threshold(table, work, nodes, number, share)
    return grown, mixed


@inlined
def _add_node(
    work: Workspace,
    nodes: Nodes,
    height: int,
    number: int,
    start: int,
    size: int,
    weight: int,
    other: int,
    depth: int,
) -> int:
    """Write it as a leaf, pending unless it has one class. ``other`` tops the other stack."""
    nodes.features[number], nodes.children[number] = LEAF, work.labels[start]
    nodes.sizes[number], nodes.weights[number] = size, weight
    work.neighbours[2 * number] = work.neighbours[2 * number + 1] = 0
    work.pending[height], work.pending[height + 1] = number, start
    work.pending[height + 2], work.pending[height + 3] = other, depth
    return height + PENDING * (work.labels[start] != work.labels[start + size - 1])


@inlined
def _mix_leaf(work: Workspace, node: Node, nodes: Nodes, number: int, mixed: int) -> int:
    nodes.features[number] = MIXED - mixed
    # Backwards, so that the first class wins a tie.
    for c in range(node.classes - 1, -1, -1):
        label = work.labels[node.start + work.class_ends[c] - 1]
        nodes.mixes[mixed + 2 * c], nodes.mixes[mixed + 2 * c + 1] = label, work.totals[c]
        if work.totals[c] == node.heaviest:
            nodes.children[number] = label
        keep_loop_plain()
    return mixed + 2 * node.classes


@inlined
def _partition(
    table: RankedRows, work: Workspace, node: Node, split: Split, to: int, nodes: Nodes, number: int
) -> tuple[int, int]:
    """Move the left child's rows ``to`` the other stack. Return their number and their weight."""
    gap = table.gaps[split.feature]
    has_gaps = gather_ranks(table, work, node, split.feature)[1] == gap
    moved = gap if split.gaps_left else NO_GAP
    size, kept = 0, node.start
    weight = row_below = row_above = zero = spread(0)
    below, above = spread(-1), spread(HIGHEST)
    for i in range(0, node.size, LANES):
        ranks, weights = load(work.ranks, i), load(work.weights, node.start + i)
        ranks, real = where(ranks == moved, spread(-1), ranks), weights > 0
        left, right = (ranks <= split.cut) & real, (ranks > split.cut) & real
        rows = load(work.rows, node.start + i)
        nearer = left & (ranks > below)
        below, row_below = where(nearer, ranks, below), where(nearer, rows, row_below)
        nearer = right & (ranks < above)
        above, row_above = where(nearer, ranks, above), where(nearer, rows, row_above)
        _deal(work.rows, node.start + i, to + size, kept, left, right)
        _deal(work.labels, node.start + i, to + size, kept, left, right)
        _deal(work.weights, node.start + i, to + size, kept, left, right)
        size, kept = size + count(left), kept + count(right)
        weight = weight + where(left, weights, zero)
        keep_loop_plain()
    work.neighbours[2 * number] = largest(where(below == largest(below), row_below, zero))
    work.neighbours[2 * number + 1] = largest(where(above == smallest(above), row_above, zero))
    # Where training met no gap, one goes with most of the rows.
    nodes.sides[number] = GAPS_LEFT * (split.gaps_left if has_gaps else 2 * size > node.size)
    return size, total(weight)


@inlined
def _deal(numbers: Any, start: int, to_left: int, to_right: int, left: Any, right: Any) -> None:
    lanes = load(numbers, start)
    compress(numbers, to_left, left, lanes)
    compress(numbers, to_right, right, lanes)


@inlined
def _set_threshold(
    table: RankedRows, work: Workspace, nodes: Nodes, number: int, share: float
) -> None:
    """At this share of the way between the values on either side."""
    is_split, feature = nodes.features[number] >= 0, max(nodes.features[number], 0)
    below = training_value(table, feature, work.neighbours[2 * number])
    above = training_value(table, feature, work.neighbours[2 * number + 1])
    # This cannot overflow. Between adjacent floats, it rounds to one of them.
    threshold = below * (1 - share) + above * share
    threshold = threshold if (below <= threshold) & (threshold < above) else below
    # Only gaps are on the right.
    threshold = np.inf if np.isnan(above) else threshold
    close = CLOSE_ON_LEFT * (np.float32(below) == np.float32(threshold))
    close += CLOSE_ON_RIGHT * (np.float32(above) == np.float32(threshold))
    nodes.thresholds[number] = threshold if is_split else 0.0
    nodes.sides[number] = (nodes.sides[number] | close) * is_split
