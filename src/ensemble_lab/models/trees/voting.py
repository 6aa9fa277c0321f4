"""Send many rows down one tree together, which costs less than a branch for each."""

from typing import Any

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.nodes import LEAF, Nodes, pop, push

# Up to here, comparing all rows at every node, in vectors, costs less than moving them.
_MOST_SWEPT_NODES = 180


@inlined
def vote_tree(nodes: Nodes, root: int, values: Any, rows: int, scratch: Any, votes: Any) -> None:
    """Fill ``votes`` with a class index for each row. ``values`` is features × rows."""
    number, count = 0, 1
    while number < count <= _MOST_SWEPT_NODES:
        count += 2 * (nodes.features[root + number] != LEAF)
        number += 1
    if count <= _MOST_SWEPT_NODES:
        _by_sweeping(nodes, root, count, values, rows, votes)
    else:
        _by_partitioning(nodes, root, values, rows, scratch, votes)


@inlined
def _by_sweeping(nodes: Nodes, root: int, count: int, values: Any, rows: int, at: Any) -> None:
    """Children come after their parent, so one pass over the nodes takes each row to its leaf."""
    for row in range(rows):
        at[row] = 0
    for number in range(count):
        feature, left = nodes.features[root + number], nodes.children[root + number]
        if feature != LEAF:
            # In 32 bits, twice as many rows fit in a vector.
            here, right = np.int32(number), np.int32(left + 1)
            threshold = nodes.thresholds[root + number]
            for row in range(rows):
                child = left if values[feature * rows + row] <= threshold else right
                at[row] = child if at[row] == here else at[row]
    for row in range(rows):
        at[row] = nodes.children[root + at[row]]


@inlined
def _by_partitioning(
    nodes: Nodes, root: int, values: Any, rows: int, scratch: Any, votes: Any
) -> None:
    order, spare, pending = scratch
    for row in range(rows):
        order[row] = row
    height = push(pending, 0, 0, rows, 0)
    while height:
        height, start, stop, number = pop(pending, height)
        feature, child = nodes.features[root + number], nodes.children[root + number]
        if feature == LEAF:
            for i in range(start, stop):
                votes[order[i]] = child
            continue
        threshold, middle, rights = nodes.thresholds[root + number], start, 0
        for i in range(start, stop):
            order[middle] = spare[rights] = row = order[i]
            left = int(values[feature * rows + row] <= threshold)
            middle += left
            rights += 1 - left
        for i in range(rights):
            order[middle + i] = spare[i]
        height = push(pending, height, middle, stop, child + 1)
        height = push(pending, height, start, middle, child)
