"""Score the borders between buckets of ranks, and bound the scores inside the buckets.

A side's *entropy* here is its weight times its entropy: n log n − Σ nᶜ log nᶜ, over classes c.
"""

from typing import Any

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.lookup import n_log_n
from ensemble_lab.models.trees.machine import (
    LANES,
    compress,
    count,
    keep_loop_plain,
    load,
    spread,
    store,
)
from ensemble_lab.models.trees.workspace import NEVER, Node, Workspace


@inlined
def fill_histogram(work: Workspace, node: Node, origin: int, shift: int, buckets: int) -> None:
    """Add each row's weight at the near border of its bucket, ``rank - origin >> shift``.

    The first bucket is on the right of no border, so its rows, often most of all, are left out.
    """
    for start in range(0, (buckets + 1) * node.classes, LANES):
        store(work.histogram, start, spread(0))
        keep_loop_plain()
    size = 0
    for start in range(0, node.size, LANES):
        bucket = load(work.ranks, start) - origin >> shift
        weights = load(work.weights, node.start + start)
        counted = (bucket > 0) & (weights > 0)
        compress(work.spare, size, counted, bucket * node.classes + load(work.classes, start))
        compress(work.spare_weights, size, counted, weights)
        size += count(counted)
        keep_loop_plain()
    for i in range(size):
        work.histogram[work.spare[i]] += work.spare_weights[i]


@inlined
def best_border(logs: Any, work: Workspace, node: Node, buckets: int) -> tuple[int, int]:
    """Sum the histogram from the right. Return the best score, and the first border that has it."""
    best, found = NEVER, 0
    work.on_right[buckets] = work.right_entropy[buckets] = 0
    for border in range(buckets - 1, 0, -1):
        on_right = left_sum = right_sum = 0
        for c in range(node.classes):
            cell = border * node.classes + c
            right = work.histogram[cell] + work.histogram[cell + node.classes]
            work.histogram[cell] = right
            on_right += right
            left_sum += n_log_n(logs, work.totals[c] - right)
            right_sum += n_log_n(logs, right)
            keep_loop_plain()
        left_entropy = n_log_n(logs, node.weight - on_right) - left_sum
        right_entropy = n_log_n(logs, on_right) - right_sum
        work.on_right[border] = on_right
        work.left_entropy[border], work.right_entropy[border] = left_entropy, right_entropy
        if left_entropy + right_entropy <= best:
            best, found = left_entropy + right_entropy, border
    return best, found


@inlined
def mark_promising(logs: Any, work: Workspace, node: Node, buckets: int, best: int) -> bool:
    """Mark the buckets inside which a threshold could beat ``best``, and say if there are any.

    A row never lowers the entropy of the side that it joins, so no threshold inside a bucket
    scores less than the two sides do without the bucket's rows. The bound is tightened by what
    each class of those rows would add if it alone joined the cheaper side, whole. Classes add more
    together than apart, and since entropy is concave, dividing a class cannot add less.
    """
    work.promising[0] = found = False  # the first bucket has only one rank
    for bucket in range(1, buckets):
        bound = work.left_entropy[bucket] + work.right_entropy[bucket + 1]
        if bound < best:
            on_left, on_right = node.weight - work.on_right[bucket], work.on_right[bucket + 1]
            for c in range(node.classes):
                right = work.histogram[(bucket + 1) * node.classes + c]
                inside = work.histogram[bucket * node.classes + c] - right
                left = work.totals[c] - right - inside
                bound += min(
                    _added_entropy(logs, on_left, left, inside),
                    _added_entropy(logs, on_right, right, inside),
                )
                keep_loop_plain()
        work.promising[bucket] = bound < best
        found |= bound < best
    return found


@inlined
def _added_entropy(logs: Any, side: int, of_class: int, joining: int) -> int:
    of_side = n_log_n(logs, side + joining) - n_log_n(logs, side)
    return of_side - n_log_n(logs, of_class + joining) + n_log_n(logs, of_class)
