"""Grow many trees and take their votes, a batch at a time, so that memory stays bounded."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.parameters import RandomState, check_count, generator, is_share
from ensemble_lab.models.threads import in_threads
from ensemble_lab.models.trees.nodes import Trees
from ensemble_lab.models.trees.rules import MOST_ROWS, Rules, Sampling

Kept = TypeVar("Kept")
Floats = NDArray[np.float64]
Votes = NDArray[np.unsignedinteger]
# Trees × training rows: 0 in the tree's sample, and out of it 1 if the tree is right, else −1.
Marks = NDArray[np.int8]

# Trees × rows in one call of a kernel.
_BATCH_CELLS = 1 << 17
# On a table of up to this size, any batch is over in moments and need not be cancelled.
_BRIEF_CELLS = 1 << 14
# Rows that go down a tree together.
_BLOCK_ROWS = 1 << 15
# The cells of a block at most, which matters where a wide, sparse table is made dense.
_BLOCK_CELLS = 1 << 24
# Batches for each of several threads at least, so that all end at about the same time.
_FEWEST_ROUNDS = 16
_BREIMANS_RULES, BOOTSTRAP = Rules(), Sampling()


def grow_trees(
    X: Any,
    y: NDArray[np.integer],
    keep: Callable[[Trees], Kept],
    *,
    trees: int,
    max_features: str | float | None,
    seed: RandomState,
    guided: bool = False,
    rules: Rules = _BREIMANS_RULES,
    sampling: Sampling = BOOTSTRAP,
    threads: int = 1,
    progress: Callable[[str], None] = lambda _: None,
) -> list[Kept]:
    """What ``keep`` makes of each batch of trees. ``y`` has class indices.

    ``X`` is float64, dense or sparse, with NaN for gaps and no infinity. A ``guided`` tree depends
    on those before it, so then one thread does the work.
    """
    from ensemble_lab.models.trees import kernel

    if len(y) > MOST_ROWS:
        raise InputError(f"A forest takes at most {MOST_ROWS:,} rows, not {len(y):,}.")
    rules = rules._replace(drawn=features_per_node(max_features, X.shape[1]))
    seeds = generator(seed).integers(2**64, size=trees, dtype=np.uint64)
    sampler, threads = kernel.new_sampler(len(y), sampling, guided), 1 if guided else threads
    grower, brief = kernel.Grower(X, y, rules, sampler, threads), math.prod(X.shape) <= _BRIEF_CELLS
    rounds = math.ceil(trees * len(y) / _BATCH_CELLS / threads)
    rounds = rounds if brief or threads == 1 else max(rounds, _FEWEST_ROUNDS)
    batches = np.array_split(seeds, min(trees, rounds * threads))
    grown = 0

    def grow(batch: NDArray[np.uint64]) -> Kept:
        return keep(grower.grow(batch))

    def report(batch: NDArray[np.uint64]) -> None:
        nonlocal grown
        grown += len(batch)
        progress(f"{grown} of {trees} trees")

    return in_threads(grow, batches, threads, done=report, cancel=None if brief else grower.cancel)


def join(batches: Sequence[Trees]) -> Trees:
    moved, nodes, mixes = [], 0, 0
    for batch in batches:
        moved.append(
            batch._replace(roots=batch.roots + nodes, first_mixes=batch.first_mixes + mixes)
        )
        nodes, mixes = nodes + len(batch.features), mixes + len(batch.mixes)
    return Trees(*map(np.concatenate, zip(*moved, strict=True))) if len(moved) > 1 else moved[0]


def tree_at(trees: Trees, number: int) -> Trees:
    """One of them, in views of their arrays."""
    *per_node, mixes, roots, first_mixes, seeds = trees
    is_last = number + 1 == len(roots)
    nodes, pairs = (
        slice(a[number], None if is_last else a[number + 1]) for a in (roots, first_mixes)
    )
    own, zero = (array[nodes] for array in per_node), np.zeros(1, np.int64)
    return Trees._make([*own, mixes[pairs], zero, zero, seeds[number : number + 1]])


def features_per_node(max_features: str | float | None, features: int) -> int:
    """The number that ``max_features`` stands for."""
    named = {
        "breiman": features.bit_length(),
        "sqrt": round(math.sqrt(features)),
        "log2": max(1, features.bit_length() - 1),
        None: features,
    }
    if max_features is None or max_features in named:
        return named[max_features]
    if is_share(max_features):
        return max(1, int(float(max_features) * features))
    if isinstance(max_features, str) or check_count("max_features", max_features) > features:
        raise InputError(
            'max_features must be "breiman", "sqrt", "log2", None, a share or a number up to the'
            f" {features} features, not {max_features!r}."
        )
    return int(max_features)


def narrowed(trees: Trees, X: Any) -> tuple[Trees, Any]:
    """A sparse table's blocks are made dense, so it keeps only the features that the trees use."""
    if not hasattr(X, "toarray"):
        return trees, X
    used = np.zeros(X.shape[1], bool)
    used[splitting := np.maximum(trees.features, 0)] = True
    numbers = np.where(
        trees.features < 0, trees.features, used.cumsum(dtype=np.int32)[splitting] - 1
    )
    return trees._replace(features=numbers), X[:, np.flatnonzero(used)]


def row_stretches(X: Any, parts: int = 1) -> list[slice]:
    """The rows of each block, with a whole number of blocks for each of so many ``parts``."""
    rows, most = X.shape[0], max(1, min(_BLOCK_ROWS, _BLOCK_CELLS // X.shape[1]))
    step = math.ceil(rows / parts / math.ceil(rows / parts / most))
    return [slice(start, start + step) for start in range(0, rows, step)]


def block_of(X: Any, rows: slice) -> Floats:
    """Features × rows."""
    return X[rows].T.toarray("C") if hasattr(X, "toarray") else np.ascontiguousarray(X[rows].T)


def row_blocks(X: Any) -> Iterator[Floats]:
    return (block_of(X, rows) for rows in row_stretches(X))


def cast_votes(trees: Trees, blocks: Iterable[Floats], classes: int) -> Votes:
    """Trees × rows: each tree's vote on the ``row_blocks``."""
    return _reached(trees, blocks, np.min_scalar_type(classes - 1), vote=True)


def find_leaves(trees: Trees, blocks: Iterable[Floats]) -> NDArray[np.intp]:
    """Trees × rows: the number of each row's leaf in each tree."""
    return _reached(trees, blocks, np.intp, vote=False)


def _reached(trees: Trees, blocks: Iterable[Floats], kind: Any, vote: bool) -> NDArray[Any]:
    from ensemble_lab.models.trees import kernel

    def on_block(block: Floats) -> NDArray[Any]:
        batches = _batches(len(trees.roots), block.shape[1])
        return np.vstack([kernel.reach(trees, some, block, vote).astype(kind) for some in batches])

    return np.hstack([on_block(block) for block in blocks])


def class_sums(
    trees: Trees, block: Floats, classes: int, vote: bool, marks: Marks | None = None
) -> Floats:
    """Rows × classes for one block: the sum of the leaves' shares, or of the trees that ``vote``.

    With the block's ``marks``, only the trees for which a row is out of bag count.
    """
    from ensemble_lab.models.trees import kernel

    sums = np.zeros((block.shape[1], classes))
    for some in _batches(len(trees.roots), len(sums)):
        leaves = kernel.reach(trees, some, block, vote=False)
        if marks is not None:
            leaves = np.where(marks[some], leaves, np.int32(-1))
        kernel.sum_leaves(tuple(trees), some.start, leaves, vote, sums)
    return sums


def count_votes(votes: Votes, classes: int) -> NDArray[np.int32]:
    """Rows × classes, from trees × rows."""
    from ensemble_lab.models.trees import kernel

    counts = np.zeros((votes.shape[1], classes), np.int32)
    for some in _batches(*votes.shape):
        kernel.tally(np.ascontiguousarray(votes[some], np.int32), counts)
    return counts


def hits(votes: NDArray[np.integer], y: NDArray[np.integer]) -> Marks:
    """1 for each right vote, and −1 for each wrong one."""
    return np.where(votes == y, np.int8(1), np.int8(-1))


def bag_clearer(
    rows: int, guided: bool, sampling: Sampling = BOOTSTRAP
) -> Callable[[Trees, Marks], Marks]:
    """A function that turns the ``hits`` of trees on their training rows into their ``Marks``.

    If they were ``guided``, it must get all the trees, in order.
    """
    from ensemble_lab.models.trees import kernel

    sampler = kernel.new_sampler(rows, sampling, guided)

    def clear(trees: Trees, marks: Marks) -> Marks:
        kernel.clear_samples(sampler, trees.seeds, marks, np.empty((2, rows), np.int32))
        return marks

    return clear


def forest_votes(
    X_train: Floats,
    y_train: NDArray[np.integer],
    X_test: Floats,
    *,
    trees: int,
    max_features: str | float,
    seed: int,
    guided: bool = False,
) -> Votes:
    """``ForestRIClassifier.votes`` for class indices, without keeping a tree once it has voted."""
    if X_train.shape[1] != X_test.shape[1]:
        raise InputError(f"X_train has {X_train.shape[1]} features, but X_test {X_test.shape[1]}.")
    blocks, classes = list(row_blocks(X_test)), int(y_train.max()) + 1
    batches = grow_trees(
        X_train,
        y_train,
        lambda batch: cast_votes(batch, blocks, classes),
        trees=trees,
        max_features=max_features,
        seed=seed,
        guided=guided,
    )
    return np.concatenate(batches)


def _batches(trees: int, rows: int) -> Iterator[slice]:
    step = math.ceil(_BATCH_CELLS / rows)
    return (slice(start, start + step) for start in range(0, trees, step))
