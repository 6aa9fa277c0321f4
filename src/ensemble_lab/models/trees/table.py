"""The training rows as trees see them. This is worked out once for a whole forest."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.threads import in_threads
from ensemble_lab.models.trees.machine import LANES
from ensemble_lab.models.trees.nodes import Numbers

# A light node weighs less than this.
SHORT_TABLE = 128
# Equal to no rank.
NO_GAP = -2
# Cells ranked at a time, which bounds the memory that sorting takes.
_RANKED_CELLS = 1 << 17
# The ranks that fit in a core's own cache. Of a larger table, a copy is kept row by row.
_CACHED_CELLS = 1 << 18
# Nodes up to this size read that copy even where they do not fit.
_FEWEST_BY_ROW = 1024
# A sparse table stays so if it has more cells than this for each one that it stores.
_SPARSE_FROM = 16


class RankedRows(NamedTuple):
    """The rows in order of class, so that those of any node are too."""

    rows: int
    features: int
    order: Numbers
    """Each row's place in the user's table."""
    labels: Numbers
    starts: Numbers
    """Where each feature's cells start."""
    ranks: Numbers
    """How many distinct values of the feature are less than the cell's. A gap is the greatest."""
    to_scale: bool
    """Whether they are instead those of ``scales``."""
    values: Numbers
    """The user's own table, or the cells of a sparse one."""
    steps: tuple[int, int]
    """From one row of the user's table to the next, and from one feature to the next."""
    owners: Numbers
    """In a sparse table, the row of each cell. A feature's last cell stands for all other rows."""
    gaps: Numbers
    """The rank of each feature's gaps, or ``NO_GAP``."""
    sparse: bool
    few: int
    """A node with up to so many rows reads the copy that follows ``ranks``, rows × features."""


class Logarithms(NamedTuple):
    """n log n in fixed point, so that a sum of these is the same in any order."""

    tabled: bool
    long: Numbers
    short: Numbers
    """The first few, up and then down. They wrap around at 32 bits, but scores come out right."""


def logarithms(most: int) -> Logarithms:
    """For weights up to ``most``. With 0, they are worked out as they are needed."""
    n = np.arange(max(most + 1.0, SHORT_TABLE))
    n_log_n = n * np.log(np.maximum(n, 1))
    unit = min(2.0**30, 2.0**60 / (n_log_n[-1] + 1))
    short = np.rint(n_log_n[:SHORT_TABLE] * 2**22).astype(np.int64).astype(np.int32)
    fixed = np.rint(n_log_n * unit).astype(np.int64)
    return Logarithms(most > 0, fixed, np.concatenate([short, short[::-1], short]))


# Fills in the table from a feature on, given those features' cells and the order within each.
Rank = Callable[[RankedRows, int, NDArray[np.float64], NDArray[np.int64]], None]


def rank_table(
    X: Any, y: NDArray[np.integer], rank: Rank, to_scale: bool = False, threads: int = 1
) -> RankedRows:
    """From rows × features, dense or sparse, and a class index for each row."""
    order = np.argsort(y, kind="stable")
    if hasattr(X, "toarray"):
        if math.prod(X.shape) > _SPARSE_FROM * X.nnz:
            return _rank_sparse(X.tocsr()[order].tocsc(), y, order, rank, to_scale)
        X = X.toarray()
    rows, features = X.shape
    few = max(_CACHED_CELLS // features, _FEWEST_BY_ROW) if _CACHED_CELLS < X.size < 2**31 else 0
    table = _blank(X, y, order, np.arange(features + 1) * rows, to_scale, few)
    # Eight floats share a line of the cache.
    step = max(8, _RANKED_CELLS // rows)
    by_feature, by_row = table.ranks[: X.size].reshape(features, rows), table.ranks[X.size :]

    def rank_from(first: int) -> None:
        part = slice(first, first + step)
        cells = _without_nan(np.ascontiguousarray(X[order, part].T))
        rank(table, first, cells.ravel(), cells.argsort(axis=1).ravel())
        if few:
            by_row.reshape(X.shape)[:, part] = by_feature[part].T

    in_threads(rank_from, range(0, features, step), threads if features > step else 1)
    return table


def _rank_sparse(
    X: Any, y: NDArray[np.integer], order: NDArray[np.intp], rank: Rank, to_scale: bool
) -> RankedRows:
    X.sum_duplicates()
    rows, features = X.shape
    ends, stored = X.indptr[1:], np.diff(X.indptr)
    # A feature without a zero gets no rank for one, so that the trees are those of a dense table.
    rest = np.zeros(features)
    rest[stored == rows] = X.data[ends[stored == rows] - 1]
    values = np.insert(X.data, ends, rest)
    table = _blank(values, y, order, X.indptr + np.arange(features + 1), to_scale)._replace(
        owners=np.insert(X.indices, ends, rows).astype(np.int32), sparse=True
    )
    cells, starts = _without_nan(values.copy()), table.starts[:-1].repeat(stored + 1)
    rank(table, 0, cells, np.lexsort((cells, starts)) - starts)
    return table


def _without_nan(cells: NDArray[np.float64]) -> NDArray[np.float64]:
    """Infinity equals itself, and sorts faster."""
    return np.fmin(cells, np.inf, out=cells)


def _blank(
    values: Any, y: Any, order: Any, starts: Any, to_scale: bool, few: int = 0
) -> RankedRows:
    features, cells, flat = len(starts) - 1, starts[-1], values.ravel("A").view()
    # The kernel has one type for it, and the user's may be read-only.
    flat.flags.writeable = False
    return RankedRows(
        rows=len(y),
        features=features,
        order=_padded(order),
        labels=_padded(y[order]),
        starts=starts.astype(np.int64),
        ranks=np.empty(2 * cells if few else cells, np.int32),
        to_scale=to_scale,
        values=flat,
        steps=(1, len(y)) if values.flags.f_contiguous else (features, 1),
        owners=np.empty(0, np.int32),
        gaps=np.empty(features, np.int32),
        sparse=False,
        few=few,
    )


def _padded(numbers: NDArray[np.integer]) -> NDArray[np.int32]:
    padded = np.zeros(len(numbers) + LANES, np.int32)
    padded[:-LANES] = numbers
    return padded
