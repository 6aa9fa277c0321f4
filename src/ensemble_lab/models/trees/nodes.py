"""Grown trees, and the stack that walks one."""

from typing import Any, NamedTuple

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.table import Numbers

LEAF = -1


class Nodes(NamedTuple):
    """Trees, one after another. Pickled forests hold these three arrays."""

    features: Numbers
    """The feature that each node splits, or ``LEAF``."""
    thresholds: Numbers
    """Values up to these go left."""
    children: Numbers
    """The left child, counted from the root; the right one is next. In a leaf, the class."""


@inlined
def push(stack: Any, height: int, start: int, stop: int, number: int) -> int:
    """Put a node with its stretch of rows on the stack, unless it has none. Return the height."""
    stack[height], stack[height + 1], stack[height + 2] = start, stop, number
    return height + 3 * (start < stop)


@inlined
def pop(stack: Any, height: int) -> tuple[int, int, int, int]:
    """The new height, and what was pushed last."""
    return height - 3, stack[height - 3], stack[height - 2], stack[height - 1]
