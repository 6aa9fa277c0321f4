"""The ways to split rows into training and test parts.

A scheme is a function of the classes, a seed and its options. It gives one repeat: a mask of the
training rows for each of its splits, which between them test no row twice.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.keys import Code


class Scheme(NamedTuple):
    """``splits`` to a repeat, each training on a ``share`` of the rows, tell what it will cost."""

    function: Code
    options: dict[str, Any]
    share: float
    splits: int = 1


def scheme_of(study: Mapping[str, Any]) -> Scheme:
    """The scheme that a study's settings ask for."""
    fraction = study["train_fraction"]
    return Scheme(Code(f"{__name__}:holdout"), {"train_fraction": fraction}, share=fraction)


def holdout(y: NDArray[np.integer], seed: int, train_fraction: float) -> list[NDArray[np.bool_]]:
    return [stratified_split(y, train_fraction, seed)]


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
