"""Grow many trees and take their votes, a batch at a time, so that memory stays bounded."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.parameters import RandomState, check_count, generator, is_share
from ensemble_lab.models.threads import in_threads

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


class Trees(NamedTuple):
    """The arrays of ``trees.nodes.Nodes``, and each tree's first node and seed."""

    features: NDArray[np.int32]
    thresholds: Floats
    children: NDArray[np.int32]
    roots: NDArray[np.int64]
    seeds: NDArray[np.uint64]


def grow_trees(
    X: Floats,
    y: NDArray[np.integer],
    keep: Callable[[Trees], Kept],
    *,
    trees: int,
    max_features: str | float,
    seed: RandomState,
    guided: bool = False,
    threads: int = 1,
    progress: Callable[[str], None] = lambda _: None,
) -> list[Kept]:
    """What ``keep`` makes of each batch of trees. ``X`` is finite, and ``y`` has class indices.

    A ``guided`` tree depends on those before it, so then one thread does the work.
    """
    from ensemble_lab.models.trees import kernel

    drawn = features_per_node(max_features, X.shape[1])
    seeds = generator(seed).integers(2**64, size=trees, dtype=np.uint64)
    grower, threads = kernel.Grower(X, y, drawn, guided), 1 if guided else threads
    rounds = math.ceil(trees * len(X) / _BATCH_CELLS / threads)
    batches = np.array_split(seeds, min(trees, rounds * threads))
    grown = 0

    def grow(batch: NDArray[np.uint64]) -> Kept:
        nodes, roots = grower.grow(batch)
        return keep(Trees(*nodes, roots, batch))

    def report(batch: NDArray[np.uint64]) -> None:
        nonlocal grown
        grown += len(batch)
        progress(f"{grown} of {trees} trees")

    cancel = grower.cancel if X.size > _BRIEF_CELLS else None
    return in_threads(grow, batches, threads, done=report, cancel=cancel)


def join(batches: Sequence[Trees]) -> Trees:
    starts = np.cumsum([0, *(len(batch.features) for batch in batches[:-1])])
    moved = (b._replace(roots=b.roots + start) for b, start in zip(batches, starts, strict=True))
    return Trees(*map(np.concatenate, zip(*moved, strict=True)))


def take(trees: Trees, chosen: NDArray[np.integer]) -> Trees:
    ends = np.append(trees.roots[1:], len(trees.features))
    nodes = np.concatenate([np.arange(trees.roots[tree], ends[tree]) for tree in chosen])
    sizes = (ends - trees.roots)[chosen]
    seeds = trees.seeds[chosen] if len(trees.seeds) else trees.seeds
    features, thresholds, children = (array[nodes] for array in trees[:3])
    return Trees(features, thresholds, children, sizes.cumsum() - sizes, seeds)


def features_per_node(max_features: str | float, features: int) -> int:
    """The number that ``max_features`` stands for."""
    if max_features == "breiman":
        return features.bit_length()
    if max_features == "sqrt":
        return round(math.sqrt(features))
    if is_share(max_features):
        return max(1, int(float(max_features) * features))
    if isinstance(max_features, str) or check_count("max_features", max_features) > features:
        raise InputError(
            f'max_features must be "breiman", "sqrt", a share or a number up to the {features} '
            f"features, not {max_features!r}."
        )
    return int(max_features)


def row_blocks(X: Floats) -> Iterator[Floats]:
    """Features × rows, for one stretch of the rows after another."""
    for start in range(0, len(X), _BLOCK_ROWS):
        yield np.ascontiguousarray(X[start : start + _BLOCK_ROWS].T)


def cast_votes(trees: Trees, blocks: Iterable[Floats], classes: int) -> Votes:
    """Trees × rows: each tree's vote on the ``row_blocks``."""
    from ensemble_lab.models.trees import kernel

    narrowest = np.min_scalar_type(classes - 1)

    def on_block(block: Floats) -> Votes:
        batches = _batches(trees.roots, block.shape[1])
        return np.vstack([kernel.vote(trees[:3], b, block).astype(narrowest) for b in batches])

    return np.hstack([on_block(block) for block in blocks])


def cast_and_count(trees: Trees, block: Floats, classes: int) -> NDArray[np.int32]:
    """Rows × classes for one of the ``row_blocks``, without holding all the votes."""
    from ensemble_lab.models.trees import kernel

    rows = block.shape[1]
    batches = (kernel.vote(trees[:3], roots, block) for roots in _batches(trees.roots, rows))
    return _tally(batches, rows, classes)


def count_votes(votes: Votes, classes: int) -> NDArray[np.int32]:
    """Rows × classes, from trees × rows."""
    rows = votes.shape[1]
    return _tally(_batches(votes, rows), rows, classes)


def hits(votes: NDArray[np.integer], y: NDArray[np.integer]) -> Marks:
    """1 for each right vote, and −1 for each wrong one."""
    return np.where(votes == y, np.int8(1), np.int8(-1))


def bag_clearer(rows: int, guided: bool) -> Callable[[Trees, Marks], Marks]:
    """A function that turns the ``hits`` of trees on their training rows into their ``Marks``.

    If they were ``guided``, it must get all the trees, in order.
    """
    from ensemble_lab.models.trees import kernel

    sampler = kernel.new_sampler(rows, guided)

    def clear(trees: Trees, marks: Marks) -> Marks:
        kernel.clear_samples(sampler, trees.seeds, marks, np.empty(rows, np.int32))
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


def _tally(batches: Iterable[NDArray[np.integer]], rows: int, classes: int) -> NDArray[np.int32]:
    from ensemble_lab.models.trees import kernel

    counts = np.zeros((rows, classes), np.int32)
    for votes in batches:
        kernel.tally(np.ascontiguousarray(votes, np.int32), counts)
    return counts


def _batches(of_trees: NDArray[np.generic], rows: int) -> Iterator[NDArray]:
    step = math.ceil(_BATCH_CELLS / rows)
    return (of_trees[start : start + step] for start in range(0, len(of_trees), step))
