"""Deal whole groups of rows into parts, each with about its share of every class."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer]

_ATTEMPTS = 20


def deal_groups(
    y: Indices, groups: Indices, shares: Sequence[float], seed: int, tested: Sequence[int] = ()
) -> Indices:
    """Each row's part. No part is empty, and each of two parts gets two groups if there are four.

    A class that lies wholly in one of the ``tested`` parts could not be learnt from the others.
    The deal avoids that for classes in several groups, and is drawn again if it cannot.
    """
    rng = np.random.default_rng(seed)
    _, groups = np.unique(groups, return_inverse=True)
    _, y = np.unique(y, return_inverse=True)
    counts = np.zeros((groups.max() + 1, y.max() + 1), np.float32)
    np.add.at(counts, (groups, y), 1)
    spread = counts[:, np.count_nonzero(counts, axis=0) > 1] > 0
    deals = {}
    for _ in range(_ATTEMPTS):
        parts = _deal(counts, np.array(shares), np.isin(range(len(shares)), tested), rng)
        unlearnt = sum(int((~spread[parts != part].any(axis=0)).sum()) for part in tested)
        deals[unlearnt] = parts
        if not unlearnt:
            break
    return deals[min(deals)][groups]


def _deal(
    counts: NDArray[np.float32],
    shares: NDArray[np.float64],
    tested: NDArray[np.bool_],
    rng: np.random.Generator,
) -> Indices:
    """Each group goes where it adds least to Σ held² / share, over the parts and classes.

    That sum is lowest when every part holds its share of each class. Large groups tend to go
    first, while small ones can still even them out.
    """
    order = np.argsort(-counts.sum(axis=1) * rng.exponential(size=len(counts)))
    totals, held = counts.sum(axis=0, dtype=float), np.zeros((len(shares), counts.shape[1]))
    owed = np.full(len(shares), 2 if len(shares) == 2 and len(counts) >= 4 else 1)
    parts, left = np.empty(len(counts), np.int64), np.count_nonzero(counts, axis=0)
    for dealt, group in enumerate(order):
        portion = counts[group] / totals
        # The noise settles ties.
        added = (2 * held + portion) @ portion / shares * (1 + 1e-9 * rng.random(len(shares)))
        left -= portion > 0
        if (ending := held[:, (portion > 0) & (left == 0)] > 0).size:
            holds_all = (ending & (ending.sum(axis=0) == 1)).any(axis=1)
            added[tested & holds_all] += added.max()
        if owed.sum() == len(counts) - dealt:
            added[owed == 0] = np.inf
        part = parts[group] = added.argmin()
        held[part] += portion
        owed[part] = max(0, owed[part] - 1)
    return parts
