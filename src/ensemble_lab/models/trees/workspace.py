"""The arrays that one thread writes while it grows a tree, and the node that it is splitting."""

import math
from typing import NamedTuple

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.machine import LANES, SHORT_TABLE, keep_loop_plain
from ensemble_lab.models.trees.table import Numbers, RankedRows

# A key has a rank above these bits and a row within them, so that keys sort by rank.
ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1
# Above any key and any score.
NEVER = 1 << 62
NO_CUT = -1
# A light node counts each class in a byte. With more classes, its scores could pass 31 bits.
CLASSES_PER_WORD = 4
_MOST_LIGHT_CLASSES = 32
# A digit of the radix sort.
DIGIT_BITS = 8
# A histogram with more cells would fall out of the processor's cache.
MOST_CELLS = 1 << 15

# What follows was tuned on the benchmark. It decides the speed, never how good a split is.
_EXACT_CELLS_PER_ROW = 2.0
_COARSE_CELLS_PER_ROW = 1.0
_BUCKETS_PER_ROOT_OF_ROWS = 2.0
_FEWEST_BUCKETS = 8


class Workspace(NamedTuple):
    """Rows are counted as in the ``RankedRows``."""

    # Of the tree.
    draws: Numbers
    """How often the sample has each row of the user's table."""
    counts: Numbers
    """The same, for each row."""
    rows: Numbers
    """The sample's distinct rows. Each node has a stretch of them."""
    features: Numbers
    pending: Numbers
    """A stack of the nodes yet to be split: start and stop in ``rows``, and number."""
    neighbours: Numbers
    """For each node, the rows on either side of its threshold."""
    # Of the node. Its rows and its classes are numbered from 0.
    weights: Numbers
    classes: Numbers
    totals: Numbers
    class_ends: Numbers
    packed_weights: Numbers
    """Each weight in its class's byte of a word."""
    # Of the feature that is being tried.
    ranks: Numbers
    keys: Numbers
    spare_keys: Numbers
    spare: Numbers
    digits: Numbers
    left: Numbers
    """Each class's weight on the left of a threshold."""
    # Of the borders between a histogram's buckets. Bucket b lies between borders b and b + 1.
    histogram: Numbers
    """Borders × classes: the weight on the left."""
    on_left: Numbers
    left_entropy: Numbers
    right_entropy: Numbers
    promising: Numbers


class Node(NamedTuple):
    """Its stretch of ``Workspace.rows``, and what decides the way to its best cut."""

    start: int
    size: int
    classes: int
    weight: int
    light: bool
    exact_buckets: int
    coarse_buckets: int


def allocate(rows: int, features: int, classes: int) -> Workspace:
    cells = min(MOST_CELLS, math.ceil(_EXACT_CELLS_PER_ROW * rows)) + 2 * classes
    sizes = dict.fromkeys(Workspace._fields, rows)
    sizes |= {"features": features, "pending": 3 * rows, "neighbours": 2 * rows}
    sizes |= {"totals": classes, "class_ends": classes, "left": classes, "digits": 1 << DIGIT_BITS}
    borders = "histogram", "on_left", "left_entropy", "right_entropy", "promising"
    sizes |= dict.fromkeys(borders, cells)
    wide = "neighbours", "keys", "spare_keys", "left_entropy", "right_entropy"
    return Workspace(
        *(np.empty(n + LANES, np.int64 if name in wide else np.int32) for name, n in sizes.items())
    )


@inlined
def open_node(table: RankedRows, work: Workspace, start: int, size: int) -> Node:
    """Number the classes of a stretch of rows, and total their weights."""
    last_class, weight, last_label = 0, 0, table.labels[work.rows[start]]
    for i in range(size):
        row = work.rows[start + i]
        label, count = table.labels[row], work.counts[row]
        last_class += label != last_label
        last_label = label
        weight += count
        work.classes[i], work.weights[i], work.totals[last_class] = last_class, count, weight
        work.class_ends[last_class] = i + 1
        work.packed_weights[i] = (count & 127) << 8 * (last_class & CLASSES_PER_WORD - 1)
        keep_loop_plain()
    for c in range(last_class, 0, -1):
        work.totals[c] -= work.totals[c - 1]
        keep_loop_plain()
    classes = last_class + 1
    exact = int(min(_EXACT_CELLS_PER_ROW * size, MOST_CELLS) / classes)
    affordable = min(_COARSE_CELLS_PER_ROW * size, MOST_CELLS) / classes
    coarse = int(min(_BUCKETS_PER_ROOT_OF_ROWS * math.sqrt(size), affordable))
    light = (weight < SHORT_TABLE) & (classes <= _MOST_LIGHT_CLASSES)
    return Node(start, size, classes, weight, light, exact, coarse * (coarse >= _FEWEST_BUCKETS))
