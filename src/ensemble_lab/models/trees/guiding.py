"""The guided forest's weights: the less often a row is right out of bag, the more it weighs."""

from typing import Any, NamedTuple

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.nodes import LEAF, Nodes
from ensemble_lab.models.trees.sampling import Chances, cut_by_weight
from ensemble_lab.models.trees.table import Numbers, RankedRows

# The weight of a row that has not been out of bag. The rule is fixed: do not tune it to any set.
TOP_WEIGHT = 1.1


class Guide(NamedTuple):
    """For each row, how often it has been out of bag, and how often it was then right."""

    out_of_bag: Numbers
    right: Numbers


def new_guide(rows: int) -> Guide:
    return Guide(*np.zeros((2, rows), np.int32))


@inlined
def judge_tree(X: Any, table: RankedRows, nodes: Nodes, root: int, work: Any, guide: Guide) -> None:
    """Count the votes of a tree that has just grown, on the rows outside its sample."""
    count, walking, at, votes = 0, work.rows, work.spare, work.ranks
    for place in range(len(X)):
        walking[count], at[count] = place, 0
        count += work.counts[place] == 0
    # All rows take a step in turn: their reads overlap, and there is no branch to mispredict.
    while count:
        left = 0
        for i in range(count):
            place, node = walking[i], root + at[i]
            feature, child = nodes.features[node], nodes.children[node]
            above = X[table.order[place], max(feature, 0)] > nodes.thresholds[node]
            walking[left], at[left], votes[place] = place, child + above, child
            left += feature != LEAF
        count = left
    for place in range(len(X)):
        row, outside = table.order[place], work.counts[place] == 0
        guide.out_of_bag[row] += outside
        guide.right[row] += outside & (votes[place] == table.labels[place])


@inlined
def reweigh(guide: Guide, top: float, chances: Chances, rows: int) -> None:
    for row in range(rows):
        times = guide.out_of_bag[row]
        # As shares of the top weight, so that even weights are exactly 1.
        chances.ends[row] = 1 - (times > 0) * (guide.right[row] + 0.5) / ((times + 1) * top)
    cut_by_weight(chances, rows)
