"""Read a table in every lane, and search a sorted one."""

import math
from typing import Any

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.machine import (
    MOST_PERMUTED,
    WINDOW,
    gather,
    keep_loop_plain,
    permute,
    where,
)


@inlined
def look_up(table: Any, start: int, places: Any, last: int) -> Any:
    """As ``gather``, but quicker where no place is past ``last`` and that is small."""
    if last >= MOST_PERMUTED:
        return gather(table, start, places)
    found = permute(table, start, places)
    for first in range(WINDOW, last + 1, WINDOW):
        found = where(places < first, found, permute(table, start + first, places))
        keep_loop_plain()
    return found


@inlined
def last_at_most(ascending: Any, start: int, stop: int, limit: Any) -> int:
    """The last place before ``stop`` whose number is at most ``limit``, or else ``start``."""
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half & -int(ascending[start + half] <= limit)
        size -= half
    return start


@inlined
def n_log_n(table: Any, n: int) -> int:
    """In fixed point. Weights that are too fine for a table have None for it."""
    if table is None:
        return int(n * math.log(max(n, 1)) * 2.0**24)
    return table[n]
