"""The guided forest's weights: the less often a row is right out of bag, the more it weighs."""

from typing import NamedTuple

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.nodes import Nodes, Numbers
from ensemble_lab.models.trees.ranks import training_value
from ensemble_lab.models.trees.sampling import Chances, cut_by_weight
from ensemble_lab.models.trees.table import RankedRows
from ensemble_lab.models.trees.voting import walk
from ensemble_lab.models.trees.workspace import Workspace

# The weight of a row that has not been out of bag. The rule is fixed: do not tune it to any set.
TOP_WEIGHT = 1.1


class Guide(NamedTuple):
    """For each row, how often it has been out of bag, and how often it was then right."""

    top: float
    """0 in a forest that is not guided."""
    given: Numbers
    """The user's weights, by which the guide's are multiplied."""
    out_of_bag: Numbers
    right: Numbers


@inlined
def judge_tree(table: RankedRows, nodes: Nodes, work: Workspace, guide: Guide) -> None:
    """Count the votes of a tree that has just grown, on the rows outside its sample."""
    size, leaves = 0, work.ranks
    for place in range(table.rows):
        work.rows[size], work.spare[size], leaves[place] = place, 0, 0
        size += work.draws[table.order[place]] == 0
    walk(nodes, training_value, table, work.rows, work.spare, size, leaves)
    for place in range(table.rows):
        row = table.order[place]
        outside = work.draws[row] == 0
        guide.out_of_bag[row] += outside
        guide.right[row] += outside & (nodes.children[leaves[place]] == table.labels[place])


@inlined
def reweigh(guide: Guide, chances: Chances, rows: int) -> None:
    for row in range(rows):
        times = guide.out_of_bag[row]
        # As shares of the top weight, so that even weights are exactly 1.
        share = 1 - (times > 0) * (guide.right[row] + 0.5) / ((times + 1) * guide.top)
        chances.ends[row] = share * guide.given[row]
    cut_by_weight(chances, rows)
