"""Breiman's Forest-RI (2001), extra trees and the guided forest, as scikit-learn classifiers."""

from collections.abc import Callable
from typing import Any, Self

from numpy.typing import ArrayLike

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.forest_base import Forest
from ensemble_lab.models.older_trees import Tree as Tree  # Pickles look for it here.
from ensemble_lab.models.parameters import RandomState, check_count


class _IndependentTrees(Forest):
    """A forest whose trees do not depend on each other."""

    def prune(self, X: ArrayLike, y: ArrayLike, size: int) -> Self:
        """A new, fitted forest of ``size`` trees, chosen one at a time by their out-of-bag votes.

        ``X`` and ``y`` are the rows that the forest was fitted on, in the same order. The result
        is usually better than as many random trees, but no better than the whole forest.
        """
        from ensemble_lab.models.pruning import choose_members

        if check_count("size", size) > (trees := len(self)):
            raise InputError(f"size is {size}, but the forest has only {trees} trees.")
        return self.subset(choose_members(self._marks(X, y), int(size)))


class ForestRIClassifier(_IndependentTrees):
    """Unpruned trees on bootstrap samples, split by entropy and combined by majority vote.

    It stands in for scikit-learn's ``RandomForestClassifier``. ``X`` may be sparse and have gaps.
    Ties go to the first class. With the same seed, a smaller forest is the first trees of a larger
    one. With weights, a limit on the trees or any other sample than Breiman's, the leaves' class
    shares are averaged in place of the vote.

    Parameters
    ----------
    n_estimators : int, default=400
        Trees.
    criterion : {"entropy", "log_loss"}, default="entropy"
        Two names for the only one.
    max_features : {"breiman", "sqrt", "log2"}, int, float or None, default="breiman"
        Features drawn at each node: of F, ⌊log₂ F⌋ + 1, √F to the nearest whole number, or
        ⌊log₂ F⌋. A float is a share of them, rounded down, but at least one. None is all.
        A wide, sparse table, such as one of words, needs "sqrt".
    max_depth : int, default=None
        The most splits from a root to a leaf.
    min_samples_split, min_samples_leaf : int or float, default=2 and 1
        The fewest distinct rows in a node that is split, and in a leaf. A float is a share of the
        rows, rounded up.
    min_weight_fraction_leaf : float, default=0.0
        The least share of a tree's weight in a leaf, up to 0.5.
    bootstrap : bool, default=True
        Whether each tree draws its rows, with chances in proportion to their weights. If not, it
        has them all, with those weights.
    max_samples : int or float, default=None
        The draws for each tree, if not as many as there are rows. A float is a share of the rows'
        total weight.
    class_weight : dict, "balanced" or "balanced_subsample", default=None
        Multiplies ``sample_weight``. The last gives the classes equal weight in each tree's sample.
    oob_score : bool or callable, default=False
        Whether to score each row by the trees that did not draw it: by accuracy, or by a function
        of the true and the predicted class indices.
    random_state : int, RandomState or None, default=None
        Draws the samples and the features.
    n_jobs : int, default=None
        Threads that fit and predict; -1 for one per core. The result does not depend on it.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    feature_importances_ : ndarray of shape (features,)
    estimators_ : sequence of DecisionTreeClassifier
    oob_score_ : float
    oob_decision_function_ : ndarray of shape (rows, classes)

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
        criterion: str = "entropy",
        max_features: str | float | None = "breiman",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        bootstrap: bool = True,
        max_samples: float | None = None,
        class_weight: dict[Any, float] | str | None = None,
        oob_score: bool | Callable[..., float] = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.class_weight = class_weight
        self.oob_score = oob_score
        self.random_state = random_state
        self.n_jobs = n_jobs


class ExtraTreesClassifier(_IndependentTrees):
    """Geurts, Ernst and Wehenkel's extremely randomized trees (2006), split by entropy.

    Each feature that a node draws gets one threshold, uniform between its extremes there, and the
    best of these splits wins. The leaves' class shares are averaged. It stands in for
    scikit-learn's class of this name.

    Its parameters and attributes are those of ``ForestRIClassifier``, but ``max_features`` is
    ``"sqrt"`` and ``bootstrap`` is False by default.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ensemble_lab import ExtraTreesClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> ExtraTreesClassifier(50, random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    _at_random = True

    def __init__(
        self,
        n_estimators: int = 400,
        *,
        criterion: str = "entropy",
        max_features: str | float | None = "sqrt",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        bootstrap: bool = False,
        max_samples: float | None = None,
        class_weight: dict[Any, float] | str | None = None,
        oob_score: bool | Callable[..., float] = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.class_weight = class_weight
        self.oob_score = oob_score
        self.random_state = random_state
        self.n_jobs = n_jobs


class GuidedForestClassifier(Forest):
    """Forest-RI in which each tree draws more of the rows that the trees before it got wrong.

    A row that has been out of bag o times, and was voted for rightly c of those times, has the
    weight 1.1 − (c + ½)/(o + 1), or 1.1 while o is 0. The vote is unweighted. Wrong labels draw
    the same attention as hard rows, so on noisy labels it can do worse than ``ForestRIClassifier``.
    Its trees grow in turn, on one thread. With the same seed, a smaller forest is the first trees
    of a larger one.

    Its parameters and attributes are those of ``ForestRIClassifier``, without ``bootstrap`` and
    ``n_jobs``. A row's own weight multiplies that of the guide. There is no ``oob_score`` either:
    the rows that a tree leaves out have steered the trees after it, so they are no fair test.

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
        criterion: str = "entropy",
        max_features: str | float | None = "breiman",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_samples: float | None = None,
        class_weight: dict[Any, float] | str | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_samples = max_samples
        self.class_weight = class_weight
        self.random_state = random_state
