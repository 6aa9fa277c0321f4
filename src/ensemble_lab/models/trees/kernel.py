"""The compiled entry points for trees. Importing this module compiles or loads them.

``table`` and ``ranks`` rank the features, ``sampling`` draws a tree's rows, ``growing`` builds it
node by node, ``choosing`` and ``splitting`` find each threshold, ``guiding`` weighs the rows for
the next tree, and ``voting`` uses the trees. Scores are integers, so the trees do not depend on the
processor's vectors.
"""

from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from ensemble_lab.models.kernel_cache import cached_kernel
from ensemble_lab.models.native import OPTIONS, inlined
from ensemble_lab.models.trees.growing import grow_tree
from ensemble_lab.models.trees.guiding import TOP_WEIGHT, Guide, judge_tree, reweigh
from ensemble_lab.models.trees.machine import addresses, onward
from ensemble_lab.models.trees.nodes import LEAF, TYPES, Nodes, Trees
from ensemble_lab.models.trees.ranks import rank_feature
from ensemble_lab.models.trees.rules import Rules, Sampling
from ensemble_lab.models.trees.sampling import (
    Chances,
    balance_classes,
    cut_by_weight,
    draw_sample,
    list_sample,
)
from ensemble_lab.models.trees.table import Logarithms, RankedRows, logarithms, rank_table
from ensemble_lab.models.trees.voting import Scratch, add_classes, find_leaves, new_scratch
from ensemble_lab.models.trees.workspace import Workspace, allocate

# n log n is looked up while a tree weighs no more than this for each row, or in all.
_TABLED_PER_ROW, _ALWAYS_TABLED = 8, 1 << 16


class Sampler(NamedTuple):
    """The state of one forest's draws. If it is guided, each tree changes it for the next."""

    draws: int
    balanced: bool
    units: NDArray[np.int32]
    chances: Chances
    guide: Guide


def new_sampler(rows: int, sampling: Sampling, guided: bool) -> Sampler:
    draws, weights = rows if sampling.draws is None else sampling.draws, sampling.weights
    even = weights is None and not guided
    given = np.ones(0 if even else rows) if weights is None else weights / weights.max()
    # The last end may round to just above the number of rows.
    chances = Chances(even, given.copy(), np.zeros(len(given) + 2, np.int32))
    guide = Guide(TOP_WEIGHT * guided, given, *np.zeros((2, rows * guided), np.int32))
    units = np.empty(0, np.int32) if draws else sampling.units(rows)
    sampler = Sampler(draws, sampling.balanced, units, chances, guide)
    if not even:
        _cut(sampler)
    return sampler


class Grower:
    """Grows trees on one table. Threads may share it, unless it is guided."""

    def __init__(
        self, X: Any, y: NDArray[np.integer], rules: Rules, sampler: Sampler, threads: int = 1
    ) -> None:
        self._table, self._rules = rank_table(X, y, rank, rules.at_random, threads), rules
        self._sampler, self._classes = sampler, int(y.max()) + 1
        weight = sampler.draws or int(sampler.units.sum())
        tabled = weight <= max(_TABLED_PER_ROW * len(y), _ALWAYS_TABLED) and not sampler.balanced
        self._logs, self._cancelled = logarithms(weight if tabled else 0), np.zeros(1, np.int32)

    def grow(self, seeds: NDArray[np.uint64]) -> Trees:
        """A tree for each seed."""
        table, room = self._table, 2 * self._table.rows * len(seeds)
        nodes = (np.empty(room, kind) for kind in TYPES[: len(Nodes._fields)])
        trees = Trees._make([*nodes, *np.zeros((2, len(seeds) + 1), np.int64), seeds])
        work = allocate(table.rows, table.features, self._classes)
        _grow(table, self._logs, self._rules, self._sampler, work, self._cancelled, trees)
        if self._cancelled[0]:
            raise CancelledError
        *per_node, mixes, roots, first_mixes, _ = trees
        grown = (array[: roots[-1]].copy() for array in per_node)
        return Trees._make(
            [*grown, mixes[: first_mixes[-1]].copy(), roots[:-1], first_mixes[:-1], seeds]
        )

    def cancel(self) -> None:
        """Make every thread give up at its next node."""
        self._cancelled[0] = 1


def reach(trees: Trees, some: slice, columns: NDArray[np.float64], vote: bool) -> NDArray[np.int32]:
    """``some`` trees × rows, from features × rows: each row's leaf, or else its ``vote``."""
    first, stop, _ = some.indices(len(trees.roots))
    found = np.empty((stop - first, columns.shape[1]), np.int32)
    _reach(tuple(trees), first, columns, new_scratch(columns.shape[1]), vote, found)
    return found


def _read(kind: Any, dimensions: int = 1) -> Any:
    """An array that may be read-only, as those of a memory-mapped forest are."""
    return types.Array(kind, dimensions, "C", readonly=True)


_TABLE = numba.typeof(rank_table(np.zeros((1, 1)), np.zeros(1, int), lambda *_: None))
_SAMPLER = numba.typeof(new_sampler(1, Sampling(), guided=False))
_GROWING = numba.typeof(Trees(*(np.empty(0, kind) for kind in TYPES)))
_GROWN = tuple(_read(array.dtype) for array in _GROWING)


@inlined
def _tree(trees: Trees, tree: int) -> Nodes:
    root = trees.roots[tree]
    return Nodes(
        onward(trees.features, root),
        onward(trees.thresholds, root),
        onward(trees.children, root),
        onward(trees.sides, root),
        onward(trees.sizes, root),
        onward(trees.weights, root),
        onward(trees.mixes, trees.first_mixes[tree]),
    )


@cached_kernel(types.void(_TABLE, types.int64, types.float64[::1], types.int64[::1]), **OPTIONS)
def rank(table: RankedRows, feature: int, cells: Any, order: Any) -> None:
    """A ``table.Rank``."""
    start = table.starts[feature]
    while table.starts[feature] - start < len(cells):
        values, places = addresses((cells, order))
        rank_feature(addresses(table), feature, values, places, table.starts[feature] - start)
        feature += 1


# Not ``Chances`` alone: numba 0.60 can take so short a tuple for another, such as ``Logarithms``.
@cached_kernel(types.void(_SAMPLER), **OPTIONS)
def _cut(sampler: Sampler) -> None:
    cut_by_weight(addresses(sampler.chances), len(sampler.chances.ends))


@cached_kernel(
    types.void(
        _TABLE,
        numba.typeof(logarithms(1)),
        numba.typeof(Rules(1)),
        _SAMPLER,
        numba.typeof(allocate(1, 1, 1)),
        types.int32[::1],
        _GROWING,
    ),
    **OPTIONS,
)
def _grow(
    ranked: RankedRows,
    tabled: Logarithms,
    rules: Rules,
    sampler: Sampler,
    workspace: Workspace,
    cancelled: NDArray[np.int32],
    trees: Trees,
) -> None:
    table, logs, work = addresses(ranked), addresses(tabled), addresses(workspace)
    chances, guide = addresses(sampler.chances), addresses(sampler.guide)
    for tree, state in enumerate(trees.seeds):
        weights = addresses(sampler).units
        if sampler.draws:
            state = draw_sample(chances, table.rows, sampler.draws, state, work.spare, work.draws)
            weights = work.draws
        size, nodes = list_sample(table, work, weights), _tree(addresses(trees), tree)
        if sampler.balanced:
            balance_classes(work, size)
        grown, mixed = grow_tree(table, logs, rules, work, size, state, cancelled, nodes)
        if not grown:
            return
        trees.roots[tree + 1] = trees.roots[tree] + grown
        trees.first_mixes[tree + 1] = trees.first_mixes[tree] + mixed
        if guide.top:
            judge_tree(table, nodes, work, guide)
            reweigh(guide, chances, table.rows)


@cached_kernel(
    types.void(_SAMPLER, _read(types.uint64), types.int8[:, ::1], types.int32[:, ::1]), **OPTIONS
)
def clear_samples(
    sampler: Sampler, seeds: NDArray[np.uint64], marks: NDArray[np.int8], room: NDArray[np.int32]
) -> None:
    """Draw the trees' samples again, and put 0 for their rows in ``marks``, trees × rows of ±1."""
    chances, guide, rows = addresses(sampler.chances), addresses(sampler.guide), marks.shape[1]
    drawn, draws = addresses((room[0], room[1]))
    for tree, seed in enumerate(seeds):
        draw_sample(chances, rows, sampler.draws, seed, drawn, draws)
        for row in range(rows):
            marks[tree, row] *= draws[row] == 0
        if guide.top:
            for row in range(rows):
                guide.out_of_bag[row] += marks[tree, row] != 0
                guide.right[row] += marks[tree, row] > 0
            reweigh(guide, chances, rows)


@cached_kernel(
    types.void(
        types.Tuple(_GROWN),
        types.int64,
        _read(types.float64, 2),
        numba.typeof(new_scratch(1)),
        types.bool_,
        types.int32[:, ::1],
    ),
    **OPTIONS,
)
def _reach(
    arrays: Any, first: int, columns: Any, scratch: Scratch, vote: bool, found: NDArray[np.int32]
) -> None:
    trees, rows = Trees(*addresses(arrays)), columns.shape[1]
    for tree in range(len(found)):
        nodes, (values, at) = _tree(trees, first + tree), addresses((columns, found[tree]))
        find_leaves(nodes, values, rows, addresses(scratch), at)
        if vote:
            for row in range(rows):
                at[row] = nodes.children[at[row]]


@cached_kernel(types.void(_read(types.int32, 2), types.int32[:, ::1]), **OPTIONS)
def tally(votes: NDArray[np.int32], counts: NDArray[np.int32]) -> None:
    """Add trees × rows of votes to rows × classes of counts."""
    for tree in votes:
        for row, label in enumerate(tree):
            counts[row, np.uint32(label)] += 1


@cached_kernel(
    types.void(
        types.Tuple(_GROWN), types.int64, types.int32[:, ::1], types.bool_, types.float64[:, ::1]
    ),
    **OPTIONS,
)
def sum_leaves(arrays: Any, first: int, leaves: Any, vote: bool, sums: Any) -> None:
    """Add the leaves' shares, or their ``vote``, to rows × classes. A leaf of −1 is passed over."""
    (totals,), classes = addresses((sums,)), sums.shape[1]
    for tree in range(len(leaves)):
        nodes = _tree(Trees(*addresses(arrays)), first + tree)
        for row, leaf in enumerate(leaves[tree]):
            if leaf < 0:
                continue
            if vote or nodes.features[leaf] == LEAF:
                totals[row * classes + nodes.children[leaf]] += 1
            else:
                add_classes(nodes, leaf, nodes.weights[leaf], totals, row * classes)


@cached_kernel(types.void(types.Tuple(_GROWN), types.float64[:, ::1]), **OPTIONS)
def weigh_nodes(arrays: Any, weights: NDArray[np.float64]) -> None:
    """Fill in nodes × classes of zeros for one tree, from its leaves up."""
    nodes, (cells,), classes = (
        _tree(Trees(*addresses(arrays)), 0),
        addresses((weights,)),
        weights.shape[1],
    )
    for number in range(len(weights) - 1, -1, -1):
        if nodes.features[number] < 0:
            add_classes(nodes, number, 1, cells, number * classes)
            continue
        left = nodes.children[number]
        for c in range(classes):
            weights[number, c] = weights[left, c] + weights[left + 1, c]
