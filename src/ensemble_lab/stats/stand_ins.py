"""Which columns can stand in for each other, so that a model may lose little without either."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from ensemble_lab.stats.tallies import Floats

# As a rank correlation of 0.8 explains.
_ENOUGH = 0.64
_MOST_ROWS = 2_000


def stand_ins(X: Floats, columns: Sequence[slice]) -> Iterator[tuple[int, int, float]]:
    """The places of two columns, and the larger share that one explains of the other's variance.

    Numbers count by their ranks, and categories by their indicators.
    """
    X = X[:: -(-len(X) // _MOST_ROWS)]
    blocks = [_filled(X[:, column]) for column in columns]
    centred = [block - block.mean(axis=0) for block in blocks]
    # Different categories share no row, so that these are orthonormal.
    bases = [
        _of_length_one(block if block.shape[1] > 1 else own)
        for block, own in zip(blocks, centred, strict=True)
    ]

    def explained(one: int, other: int) -> float:
        """R², less what so many categories would explain by chance."""
        total, freedom = np.square(centred[other]).sum(), max(1, bases[one].shape[1] - 1)
        if not total or freedom >= len(X) - 1:
            return 0
        left = 1 - np.square(bases[one].T @ centred[other]).sum() / total
        return float(1 - left * (len(X) - 1) / (len(X) - 1 - freedom))

    for one, other in combinations(range(len(columns)), 2):
        if (share := max(explained(one, other), explained(other, one))) >= _ENOUGH:
            yield one, other, min(share, 1)


def _filled(block: Floats) -> Floats:
    """A gap has the middle rank, or no category."""
    if block.shape[1] > 1:
        return np.nan_to_num(block)
    known = np.sort(block[~np.isnan(block)])
    ranks = known.searchsorted(block) + known.searchsorted(block, "right")
    return np.where(np.isnan(block), len(known), ranks).astype(float)


def _of_length_one(block: Floats) -> Floats:
    lengths = np.linalg.norm(block, axis=0)
    return block[:, lengths > 0] / lengths[lengths > 0]
