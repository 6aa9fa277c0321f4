"""Breiman's Forest-RI (2001) and the guided forest, as scikit-learn classifiers."""

import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.fitting import undone_on_failure
from ensemble_lab.models.older_trees import Tree as Tree  # Pickles look for it here.
from ensemble_lab.models.older_trees import from_scikit_learn
from ensemble_lab.models.parameters import RandomState, check_choice, check_count, is_share
from ensemble_lab.models.threads import thread_count
from ensemble_lab.models.tree_batch import (
    Marks,
    Trees,
    bag_clearer,
    cast_and_count,
    cast_votes,
    grow_trees,
    hits,
    join,
    row_blocks,
    take,
)

_OTHER_ROWS = "X and y must be the rows that the forest was fitted on, in the same order."


class Forest(ClassifierMixin, BaseEstimator):
    """What the two forests share."""

    _guided = False
    n_estimators: int
    max_features: str | float
    random_state: RandomState
    n_jobs: int | None = None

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
                guided=self._guided,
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

    def subset(self, trees: ArrayLike) -> Self:
        """A new, fitted forest of these trees, in this order. They index the rows of ``votes``."""
        check_is_fitted(self, "classes_")
        whole = Trees(**self._arrays)
        try:
            chosen = np.arange(len(whole.roots))[np.asarray(trees)]
        except IndexError:
            chosen = np.arange(0)
        if chosen.ndim != 1 or not len(chosen):
            raise InputError(
                f"trees must be a list of indices into the {len(whole.roots)} trees, or a mask of"
                " them, and must choose at least one."
            )
        part = copy.copy(self)
        part.n_estimators, part._arrays = len(chosen), take(whole, chosen)._asdict()
        return part

    def _marks(self, X: ArrayLike, y: ArrayLike) -> Marks:
        """From the training rows. A guided forest must be whole."""
        check_is_fitted(self, "classes_")
        trees = Trees(**self._arrays)
        if not len(trees.seeds):
            raise InputError("The release that grew this forest kept no samples. Fit it again.")
        rows, labels = validate_data(self, X, y, dtype=np.float64, reset=False)
        if not np.isin(labels, self.classes_).all():
            raise InputError(f"{_OTHER_ROWS} y has a label that is not in classes_.")
        indices = self.classes_.searchsorted(labels)
        everywhere = hits(cast_votes(trees, row_blocks(rows), len(self.classes_)), indices)
        marks = bag_clearer(len(rows), self._guided)(trees, everywhere.copy())
        _require_own_rows(rows, indices, missed=np.flatnonzero((everywhere < marks).any(axis=0)))
        return marks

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
        elif not is_share(self.max_features):
            check_count("max_features", self.max_features)


class ForestRIClassifier(Forest):
    """Unpruned trees on bootstrap samples, split by entropy and combined by majority vote.

    Unlike scikit-learn's forest it counts votes and does not average probabilities. Ties go to
    the first class. With the same seed, a smaller forest is the first trees of a larger one.

    Parameters
    ----------
    n_estimators : int, default=400
        Trees.
    max_features : {"breiman", "sqrt"}, int or float, default="breiman"
        Features drawn at each node: of F, ⌊log₂ F⌋ + 1, or √F to the nearest whole number.
        A float is a share of them, rounded down, but at least one.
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
        max_features: str | float = "breiman",
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def prune(self, X: ArrayLike, y: ArrayLike, size: int) -> Self:
        """A new, fitted forest of ``size`` trees, chosen one at a time by their out-of-bag votes.

        ``X`` and ``y`` are the rows that the forest was fitted on, in the same order. The result
        is usually better than as many random trees, but no better than the whole forest.
        """
        from ensemble_lab.models.pruning import choose_members

        check_is_fitted(self, "classes_")
        if check_count("size", size) > (trees := len(self._arrays["roots"])):
            raise InputError(f"size is {size}, but the forest has only {trees} trees.")
        return self.subset(choose_members(self._marks(X, y), int(size)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if trees := self.__dict__.pop("_trees", None):
            self._arrays = join([from_scikit_learn(tree) for tree in trees])._asdict()


class GuidedForestClassifier(Forest):
    """Forest-RI in which each tree draws more of the rows that the trees before it got wrong.

    A row that has been out of bag o times, and was voted for rightly c of those times, has the
    weight 1.1 − (c + ½)/(o + 1), or 1.1 while o is 0. The vote is unweighted. Wrong labels draw
    the same attention as hard rows, so on noisy labels it can do worse than ``ForestRIClassifier``.
    Its trees grow in turn, on one thread. With the same seed, a smaller forest is the first trees
    of a larger one.

    Parameters
    ----------
    n_estimators, max_features, random_state
        As for ``ForestRIClassifier``.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ensemble_lab import GuidedForestClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> forest = GuidedForestClassifier(50, random_state=0).fit(X[::2], y[::2])
    >>> forest.score(X[1::2], y[1::2]) > 0.9
    True
    >>> forest.subset([0, 7, 9]).votes(X[1::2]).shape
    (3, 75)
    """

    _guided = True

    def __init__(
        self,
        n_estimators: int = 400,
        *,
        max_features: str | float = "breiman",
        random_state: RandomState = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.random_state = random_state


def _require_own_rows(
    X: NDArray[np.float64], y: NDArray[np.integer], missed: NDArray[np.intp]
) -> None:
    """A tree is right on each row of its own sample, unless an equal row has another class."""
    if len(missed):
        twins = np.unique(X, axis=0, return_inverse=True)[1].ravel()
        some_class = np.empty(len(X), y.dtype)
        some_class[twins] = y
        if not np.isin(twins[missed], twins[some_class[twins] != y]).all():
            raise InputError(f"{_OTHER_ROWS} Its trees cannot have been grown on these.")
