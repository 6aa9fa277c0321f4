"""Ranks that are drawn to scale, so that extra trees can draw a threshold without any values.

Such a rank is a float32 with its bits in order: the value's distance from the feature's median, as
a share of the greatest. Values that it cannot tell apart get the next free ranks, so they too can
be split, though with even chances for the spaces between them.
"""

import numpy as np

from ensemble_lab.models.native import inlined

_MIDDLE = 1 << 30
# The greatest distance. It leaves room above for a rank for every row, and most of it below.
_RADIUS = 2.0**60


@inlined
def scaled_rank(value: float, median: float, least: float, greatest: float) -> int:
    # Halves cannot overflow.
    radius = max(greatest / 2 - median / 2, median / 2 - least / 2, 5e-324)
    return _rank((value / 2 - median / 2) / radius * _RADIUS)


@inlined
def cut_between(low: int, high: int, share: float) -> int:
    """The cut at this share of the way. It parts the two ranks, unless they are equal."""
    least, greatest = _distance(low), _distance(high)
    return max(low, min(_rank(least + share * (greatest - least)), high - 1))


@inlined
def _rank(distance: float) -> int:
    bits = np.int64(np.float32(abs(distance)).view(np.int32) >> 1)
    return int(_MIDDLE - bits if distance < 0 else _MIDDLE + bits)


@inlined
def _distance(rank: int) -> float:
    size = np.float64(np.int32(abs(rank - _MIDDLE) << 1).view(np.float32))
    return -size if rank < _MIDDLE else size
