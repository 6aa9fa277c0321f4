"""What a fitted forest makes of the training rows that its trees did not draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.tree_batch import (
    Floats,
    Marks,
    bag_clearer,
    block_of,
    cast_votes,
    class_sums,
    find_leaves,
    hits,
    narrowed,
    row_blocks,
    row_stretches,
    tree_at,
)
from ensemble_lab.models.tree_contents import class_weights
from ensemble_lab.models.trees.nodes import Trees
from ensemble_lab.models.trees.rules import Sampling

OTHER_ROWS = "X and y must be the rows that the forest was fitted on, in the same order."
# Other rows show in the first few trees.
_CHECKED_TREES = 10


def out_of_bag_shares(trees: Trees, sampling: Sampling, X: Any, classes: int, vote: bool) -> Floats:
    """Training rows × classes, of trees that are not guided. A row that all drew has zeros."""
    rows, (trees, X) = X.shape[0], narrowed(trees, X)
    marks = bag_clearer(rows, False, sampling)(trees, np.ones((len(trees.roots), rows), np.int8))
    sums = [class_sums(trees, block_of(X, s), classes, vote, marks[:, s]) for s in row_stretches(X)]
    return np.vstack(sums) / np.maximum(marks.sum(axis=0), 1)[:, None]


def checked_marks(
    trees: Trees, sampling: Sampling, guided: bool, X: Any, y: NDArray[np.intp], classes: int
) -> Marks:
    """Refuses rows on which the trees cannot have grown."""
    trees, X = narrowed(trees, X)
    if sampling.weights is None or len(sampling.weights) == len(y):
        right = hits(cast_votes(trees, row_blocks(X), classes), y)
        marks = bag_clearer(len(y), guided, sampling)(trees, right.copy())
        if not len(trees.sizes):
            own = _only_twins_are_missed(X, y, np.flatnonzero((right < marks).any(axis=0)))
        else:
            checked = enumerate(marks[:_CHECKED_TREES] == 0)
            own = all(_fills_leaves(tree_at(trees, k), X, y, bag, classes) for k, bag in checked)
        if own:
            return marks
    raise InputError(f"{OTHER_ROWS} Its trees cannot have been grown on these.")


def _fills_leaves(tree: Trees, X: Any, y: NDArray[np.intp], bag: Any, classes: int) -> bool:
    """Whether the rows in its ``bag`` give each leaf as many rows as it has, and its classes."""
    found, is_leaf = np.zeros((len(tree.sizes), classes), np.int32), tree.features < 0
    np.add.at(found, (find_leaves(tree, row_blocks(X))[0, bag], y[bag]), 1)
    same_classes = (found > 0) == (class_weights(tree, classes) > 0)
    return bool(((found.sum(axis=1) == tree.sizes) & same_classes.all(axis=1))[is_leaf].all())


def _only_twins_are_missed(X: Any, y: NDArray[np.intp], missed: NDArray[np.intp]) -> bool:
    """An older forest has no counts, but no limits either.

    So a tree is right on each row of its own sample, unless an equal row has another class.
    """
    dense = X.toarray() if hasattr(X, "toarray") else X
    twins = np.unique(dense, axis=0, return_inverse=True)[1].ravel()
    some_class = np.empty(len(y), y.dtype)
    some_class[twins] = y
    return bool(np.isin(twins[missed], twins[some_class[twins] != y]).all())
