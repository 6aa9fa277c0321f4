"""Score every cut of a light node with no sorting, a cut in each lane.

Most nodes are light. Their counts fit in a byte, and their table of n log n in registers.
"""

from typing import Any

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.machine import (
    LANES,
    keep_loop_plain,
    lane_numbers,
    load,
    look_up,
    smallest,
    spread,
    where_below,
)
from ensemble_lab.models.trees.workspace import CLASSES_PER_WORD, NO_CUT, Node, Workspace

_WORST = 2**31 - 1


@inlined
def best_light_cut(
    n_log_n: Any, work: Workspace, node: Node, low: int, high: int, best: int
) -> tuple[int, int]:
    """Try each number from ``low`` to ``high``, or each row's rank if those are fewer."""
    cut, dense = NO_CUT, high - low <= node.size
    for start in range(0, min(high - low, node.size), LANES):
        cuts = lane_numbers() + (low + start) if dense else load(work.ranks, start)
        scores = where_below(cuts, high, _scores(n_log_n, work, node, cuts), spread(_WORST))
        least = smallest(scores)
        if least < best:
            best, cut = least, smallest(where_below(scores, least + 1, cuts, spread(_WORST)))
    return best, cut


@inlined
def _scores(n_log_n: Any, work: Workspace, node: Node, cuts: Any) -> Any:
    on_left = sums = zero = spread(0)
    first_row = 0
    for first in range(0, node.classes, CLASSES_PER_WORD):
        stop, packed = min(first + CLASSES_PER_WORD, node.classes), zero
        for i in range(first_row, work.class_ends[stop - 1]):
            packed = packed + where_below(cuts, work.ranks[i], zero, spread(work.packed_weights[i]))
            keep_loop_plain()
        first_row = work.class_ends[stop - 1]
        for c in range(first, stop):
            left, packed = packed & 255, packed >> 8
            on_left = on_left + left
            sums = sums + look_up(n_log_n, left) + look_up(n_log_n, spread(work.totals[c]) - left)
    return look_up(n_log_n, on_left) + look_up(n_log_n, spread(node.weight) - on_left) - sums
