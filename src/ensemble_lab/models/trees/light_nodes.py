"""Score every cut of a light node with no sorting, a cut in each lane.

Most nodes are light. Their counts fit in a byte, and their tables of n log n in a few registers.
"""

from typing import Any

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.lookup import look_up
from ensemble_lab.models.trees.machine import (
    LANES,
    keep_loop_plain,
    lane_numbers,
    load,
    minimum,
    smallest,
    spread,
    store,
    where,
)
from ensemble_lab.models.trees.rules import RANK_BITS
from ensemble_lab.models.trees.table import SHORT_TABLE
from ensemble_lab.models.trees.workspace import (
    CLASSES_PER_WORD,
    HIGHEST,
    NO_CUT,
    Node,
    Workspace,
)


@inlined
def tabulate_scores(short: Any, work: Workspace, node: Node) -> None:
    """Once for the node. A class then takes one look-up for both of its sides."""
    for c in range(node.classes):
        _tabulate(short, work, c, work.totals[c], node.heaviest)
    _tabulate(short, work, node.classes, node.weight, node.weight)


@inlined
def _tabulate(short: Any, work: Workspace, number: int, weight: int, last: int) -> None:
    for left in range(0, last + 1, LANES):
        both = load(short, left) + load(short, 2 * SHORT_TABLE - 1 - weight + left)
        store(work.light_scores, number * SHORT_TABLE + left, both)
        keep_loop_plain()


@inlined
def best_light_cut(work: Workspace, node: Node, low: int, high: int, best: int) -> tuple[int, int]:
    """Try each number from ``low`` to ``high``, or each row's rank if those are fewer.

    Of equally good cuts, the least in the first sixteen that have one wins, however wide the lanes
    are. A *tag* orders them so: it is the cut, with the number of its sixteen above it.
    """
    dense = high - low <= node.size
    kept = kept_tags = worst = spread(HIGHEST)
    for start in range(0, min(high - low, node.size), LANES):
        cuts = lane_numbers() + (low + start) if dense else load(work.ranks, start)
        if not start & LANES:
            _weigh_left(
                work, node, cuts, cuts + LANES if dense else load(work.ranks, start + LANES)
            )
        scores = where(cuts < high, _scores(work, node, start & LANES), worst)
        tags = cuts + ((start >> 4 << RANK_BITS) - low)
        kept_tags = where(
            scores < kept, tags, where(scores > kept, kept_tags, minimum(tags, kept_tags))
        )
        kept = minimum(kept, scores)
    least = smallest(kept)
    cut = low + (smallest(where(kept == least, kept_tags, worst)) & (1 << RANK_BITS) - 1)
    return min(least, best), cut if least < best else NO_CUT


@inlined
def _weigh_left(work: Workspace, node: Node, cuts: Any, next_cuts: Any) -> None:
    """Two sets of cuts share each read of a row."""
    i, zero = 0, spread(0)
    for word in range((node.classes + CLASSES_PER_WORD - 1) // CLASSES_PER_WORD):
        stop = work.class_ends[min((word + 1) * CLASSES_PER_WORD, node.classes) - 1]
        packed = next_packed = zero
        while i < stop:
            rank, weight = spread(work.ranks[i]), spread(work.packed_weights[i])
            packed = packed + where(cuts < rank, zero, weight)
            next_packed = next_packed + where(next_cuts < rank, zero, weight)
            i += 1
            keep_loop_plain()
        store(work.packed_left, 2 * LANES * word, packed)
        store(work.packed_left, 2 * LANES * word + LANES, next_packed)


@inlined
def _scores(work: Workspace, node: Node, start: int) -> Any:
    on_left, sums, c = spread(0), spread(0), 0
    while c < node.classes:
        packed = load(work.packed_left, 2 * LANES * (c // CLASSES_PER_WORD) + start)
        left = packed >> 8 * (c % CLASSES_PER_WORD) & 255
        on_left = on_left + left
        sums = sums + look_up(work.light_scores, c * SHORT_TABLE, left, node.heaviest)
        c += 1
        keep_loop_plain()
    return look_up(work.light_scores, node.classes * SHORT_TABLE, on_left, node.weight) - sums
