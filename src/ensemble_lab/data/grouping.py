"""Deal whole groups of rows into parts, each with about its share of every class."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.numbering import numbered, numbered_rows

Indices = NDArray[np.integer]

_ATTEMPTS = 20
# Of groups that hold the same rows of each class, this many are enough to even the parts out.
_DEALT_SINGLY = 200


def deal_groups(
    y: Indices, groups: Indices, shares: Sequence[float], seed: int, tested: Sequence[int] = ()
) -> Indices:
    """Each row's part. No part is empty, and each of two parts gets two groups if there are four.

    A class that lies wholly in one of the ``tested`` parts could not be learnt from the others.
    The deal avoids that for classes in several groups, and is drawn again if it cannot.
    """
    rng = np.random.default_rng(seed)
    groups, y = numbered(groups), numbered(y)
    counts = np.zeros((groups.max() + 1, y.max() + 1), np.float32)
    np.add.at(counts, (groups, y), 1)
    spread = counts[:, np.count_nonzero(counts, axis=0) > 1] > 0
    deals = {}
    for _ in range(_ATTEMPTS):
        parts = _deal(counts, np.array(shares), np.isin(range(len(shares)), tested), rng)
        unlearnt = _unlearnt(spread, parts, tested)
        deals[unlearnt] = parts
        if not unlearnt:
            break
    return deals[min(deals)][groups]


def deal_stretches(
    y: Indices, stretches: Indices, shares: Sequence[float], seed: int, tested: Sequence[int]
) -> Indices:
    """As ``deal_groups``, but each part is a run of stretches of time that follow one another.

    A single training part may start anywhere, and folds are cut a little earlier or later in each
    draw. Where no such cut lets every class be learnt, the stretches are dealt as groups.
    """
    rng = np.random.default_rng(seed)
    _, stretches, sizes = np.unique(stretches, return_inverse=True, return_counts=True)
    middles, cuts = (sizes.cumsum() - sizes / 2) / len(y), np.cumsum(shares)[:-1]
    has = np.zeros((len(sizes), y.max() + 1), bool)
    has[stretches, y] = True
    spread = has[:, has.sum(axis=0) > 1]
    for _ in range(_ATTEMPTS):
        if len(tested) < len(shares):
            parts = cuts.searchsorted((middles + rng.random()) % 1)
        else:
            parts = (cuts + rng.uniform(-1, 1, len(cuts)) * min(shares) / 3).searchsorted(middles)
        filled = (
            np.bincount(parts, minlength=len(shares)) >= _fewest(len(shares), len(sizes))
        ).all()
        if filled and not _unlearnt(spread, parts, tested):
            return parts[stretches]
    return deal_groups(y, stretches, shares, seed, tested)


def _unlearnt(has_class: NDArray[np.bool_], parts: Indices, tested: Sequence[int]) -> int:
    return sum(int((~has_class[parts != part].any(axis=0)).sum()) for part in tested)


def _fewest(parts: int, groups: int) -> int:
    return 2 if parts == 2 and groups >= 4 else 1


def _deal_surplus(
    counts: NDArray[np.float32], shares: NDArray[np.float64], order: Indices
) -> Indices:
    """Many groups that are alike, as single rows are, go to the parts in bulk. The rest get −1."""
    kinds = numbered_rows(counts)
    order = order[np.argsort(kinds[order], kind="stable")]
    kinds, parts = kinds[order], np.full(len(counts), -1)
    place = np.arange(len(kinds)) - kinds.searchsorted(kinds) - _DEALT_SINGLY
    bulk = place >= 0
    along = (place[bulk] + 0.5) / (np.bincount(kinds)[kinds[bulk]] - _DEALT_SINGLY)
    parts[order[bulk]] = np.cumsum(shares)[:-1].searchsorted(along)
    return parts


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
    parts, totals = _deal_surplus(counts, shares, order), counts.sum(axis=0, dtype=float)
    held = np.array([counts[parts == part].sum(axis=0) for part in range(len(shares))]) / totals
    order = order[parts[order] < 0]
    owed = np.full(len(shares), _fewest(len(shares), len(counts)))
    left = np.count_nonzero(counts[order], axis=0)
    for dealt, group in enumerate(order):
        portion = counts[group] / totals
        # The noise settles ties.
        added = (2 * held + portion) @ portion / shares * (1 + 1e-9 * rng.random(len(shares)))
        left -= portion > 0
        if (ending := held[:, (portion > 0) & (left == 0)] > 0).size:
            holds_all = (ending & (ending.sum(axis=0) == 1)).any(axis=1)
            added[tested & holds_all] += added.max()
        if owed.sum() == len(order) - dealt:
            added[owed == 0] = np.inf
        part = parts[group] = added.argmin()
        held[part] += portion
        owed[part] = max(0, owed[part] - 1)
    return parts
