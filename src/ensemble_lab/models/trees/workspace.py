"""The arrays that one thread writes while it grows a tree, and the node that it is splitting."""

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.machine import (
    LANES,
    WINDOW,
    compress,
    count,
    keep_loop_plain,
    lane_numbers,
    load,
    running_sum,
    spread,
    store,
    where,
)
from ensemble_lab.models.trees.nodes import Numbers
from ensemble_lab.models.trees.table import SHORT_TABLE, RankedRows

# A key has a rank above these bits and a row within them, so that keys sort by rank.
ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1
# Above any key and any score, and above any number in a lane.
NEVER = 1 << 62
HIGHEST = 2**31 - 1
NO_CUT = -2
# A light node counts each class in a byte. With more classes, its scores could pass 31 bits.
CLASSES_PER_WORD = 4
_MOST_LIGHT_CLASSES = 32
# A digit of the radix sort.
DIGIT_BITS = 8
# A histogram with more cells would fall out of the processor's cache.
MOST_CELLS = 1 << 15
# The numbers that describe a node on the stack of those that are pending.
PENDING = 4

# What follows was tuned on the benchmark. It never decides how good a split is, but it does decide
# between equally good ones, so a change would give a seed other trees.
_EXACT_CELLS_PER_ROW = 2.0
_COARSE_CELLS_PER_ROW = 1.0
_BUCKETS_PER_ROOT_OF_ROWS = 2.0
_FEWEST_BUCKETS = 8


class Workspace(NamedTuple):
    """Rows are counted as in the ``RankedRows``."""

    # Of the tree.
    draws: Numbers
    """The sample's weight on each row of the user's table."""
    rows: Numbers
    """The sample's distinct rows, on two stacks. Each pending node has a stretch of one."""
    labels: Numbers
    weights: Numbers
    features: Numbers
    pending: Numbers
    neighbours: Numbers
    """For each node, the rows on either side of its threshold."""
    # Of the node. Its rows and its classes are numbered from 0.
    places: Numbers
    """Where each row's rank is, from the start of a feature."""
    classes: Numbers
    totals: Numbers
    class_ends: Numbers
    packed_weights: Numbers
    """Each weight in its class's byte of a word."""
    light_scores: Numbers
    """For each class and then for all: n log n of both sides, by the weight on the left."""
    # Of the feature that is being tried.
    ranks: Numbers
    packed_left: Numbers
    """Words × two sets of cuts: the sum of the ``packed_weights`` on the left."""
    keys: Numbers
    spare_keys: Numbers
    spare: Numbers
    spare_weights: Numbers
    digits: Numbers
    left: Numbers
    """Each class's weight on the left of a threshold."""
    # Of the borders between a histogram's buckets. Bucket b lies between borders b and b + 1.
    histogram: Numbers
    """Borders × classes: the weight on the right."""
    on_right: Numbers
    left_entropy: Numbers
    right_entropy: Numbers
    promising: Numbers


class Node(NamedTuple):
    """Its stretch of ``Workspace.rows``, and what decides the way to its best cut."""

    start: int
    size: int
    classes: int
    weight: int
    heaviest: int
    """The weight of its main class."""
    lightest: int
    """The least weight that a side may have."""
    light: bool
    exact_buckets: int
    coarse_buckets: int


def allocate(rows: int, features: int, classes: int) -> Workspace:
    cells = min(MOST_CELLS, math.ceil(_EXACT_CELLS_PER_ROW * rows)) + 2 * classes
    sizes = dict.fromkeys(Workspace._fields, rows)
    sizes |= dict.fromkeys(("rows", "labels", "weights"), 2 * (rows + LANES))
    sizes |= {"features": features, "pending": PENDING * (rows + 1), "neighbours": 4 * rows}
    sizes |= {"totals": classes, "class_ends": classes, "left": classes, "digits": 1 << DIGIT_BITS}
    sizes["light_scores"] = (min(classes, _MOST_LIGHT_CLASSES) + 1) * SHORT_TABLE
    sizes["packed_left"] = 2 * LANES * _MOST_LIGHT_CLASSES // CLASSES_PER_WORD
    borders = "histogram", "on_right", "left_entropy", "right_entropy", "promising"
    sizes |= dict.fromkeys(borders, cells + WINDOW)
    wide = "keys", "spare_keys", "left_entropy", "right_entropy"
    # One block, in which each array starts a line of the cache, so that no vector straddles two.
    lengths = [(n + 2 * LANES << (name in wide)) + 15 & -16 for name, n in sizes.items()]
    block = np.empty(sum(lengths) + 16, np.int32)
    ends = pairwise(accumulate(lengths, initial=-block.ctypes.data % 64 // 4))
    work = Workspace(*(block[start:stop] for start, stop in ends))
    return work._replace(**{name: getattr(work, name).view(np.int64) for name in wide})


@inlined
def second_stack(rows: int) -> int:
    return rows + LANES


@inlined
def open_node(
    table: RankedRows, work: Workspace, start: int, size: int, weight: int, lightest: int
) -> Node:
    """Number the classes of a stretch on top of its stack, and total their weights.

    The last set of lanes is filled up with copies of the first row, which weigh nothing.
    """
    store(work.rows, start + size, spread(work.rows[start]))
    store(work.labels, start + size, spread(-1))
    store(work.weights, start + size, spread(0))
    classes, stride = 0, table.features if size <= table.few else 1
    ended = summed = zero = spread(0)
    for i in range(0, size, LANES):
        last = load(work.labels, start + i) != load(work.labels, start + i + 1)
        weights, ends = load(work.weights, start + i), where(last, spread(1), zero)
        ended, summed = running_sum(ends, ended), running_sum(weights, summed)
        own = ended - ends
        store(work.places, i, load(work.rows, start + i) * stride)
        store(work.classes, i, own)
        store(work.packed_weights, i, (weights & 127) << ((own & CLASSES_PER_WORD - 1) << 3))
        compress(work.class_ends, classes, last, lane_numbers() + (i + 1))
        compress(work.totals, classes, last, summed)
        classes += count(last)
        keep_loop_plain()
    before = heaviest = 0
    for c in range(classes):
        work.totals[c], before = work.totals[c] - before, work.totals[c]
        heaviest = max(heaviest, work.totals[c])
        keep_loop_plain()
    if (weight < SHORT_TABLE) & (classes <= _MOST_LIGHT_CLASSES):
        return Node(start, size, classes, weight, heaviest, lightest, True, 0, 0)
    exact = int(min(_EXACT_CELLS_PER_ROW * size, MOST_CELLS) / classes)
    affordable = min(_COARSE_CELLS_PER_ROW * size, MOST_CELLS) / classes
    coarse = int(min(_BUCKETS_PER_ROOT_OF_ROWS * math.sqrt(size), affordable))
    coarse *= coarse >= _FEWEST_BUCKETS
    return Node(start, size, classes, weight, heaviest, lightest, False, exact, coarse)
