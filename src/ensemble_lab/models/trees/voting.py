"""Send many rows down one tree together, which costs less than a branch for each."""

from typing import Any

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.nodes import LEAF, Nodes, pop, push


@inlined
def vote_tree(nodes: Nodes, root: int, values: Any, rows: int, scratch: Any, votes: Any) -> None:
    """Fill ``votes`` with a class index for each row. ``values`` is features × rows."""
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
