"""Breiman's Forest-RI (2001), as a scikit-learn classifier."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ensemble_lab.models.fitting import undone_on_failure
from ensemble_lab.models.parameters import RandomState, check_choice, check_count
from ensemble_lab.models.threads import thread_count
from ensemble_lab.models.tree_batch import (
    Trees,
    cast_and_count,
    cast_votes,
    grow_trees,
    join,
    row_blocks,
)


class Tree:
    """In pickles of format 1: scikit-learn's tree, and the class that each node votes for."""

    nodes: Any
    node_votes: NDArray[np.unsignedinteger]


class ForestRIClassifier(ClassifierMixin, BaseEstimator):
    """Unpruned trees on bootstrap samples, split by entropy and combined by majority vote.

    Unlike scikit-learn's forest it counts votes and does not average probabilities. Ties go to
    the first class. With the same seed, a smaller forest is the first trees of a larger one.

    Parameters
    ----------
    n_estimators : int, default=400
        Trees.
    max_features : {"breiman", "sqrt"} or int, default="breiman"
        Features drawn at each node: of F, ⌊log₂ F⌋ + 1, or √F to the nearest whole number.
    random_state : int, RandomState or None, default=None
        Draws the samples and the features.
    n_jobs : int, default=None
        Threads that grow trees; -1 for one per core. The result does not depend on it.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ensemble_lab import ForestRIClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> forest = ForestRIClassifier(50, random_state=0).fit(X[::2], y[::2])
    >>> forest.score(X[1::2], y[1::2]) > 0.9
    True
    >>> forest.votes(X[1::2]).shape
    (50, 75)
    """

    def __init__(
        self,
        n_estimators: int = 400,
        *,
        max_features: str | int = "breiman",
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees on ``X``, rows × features, and a label for each row."""
        self._check_parameters()
        with undone_on_failure(self):
            rows, labels = validate_data(self, X, y, dtype=np.float64)
            check_classification_targets(labels)
            classes, indices = np.unique(labels, return_inverse=True)
            batches = grow_trees(
                rows,
                indices,
                lambda batch: batch,
                trees=int(self.n_estimators),
                max_features=self.max_features,
                seed=self.random_state,
                threads=thread_count(self.n_jobs),
            )
        # Plain arrays by name, so that a pickle depends on no other class.
        self._arrays = join(batches)._asdict()
        self.classes_ = classes
        return self

    def votes(self, X: ArrayLike) -> NDArray[np.unsignedinteger]:
        """Trees × rows: each tree's vote, as an index into ``classes_``."""
        blocks = self._row_blocks(X)
        return cast_votes(Trees(**self._arrays), blocks, len(self.classes_))

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Rows × classes: each class's share of the votes."""
        return np.vstack(list(self._counts_by_block(X))) / len(self._arrays["roots"])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A label for each row."""
        winners = [counts.argmax(axis=1) for counts in self._counts_by_block(X)]
        return self.classes_[np.concatenate(winners)]

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if trees := self.__dict__.pop("_trees", None):
            self._arrays = join([_from_scikit_learn(tree) for tree in trees])._asdict()

    def _row_blocks(self, X: ArrayLike) -> Iterator[NDArray[np.float64]]:
        check_is_fitted(self, "classes_")
        return row_blocks(validate_data(self, X, dtype=np.float64, reset=False))

    def _counts_by_block(self, X: ArrayLike) -> Iterator[NDArray[np.int32]]:
        for block in self._row_blocks(X):
            yield cast_and_count(Trees(**self._arrays), block, len(self.classes_))

    def _check_parameters(self) -> None:
        check_count("n_estimators", self.n_estimators)
        if isinstance(self.max_features, str):
            check_choice("max_features", self.max_features, ("breiman", "sqrt"))
        else:
            check_count("max_features", self.max_features)


def _from_scikit_learn(tree: Tree) -> Trees:
    """The same votes on float64 values as the tree gave on them rounded to float32."""
    old = tree.nodes
    splits = np.flatnonzero(old.children_left >= 0)
    pairs = np.column_stack([old.children_left[splits], old.children_right[splits]])
    order = np.append(0, pairs)
    features, children = np.full(old.node_count, -1, np.int32), tree.node_votes.astype(np.int32)
    features[splits], children[splits] = old.feature[splits], 1 + 2 * np.arange(len(splits))
    below = old.threshold.astype(np.float32)
    below = np.where(below > old.threshold, np.nextafter(below, -np.inf), below)
    middle = below.astype(np.float64) / 2 + np.nextafter(below, np.inf).astype(np.float64) / 2
    last = np.where(middle.astype(np.float32) == below, middle, np.nextafter(middle, -np.inf))
    # Its sample cannot be drawn again, so it has no seed.
    root, no_seed = np.zeros(1, np.int64), np.zeros(0, np.uint64)
    return Trees(features[order], last[order], children[order], root, no_seed)
