"""Find the best threshold of one feature in one node.

A split's *score* is the sum of its two sides' entropies, as ``histogram`` defines them, so the
least score has the most gain. A *cut* is a rank: the rows up to it go left. There are four ways
to the best cut, and none can miss it:

- A light node scores all its cuts side by side.
- Where the node's ranks span little, a histogram has a bucket for each.
- Otherwise the node is screened: a coarse histogram shows which buckets could hold a better
  cut than the best so far, and only their rows are sorted and scanned.
- A node with too many classes for a histogram to pay is sorted and scanned whole.
"""

from typing import Any

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.histogram import best_border, fill_histogram, mark_promising
from ensemble_lab.models.trees.light_nodes import best_light_cut
from ensemble_lab.models.trees.lookup import look_up, n_log_n
from ensemble_lab.models.trees.machine import (
    LANES,
    bit_length,
    compress,
    count,
    keep_loop_plain,
    lane_numbers,
    load,
)
from ensemble_lab.models.trees.sorting import sort_keys
from ensemble_lab.models.trees.table import Logarithms
from ensemble_lab.models.trees.workspace import NO_CUT, ROW_BITS, ROW_MASK, Node, Workspace


@inlined
def best_cut(
    logs: Logarithms, work: Workspace, node: Node, low: int, high: int, best: int
) -> tuple[int, int]:
    """The least score and its cut, or ``best`` and ``NO_CUT`` if none is less than ``best``.

    ``work.ranks`` run from ``low`` to ``high``, which is greater.
    """
    if node.light:
        return best_light_cut(work, node, low, high, best)
    if logs.tabled:
        return _best_heavy_cut(logs.long, work, node, low, high, best)
    return _best_heavy_cut(None, work, node, low, high, best)


@inlined
def _best_heavy_cut(
    logs: Any, work: Workspace, node: Node, origin: int, top: int, best: int
) -> tuple[int, int]:
    cut, shift = NO_CUT, 0
    exact = top - origin < node.exact_buckets
    if exact or node.coarse_buckets:
        if not exact:
            shift = bit_length((top - origin) // node.coarse_buckets)
            # The least rank, often a zero that most rows have, gets a bucket of its own.
            origin -= (1 << shift) - 1
        buckets = (top - origin >> shift) + 1
        fill_histogram(work, node, origin, shift, buckets)
        score, border = best_border(logs, work, node, buckets)
        if score < best:
            best, cut = score, origin + (border << shift) - 1
        if exact or not mark_promising(logs, work, node, buckets, best):
            return best, cut
        size = _key_promising_rows(work, node, origin, shift, buckets)
    else:
        size, shift = _key_all_rows(work, node, origin), ROW_BITS - 1
    keys = sort_keys(work, size, bit_length(top - origin))
    best, inner_cut = _scan_buckets(logs, work, node, keys, size, shift, best)
    return best, cut if inner_cut == NO_CUT else origin + inner_cut


@inlined
def _key_promising_rows(work: Workspace, node: Node, origin: int, shift: int, buckets: int) -> int:
    size = 0
    for start in range(0, node.size, LANES):
        bucket, rows = load(work.ranks, start) - origin >> shift, lane_numbers() + start
        kept = (look_up(work.promising, 0, bucket, buckets - 1) > 0) & (rows < node.size)
        compress(work.spare, size, kept, rows)
        size += count(kept)
    for k in range(size):
        work.keys[k] = work.ranks[work.spare[k]] - origin << ROW_BITS | work.spare[k]
        keep_loop_plain()
    return size


@inlined
def _key_all_rows(work: Workspace, node: Node, origin: int) -> int:
    """Make the node one bucket, with nothing on its left."""
    for i in range(node.size):
        work.keys[i] = work.ranks[i] - origin << ROW_BITS | i
    for c in range(node.classes):
        work.histogram[c] = work.totals[c]
        keep_loop_plain()
    return node.size


@inlined
def _scan_buckets(
    logs: Any, work: Workspace, node: Node, keys: Any, size: int, shift: int, best: int
) -> tuple[int, int]:
    """Move the sorted rows to the left one by one, starting afresh at each bucket's border."""
    cut, k = NO_CUT, 0
    # It ends the last bucket.
    keys[size] = -1
    while k < size:
        bucket = keys[k] >> ROW_BITS + shift
        on_left = sums = 0
        for c in range(node.classes):
            right = work.histogram[bucket * node.classes + c]
            work.left[c] = left = work.totals[c] - right
            on_left += left
            sums += n_log_n(logs, left) + n_log_n(logs, right)
            keep_loop_plain()
        key, following = keys[k], keys[k + 1]
        while following >> ROW_BITS + shift == bucket:
            c, weight = work.classes[key & ROW_MASK], work.weights[node.start + (key & ROW_MASK)]
            left = work.left[c]
            right = work.totals[c] - left
            work.left[c] = left + weight
            on_left += weight
            sums += n_log_n(logs, left + weight) - n_log_n(logs, left)
            sums += n_log_n(logs, right - weight) - n_log_n(logs, right)
            score = n_log_n(logs, on_left) + n_log_n(logs, node.weight - on_left) - sums
            if (score < best) & (following >> ROW_BITS != key >> ROW_BITS):
                best, cut = score, key >> ROW_BITS
            k += 1
            key, following = following, keys[k + 1]
        k += 1
    return best, cut
