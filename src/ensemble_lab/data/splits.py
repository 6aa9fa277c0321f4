"""The ways to split rows into training and test parts.

A scheme is a function of the stored table, a seed and its options. It gives one repeat: a mask of
the training rows for each of its splits, which between them test no row twice.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.keys import Code
from ensemble_lab.base.store import Arrays
from ensemble_lab.data.datasets import Dataset
from ensemble_lab.data.grouping import deal_groups, deal_stretches

# Stored splits come in blocks of repeats, so that more repeats change no earlier key.
REPEATS_PER_BLOCK = 100
# Of the schemes that are slower to draw.
_SPLITS_PER_BLOCK = 25

INNER_FOLDS = 3

Masks = list[NDArray[np.bool_]]


class Scheme(NamedTuple):
    """``splits`` to a repeat, each training on a ``share`` of the rows, tell what it will cost."""

    function: Code
    options: dict[str, Any]
    words: str
    share: float
    splits: int = 1
    block: int = REPEATS_PER_BLOCK


class Way(NamedTuple):
    """A way to split, with the schema of the setting that asks for it."""

    scheme: Callable[[Any, Dataset], Scheme]
    schema: dict[str, Any]


def in_folds(most: int, dataset: Dataset) -> Scheme:
    """A set with too few groups or rows gets fewer."""
    folds = min(most, max(2, dataset.groups or dataset.rows))
    words, block = f"into {folds} stratified folds{_kept(dataset)}", _SPLITS_PER_BLOCK // folds
    if dataset.in_time:
        words = f'into {folds} folds that are stretches of "{dataset.group}"'
    return Scheme(Code.of(k_fold), {"folds": folds}, words, 1 - 1 / folds, folds, max(1, block))


def at_random(share: float, dataset: Dataset) -> Scheme:
    words = f"at random and stratified, {share:.0%} for training{_kept(dataset)}"
    if dataset.in_time:
        words = f'by stretches of "{dataset.group}", {share:.0%} for training'
    block = _SPLITS_PER_BLOCK if dataset.group else REPEATS_PER_BLOCK
    return Scheme(Code.of(holdout), {"train_fraction": share}, words, share, block=block)


def _kept(dataset: Dataset) -> str:
    return f", with the rows of each {dataset.unit} kept together" if dataset.groups else ""


# By their settings under ``comparison``. The first that has a value is taken.
WAYS = {
    "folds": Way(in_folds, {"type": ["integer", "null"], "minimum": 2, "maximum": 1000}),
    "train_fraction": Way(
        at_random, {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}
    ),
}


def way_of(study: Mapping[str, Any]) -> str:
    return next(setting for setting in WAYS if study.get(setting))


def scheme_of(study: Mapping[str, Any], dataset: Dataset) -> Scheme:
    """The scheme that a study's settings ask for. A set's test file comes before them."""
    if dataset.test_rows:
        words = "by the test file, so that repeats vary only the seeds"
        return Scheme(Code.of(fixed), {}, words, 1 - dataset.test_rows / dataset.rows)
    way = way_of(study)
    return WAYS[way].scheme(study[way], dataset)


def fixed(table: Arrays, seed: int) -> Masks:
    return [~table["test"]]


def holdout(table: Arrays, seed: int, train_fraction: float) -> Masks:
    if "groups" not in table:
        return [stratified_split(table["y"], train_fraction, seed)]
    shares = [train_fraction, 1 - train_fraction]
    return [_dealt(table, shares, seed, tested=[1]) == 0]


def k_fold(table: Arrays, seed: int, folds: int) -> Masks:
    y = table["y"]
    # StratifiedGroupKFold deals the groups in a fixed order, so its repeats would be the same.
    if "groups" in table or np.bincount(y).max() < folds:
        parts = _dealt(table, [1 / folds] * folds, seed, tested=range(folds))
    else:
        parts = _stratified_folds(y, folds, seed)
    return [parts != fold for fold in range(folds)]


def _stratified_folds(y: NDArray[np.integer], folds: int, seed: int) -> NDArray[np.integer]:
    """Each row's fold as ``StratifiedKFold`` shuffles them, without its seconds of loading."""
    rng, parts, dealt = np.random.RandomState(seed), np.empty(len(y), int), 0
    for label in dict.fromkeys(y.tolist()):
        rows = np.flatnonzero(y == label)
        parts[rows] = rng.permutation(np.sort((dealt + np.arange(len(rows))) % folds))
        dealt += len(rows)
    return parts


def inner_folds(
    table: Arrays, train: NDArray[np.bool_], seed: int, most: int = INNER_FOLDS
) -> NDArray[np.int8]:
    """Each training row's fold for inner tuning, and −1 for the test rows."""
    part: Arrays = {name: table[name][train] for name in ("y", "groups") if name in table}
    part |= {name: table[name] for name in ["in_time"] if name in table}
    units = len(np.unique(part["groups"])) if "groups" in part else len(part["y"])
    folds = np.full(len(train), -1, np.int8)
    folds[train] = np.argmin(k_fold(part, seed, min(most, units)), axis=0)
    return folds


def _dealt(
    table: Arrays, shares: list[float], seed: int, tested: Sequence[int]
) -> NDArray[np.integer]:
    deal, y = deal_stretches if "in_time" in table else deal_groups, table["y"]
    return deal(y, table.get("groups", np.arange(len(y))), shares, seed, tested)


def stratified_split(y: NDArray[np.integer], train_fraction: float, seed: int) -> NDArray[np.bool_]:
    """A mask of the training rows. Every class keeps at least one row on each side."""
    rng = np.random.default_rng(seed)
    classes, counts = np.unique(y, return_counts=True)
    train = np.zeros(len(y), dtype=bool)
    for label, share in zip(classes, _class_shares(counts, train_fraction, rng), strict=True):
        train[rng.choice(np.flatnonzero(y == label), share, replace=False)] = True
    return train


def _class_shares(
    counts: NDArray[np.integer], fraction: float, rng: np.random.Generator
) -> NDArray[np.integer]:
    """Training rows per class, by largest remainder. Their total is the same in every draw."""
    if counts.min() < 2:
        raise ValueError("Every class needs two rows: one to train on and one to test.")
    exact = counts * fraction
    shares = np.clip(np.floor(exact).astype(np.int64), 1, counts - 1)
    # Shuffled first, so that ties do not always favour the same classes.
    order = rng.permutation(np.flatnonzero((shares < exact) & (shares < counts - 1)))
    order = order[np.argsort((shares - exact)[order], kind="stable")]
    shares[order[: max(0, round(counts.sum() * fraction) - shares.sum())]] += 1
    return shares
