"""Score the borders between buckets of ranks, and bound the scores inside the buckets.

A side's *entropy* here is its weight times its entropy: n log n − Σ nᶜ log nᶜ, over classes c.
"""

from typing import Any

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.machine import LANES, keep_loop_plain, load, spread, store
from ensemble_lab.models.trees.workspace import Node, Workspace


@inlined
def fill_histogram(work: Workspace, node: Node, origin: int, shift: int, buckets: int) -> None:
    """Add each row's weight at the far border of its bucket, ``rank - origin >> shift``."""
    for start in range(0, (buckets + 1) * node.classes, LANES):
        store(work.histogram, start, spread(0))
        keep_loop_plain()
    for start in range(0, node.size, LANES):
        border = (load(work.ranks, start) - origin >> shift) + 1
        store(work.spare, start, border * node.classes + load(work.classes, start))
        keep_loop_plain()
    for i in range(node.size):
        work.histogram[work.spare[i]] += work.weights[i]


@inlined
def best_border(
    n_log_n: Any, work: Workspace, node: Node, buckets: int, best: int
) -> tuple[int, int]:
    """Sum the histogram from the left. Return the best score and its border, or ``best`` and 0."""
    found = 0
    for border in range(1, buckets + 1):
        on_left = left_sum = right_sum = 0
        for c in range(node.classes):
            cell = border * node.classes + c
            left = work.histogram[cell] + work.histogram[cell - node.classes]
            work.histogram[cell] = left
            on_left += left
            left_sum += n_log_n[left]
            right_sum += n_log_n[work.totals[c] - left]
            keep_loop_plain()
        left_entropy = n_log_n[on_left] - left_sum
        right_entropy = n_log_n[node.weight - on_left] - right_sum
        work.on_left[border] = on_left
        work.left_entropy[border], work.right_entropy[border] = left_entropy, right_entropy
        if (left_entropy + right_entropy < best) & (border < buckets):
            best, found = left_entropy + right_entropy, border
    return best, found


@inlined
def mark_promising(n_log_n: Any, work: Workspace, node: Node, buckets: int, best: int) -> bool:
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
            on_left, on_right = work.on_left[bucket], node.weight - work.on_left[bucket + 1]
            for c in range(node.classes):
                left = work.histogram[bucket * node.classes + c]
                inside = work.histogram[(bucket + 1) * node.classes + c] - left
                right = work.totals[c] - left - inside
                bound += min(
                    _added_entropy(n_log_n, on_left, left, inside),
                    _added_entropy(n_log_n, on_right, right, inside),
                )
                keep_loop_plain()
        work.promising[bucket] = bound < best
        found |= bound < best
    return found


@inlined
def _added_entropy(n_log_n: Any, side: int, of_class: int, joining: int) -> int:
    return n_log_n[side + joining] - n_log_n[side] - n_log_n[of_class + joining] + n_log_n[of_class]
