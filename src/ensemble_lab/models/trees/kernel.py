"""The compiled entry points for trees. Importing this module compiles or loads them.

``table`` ranks the features, ``sampling`` draws a tree's rows, ``growing`` builds it node by node,
``splitting`` finds each threshold, ``guiding`` weighs the rows for the next tree, and ``voting``
uses the trees. Scores are integers, so the trees do not depend on the processor's vectors.
"""

from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from ensemble_lab.models.kernel_cache import cached_kernel
from ensemble_lab.models.native import OPTIONS
from ensemble_lab.models.trees.growing import grow_tree
from ensemble_lab.models.trees.guiding import TOP_WEIGHT, Guide, judge_tree, new_guide, reweigh
from ensemble_lab.models.trees.machine import addresses
from ensemble_lab.models.trees.nodes import Nodes
from ensemble_lab.models.trees.sampling import Chances, draw_sample, even_chances
from ensemble_lab.models.trees.table import RankedRows, rank_table
from ensemble_lab.models.trees.voting import vote_tree
from ensemble_lab.models.trees.workspace import Workspace, allocate


class Sampler(NamedTuple):
    """The state of one forest's draws. Unless ``top`` is 0, each tree changes it for the next."""

    chances: Chances
    guide: Guide
    top: float


def new_sampler(rows: int, guided: bool) -> Sampler:
    return Sampler(even_chances(rows), new_guide(rows * guided), TOP_WEIGHT * guided)


class Grower:
    """Grows trees on one table. Threads may share it, unless it is guided."""

    def __init__(
        self, X: NDArray[np.float64], y: NDArray[np.integer], drawn: int, guided: bool = False
    ) -> None:
        self._X, self._drawn, self._classes = X, drawn, int(y.max()) + 1
        self._sampler, self._table = new_sampler(len(X), guided), rank_table(X, y)
        self._cancelled = np.zeros(1, np.int32)

    def grow(self, seeds: NDArray[np.uint64]) -> tuple[Nodes, NDArray[np.int64]]:
        """A tree for each seed: their nodes, and the place of each one's root."""
        rows, features = self._X.shape
        most = 2 * rows * len(seeds)
        nodes = Nodes(np.empty(most, np.int32), np.empty(most), np.empty(most, np.int32))
        roots, work = np.zeros(len(seeds) + 1, np.int64), allocate(rows, features, self._classes)
        data = self._X, self._table, self._sampler
        _grow(*data, work, self._drawn, seeds, self._cancelled, nodes, roots)
        if self._cancelled[0]:
            raise CancelledError
        return Nodes(*(array[: roots[-1]].copy() for array in nodes)), roots[:-1]

    def cancel(self) -> None:
        """Make every thread give up at its next node."""
        self._cancelled[0] = 1


def vote(nodes: Any, roots: NDArray[np.int64], columns: NDArray[np.float64]) -> NDArray[np.int32]:
    """Trees × rows of class indices, from features × rows."""
    rows = columns.shape[1]
    votes = np.empty((len(roots), rows), np.int32)
    _vote(*nodes, roots, columns, tuple(np.empty((3, 3 * rows + 3), np.int32)), votes)
    return votes


def _read(kind: Any, dimensions: int = 1, layout: Any = "C") -> Any:
    """An array that may be read-only, as those of a memory-mapped forest are."""
    return types.Array(kind, dimensions, layout, readonly=True)


_SAMPLER = numba.typeof(new_sampler(1, guided=True))
_NODES = types.NamedTuple([types.int32[::1], types.float64[::1], types.int32[::1]], Nodes)


@cached_kernel(
    types.void(
        _read(types.float64, 2, "A"),
        numba.typeof(rank_table(np.zeros((1, 1)), np.zeros(1, int))),
        _SAMPLER,
        numba.typeof(allocate(1, 1, 1)),
        types.int64,
        _read(types.uint64),
        types.int32[::1],
        _NODES,
        types.int64[::1],
    ),
    **OPTIONS,
)
def _grow(
    X: NDArray[np.float64],
    table: RankedRows,
    sampler: Sampler,
    workspace: Workspace,
    drawn: int,
    seeds: NDArray[np.uint64],
    cancelled: NDArray[np.int32],
    nodes: Nodes,
    roots: NDArray[np.int64],
) -> None:
    rows, work, written = addresses(table), addresses(workspace), addresses(nodes)
    chances, guide = addresses(sampler.chances), addresses(sampler.guide)
    for tree, seed in enumerate(seeds):
        state = draw_sample(chances, len(X), seed, work.draws)
        count = grow_tree(X, rows, work, drawn, state, cancelled, written, roots[tree])
        if not count:
            return
        roots[tree + 1] = roots[tree] + count
        if sampler.top:
            judge_tree(X, rows, written, roots[tree], work, guide)
            reweigh(guide, sampler.top, chances, len(X))


@cached_kernel(
    types.void(_SAMPLER, _read(types.uint64), types.int8[:, ::1], types.int32[::1]), **OPTIONS
)
def clear_samples(
    sampler: Sampler, seeds: NDArray[np.uint64], marks: NDArray[np.int8], draws: NDArray[np.int32]
) -> None:
    """Draw the trees' samples again, and put 0 for their rows in ``marks``, trees × rows of ±1."""
    chances, guide = addresses(sampler.chances), addresses(sampler.guide)
    for tree, seed in enumerate(seeds):
        draw_sample(chances, len(draws), seed, draws)
        for row in range(len(draws)):
            marks[tree, row] *= draws[row] == 0
        if sampler.top:
            for row in range(len(draws)):
                guide.out_of_bag[row] += marks[tree, row] != 0
                guide.right[row] += marks[tree, row] > 0
            reweigh(guide, sampler.top, chances, len(draws))


@cached_kernel(
    types.void(
        *(_read(array.dtype) for array in _NODES),
        _read(types.int64),
        _read(types.float64, 2),
        types.UniTuple(types.int32[::1], 3),
        types.int32[:, ::1],
    ),
    **OPTIONS,
)
def _vote(
    features: NDArray[np.int32],
    thresholds: NDArray[np.float64],
    children: NDArray[np.int32],
    roots: NDArray[np.int64],
    columns: NDArray[np.float64],
    scratch: tuple[NDArray[np.int32], ...],
    votes: NDArray[np.int32],
) -> None:
    nodes = Nodes(*addresses((features, thresholds, children)))
    for tree, root in enumerate(roots):
        values, cast = addresses((columns, votes[tree]))
        vote_tree(nodes, root, values, columns.shape[1], addresses(scratch), cast)


@cached_kernel(types.void(_read(types.int32, 2), types.int32[:, ::1]), **OPTIONS)
def tally(votes: NDArray[np.int32], counts: NDArray[np.int32]) -> None:
    """Add trees × rows of votes to rows × classes of counts."""
    for tree in votes:
        for row, label in enumerate(tree):
            counts[row, np.uint32(label)] += 1
