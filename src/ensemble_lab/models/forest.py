"""Breiman's Forest-RI (2001), on scikit-learn's trees."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ensemble_lab.errors import InputError
from ensemble_lab.models.parameters import RandomState, check_choice, check_count, generator

Kept = TypeVar("Kept")

# Trees per task.
_BATCH = 25


@dataclass(frozen=True)
class Tree:
    """A grown tree, and the class that each of its nodes votes for."""

    nodes: Any
    node_votes: NDArray[np.unsignedinteger]

    def votes(self, X: NDArray[np.float32]) -> NDArray[np.unsignedinteger]:
        """A class index for each row."""
        return self.node_votes[self.nodes.apply(X)]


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
        trees = int(self.n_estimators)
        rows, labels = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(labels)
        classes, indices = np.unique(labels, return_inverse=True)
        batches = _grow(
            rows, indices, trees, self.max_features, self.random_state, self.n_jobs, lambda t: t
        )
        self._trees = [tree for batch in batches for tree in batch]
        self.classes_ = classes
        return self

    def votes(self, X: ArrayLike) -> NDArray[np.unsignedinteger]:
        """Trees × rows: each tree's vote, as an index into ``classes_``."""
        check_is_fitted(self, "classes_")
        rows = validate_data(self, X, dtype=np.float32, order="C", reset=False)
        return np.array([tree.votes(rows) for tree in self._trees])

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Rows × classes: each class's share of the votes."""
        return count_votes(self.votes(X), len(self.classes_)) / len(self._trees)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A label for each row."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _check_parameters(self) -> None:
        check_count("n_estimators", self.n_estimators)
        if isinstance(self.max_features, str):
            check_choice("max_features", self.max_features, ("breiman", "sqrt"))
        else:
            check_count("max_features", self.max_features)


def forest_votes(
    X_train: NDArray[np.floating],
    y_train: NDArray[np.integer],
    X_test: NDArray[np.floating],
    *,
    trees: int,
    max_features: str | int,
    seed: int,
    n_jobs: int = 1,
    progress: Callable[[str], None] = lambda _: None,
) -> NDArray[np.unsignedinteger]:
    """``ForestRIClassifier.votes`` for class indices, without keeping a tree once it has voted."""
    train = check_array(X_train, dtype=np.float32)
    test = check_array(X_test, dtype=np.float32, order="C")
    if train.shape[1] != test.shape[1]:
        raise InputError(f"X_train has {train.shape[1]} features, but X_test {test.shape[1]}.")
    votes: list[NDArray[np.unsignedinteger]] = []
    for batch in _grow(train, y_train, trees, max_features, seed, n_jobs, lambda t: t.votes(test)):
        votes += batch
        progress(f"{len(votes)} of {trees} trees")
    return np.array(votes)


def count_votes(votes: NDArray[np.unsignedinteger], classes: int) -> NDArray[np.int64]:
    """Rows × classes, from trees × rows."""
    counts = np.zeros(votes.shape[1] * classes, np.int64)
    row_starts = np.arange(0, len(counts), classes)
    for tree in votes:
        counts[row_starts + tree] += 1
    return counts.reshape(-1, classes)


def features_per_node(max_features: str | int, features: int) -> int:
    """The number that ``max_features`` stands for."""
    if max_features == "breiman":
        return features.bit_length()
    if max_features == "sqrt":
        return round(math.sqrt(features))
    if isinstance(max_features, str) or check_count("max_features", max_features) > features:
        raise InputError(
            f'max_features must be "breiman", "sqrt" or a number up to the {features} features, '
            f"not {max_features!r}."
        )
    return int(max_features)


def _grow(
    X: NDArray[np.float32],
    y: NDArray[np.integer],
    trees: int,
    max_features: str | int,
    random_state: RandomState,
    n_jobs: int | None,
    keep: Callable[[Tree], Kept],
) -> Iterator[list[Kept]]:
    """Batch after batch, what ``keep`` makes of each tree."""
    drawn = features_per_node(max_features, X.shape[1])
    seeds = generator(random_state).integers(2**32, size=trees)
    # A split reads one feature of many rows.
    X = np.asfortranarray(X)
    return Parallel(n_jobs, require="sharedmem", return_as="generator")(
        delayed(_grow_batch)(X, y, drawn, seeds[start : start + _BATCH], keep)
        for start in range(0, trees, _BATCH)
    )


def _grow_batch(
    X: NDArray[np.float32],
    y: NDArray[np.integer],
    drawn: int,
    seeds: NDArray[np.int64],
    keep: Callable[[Tree], Kept],
) -> list[Kept]:
    # On small sets, building a random state and checking inputs cost more than growing a tree.
    random = np.random.RandomState(0)
    grower = DecisionTreeClassifier(criterion="entropy", max_features=drawn, random_state=random)
    vote_type = np.min_scalar_type(y.max())
    kept = []
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for seed in seeds:
            random.seed(seed)
            counts = np.bincount(random.randint(len(y), size=len(y)), minlength=len(y))
            grower.fit(X, y, sample_weight=counts.astype(np.float64), check_input=False)
            winners = grower.classes_[grower.tree_.value[:, 0].argmax(axis=1)]
            kept.append(keep(Tree(grower.tree_, winners.astype(vote_type))))
    return kept
