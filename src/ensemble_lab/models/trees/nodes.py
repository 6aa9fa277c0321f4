"""Grown trees. Pickled forests hold these arrays."""

from typing import Any, NamedTuple

# An array in Python, and its address in compiled code.
Numbers = Any

LEAF, MIXED = -1, -2
# The bits of ``Nodes.sides``. The last two say that the nearest training value on that side is the
# same float32 as the threshold.
GAPS_LEFT, CLOSE_ON_LEFT, CLOSE_ON_RIGHT = 1, 2, 4


class Nodes(NamedTuple):
    """One tree."""

    features: Numbers
    """The feature that each node splits. A leaf of one class has ``LEAF``, and any other ``MIXED``
    less the place of its pairs in ``mixes``."""
    thresholds: Numbers
    """Values up to these go left."""
    children: Numbers
    """The left child, and the right one is next. In a leaf, its main class."""
    sides: Numbers
    sizes: Numbers
    """How many distinct rows of the sample reach the node."""
    weights: Numbers
    """Their weight, in whole units."""
    mixes: Numbers
    """For each mixed leaf in turn, pairs of a class and its weight, until the leaf's is reached."""


class Trees(NamedTuple):
    """The ``Nodes`` of one tree after another, where each starts, and its seed."""

    features: Numbers
    thresholds: Numbers
    children: Numbers
    sides: Numbers
    sizes: Numbers
    weights: Numbers
    mixes: Numbers
    roots: Numbers
    first_mixes: Numbers
    seeds: Numbers


TYPES = Trees("i4", "f8", "i4", "u1", "i4", "i4", "i4", "i8", "i8", "u8")
