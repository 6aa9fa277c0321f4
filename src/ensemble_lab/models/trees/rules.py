"""How a forest's trees are to be grown."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNLIMITED = 2**31 - 1
# Light nodes keep other bits above a rank's.
RANK_BITS = 27
MOST_ROWS = 2**RANK_BITS - 1
# Weights that are not whole are counted in units, of which a tree has about so many.
FINE_TOTAL = 2**30


class Rules(NamedTuple):
    """For splitting a node. Rows are counted once, however often they were drawn."""

    drawn: int = 1
    """The features to try."""
    at_random: bool = False
    """Whether each gets one threshold at random, as in extra trees, and not its best."""
    depth: int = UNLIMITED
    split: int = 2
    """The fewest rows that are split."""
    leaf: int = 1
    """The fewest rows on either side."""
    leaf_share: float = 0.0
    """The least share of the tree's weight on either side."""


class Sampling(NamedTuple):
    """For each tree's rows."""

    draws: int | None = None
    """How many are drawn with replacement, if not as many as there are. With 0, it has them all."""
    weights: NDArray[np.float64] | None = None
    """A row's chance to be drawn, or else its weight in the tree."""
    balanced: bool = False
    """Whether each class that was drawn gets the same weight."""

    def units(self, rows: int) -> NDArray[np.int32]:
        """Where nothing is drawn: each row's weight in whole units."""
        weights = np.ones(rows) if self.weights is None else self.weights
        if weights.sum() > FINE_TOTAL or (weights % 1).any():
            weights = np.maximum(np.rint(weights / weights.sum() * FINE_TOTAL), weights > 0)
        return weights.astype(np.int32)

    def total(self) -> float | None:
        """What a tree weighs in the user's units, or None if that is its number of rows."""
        return self.draws or (None if self.weights is None else self.weights.sum())
