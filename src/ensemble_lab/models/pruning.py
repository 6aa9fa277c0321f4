"""Choose some of an ensemble's members by their out-of-bag votes."""

import numpy as np
from numba import int8, int64, void
from numpy.typing import NDArray

from ensemble_lab.models.kernel_cache import cached_kernel


def choose_members(marks: NDArray[np.int8], size: int) -> NDArray[np.int64]:
    """``size`` distinct members, in the order of their choice.

    ``marks`` is members × rows: 1 or −1 as a member is right or wrong on a row outside its
    sample, else 0. With m the sum of the chosen members' marks, step k adds the one whose marks S
    give the least Σ exp(−(m + S)/√k). The first wins a tie.
    """
    marks = np.ascontiguousarray(marks, np.int8)
    margins, waiting = np.zeros(marks.shape[1], np.int64), np.arange(len(marks), dtype=np.int64)
    chosen = []
    for step in range(1, size + 1):
        levels, changes = margins - margins.min() + 1, np.empty(len(waiting), np.int64)
        # In fixed point, so that a sum is the same in any order, and a tie stays a tie.
        exact = np.exp(-np.arange(levels.max() + 2) / np.sqrt(step))
        losses = np.rint(exact * 2.0**62 / len(margins)).astype(np.int64)
        if_right, if_wrong = (losses[levels + mark] - losses[levels] for mark in (1, -1))
        _sum_changes(marks, waiting, if_right, if_wrong, changes)
        chosen.append(waiting[changes.argmin()])
        margins += marks[chosen[-1]]
        waiting = waiting[waiting != chosen[-1]]
    return np.array(chosen)


@cached_kernel(void(int8[:, ::1], int64[::1], int64[::1], int64[::1], int64[::1]))
def _sum_changes(
    marks: NDArray[np.int8],
    members: NDArray[np.int64],
    if_right: NDArray[np.int64],
    if_wrong: NDArray[np.int64],
    changes: NDArray[np.int64],
) -> None:
    for i in range(len(members)):
        own, total = marks[members[i]], 0
        for row in range(len(own)):
            # Masks in place of branches let the compiler use vectors.
            total += if_right[row] & -np.int64(own[row] > 0)
            total += if_wrong[row] & -np.int64(own[row] < 0)
        changes[i] = total
