"""The votes of an ensemble's members, which are all that the study needs of it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.scaling import Parts
from ensemble_lab.models.tree_batch import (
    Marks,
    Trees,
    Votes,
    bag_clearer,
    cast_votes,
    grow_trees,
    hits,
    row_blocks,
)


class Members(NamedTuple):
    votes: Votes
    """Members × test rows."""
    out_of_bag: NDArray[np.uint8] | None
    """Their ``packed`` marks; None if no member is known to have left a training row out."""


def forest_members(
    parts: Parts,
    *,
    trees: int,
    max_features: int | str,
    guided: bool,
    seed: int,
    threads: int = 1,
    progress: Callable[[str], None] = lambda _: None,
) -> Members:
    """Of Forest-RI or the guided forest. No tree is kept once it has voted."""
    X, y, classes = parts.X_train, parts.y_train, int(parts.y_train.max()) + 1
    tested, trained = list(row_blocks(parts.X_test)), list(row_blocks(X))
    clear_bags = bag_clearer(len(y), guided)

    def keep(batch: Trees) -> tuple[Votes, NDArray[np.uint8]]:
        marks = clear_bags(batch, hits(cast_votes(batch, trained, classes), y))
        return cast_votes(batch, tested, classes), packed(marks)

    batches = grow_trees(
        X,
        y,
        keep,
        trees=trees,
        max_features=max_features,
        seed=seed,
        guided=guided,
        threads=threads,
        progress=progress,
    )
    votes, out_of_bag = map(np.concatenate, zip(*batches, strict=True))
    return Members(votes, out_of_bag)


def packed(marks: Marks) -> NDArray[np.uint8]:
    """Members × (right, wrong) × rows, eight to a byte."""
    return np.packbits(np.stack([marks > 0, marks < 0], axis=1), axis=2)


def unpacked(bits: NDArray[np.uint8]) -> Marks:
    """With up to seven more rows, all 0."""
    right, wrong = (np.unpackbits(bits[:, side], axis=1).view(np.int8) for side in (0, 1))
    return np.subtract(right, wrong, out=right)
