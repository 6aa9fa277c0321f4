"""What the three forests share: fitting, predicting and looking inside."""

import copy
import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.fitting import undone_on_failure
from ensemble_lab.models.forest_options import ForestOptions
from ensemble_lab.models.older_trees import from_scikit_learn, without_counts
from ensemble_lab.models.out_of_bag import OTHER_ROWS, checked_marks, out_of_bag_shares
from ensemble_lab.models.rounding import grid_levels
from ensemble_lab.models.threads import in_threads, thread_count
from ensemble_lab.models.tree_batch import (
    Floats,
    Marks,
    block_of,
    cast_votes,
    class_sums,
    features_per_node,
    find_leaves,
    grow_trees,
    join,
    narrowed,
    row_blocks,
    row_stretches,
    tree_at,
)
from ensemble_lab.models.tree_contents import importances
from ensemble_lab.models.trees.nodes import Trees
from ensemble_lab.models.trees.rules import Rules, Sampling

_TABLES = {"dtype": np.float64, "accept_sparse": "csr", "ensure_all_finite": "allow-nan"}
_OUT_OF_BAG = "oob_score_", "oob_decision_function_"
_UNCOUNTED = (
    "The release that grew this forest did not count the rows in its nodes, which gaps, importances"
    " and scikit-learn's trees need. Fit it again."
)
# Rows × trees that are worth another thread's start.
_VOTES_PER_THREAD = 1 << 15


class Forest(ForestOptions, ClassifierMixin, BaseEstimator):
    """Its state is plain arrays by name, so that a pickle depends on no other class."""

    _guided = False
    # As an older pickle has them.
    _by_vote = True
    _sampling: Any = {}  # noqa: RUF012

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the trees on ``X``, rows × features, and a label and a weight for each row."""
        self._check_parameters()
        with undone_on_failure(self):
            rows, labels = self._training_rows(X, y)
            self.classes_, indices = np.unique(labels, return_inverse=True)
            rules = self._rules(len(labels))
            sampling = self._sampling_of(rows, self.classes_, indices, sample_weight)
            self._drawn = features_per_node(self.max_features, rows.shape[1])
            batches = grow_trees(
                rows,
                indices,
                lambda batch: batch,
                trees=int(self.n_estimators),
                max_features=self._drawn,
                seed=self.random_state,
                guided=self._guided,
                rules=rules,
                sampling=sampling,
                threads=thread_count(self.n_jobs),
            )
            self._arrays, self._sampling = join(batches)._asdict(), sampling._asdict()
            evenly = sampling.weights is None and not sampling.balanced
            self._by_vote = rules == Rules() and evenly and sampling.draws == len(labels)
            # A threshold that is drawn at random lies on no grid.
            self._levels = grid_levels(rows[: 0 if self._at_random else None])
            self._forget_out_of_bag()
            if self.oob_score:
                self._score_out_of_bag(rows, indices)
        return self

    def votes(self, X: ArrayLike) -> NDArray[np.unsignedinteger]:
        """Trees × rows: each tree's vote, as an index into ``classes_``."""
        trees, rows = narrowed(self._fitted_trees(), self._rows(X))
        return cast_votes(trees, row_blocks(rows), self.n_classes_)

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """Rows × trees: the number of the leaf that the row reaches, as in ``estimators_``."""
        trees, rows = narrowed(self._fitted_trees(), self._rows(X))
        return find_leaves(trees, row_blocks(rows)).T

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Rows × classes: each class's share of the votes, or its mean share of the leaves."""
        return np.vstack(self._by_block(X, lambda sums: sums / len(self)))

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """The logarithm of ``predict_proba``."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A label for each row."""
        winners = self._by_block(X, lambda sums: sums.argmax(axis=1))
        return self.classes_[np.concatenate(winners)]

    def subset(self, trees: ArrayLike) -> Self:
        """A new, fitted forest of these trees, in this order. They index the rows of ``votes``."""
        whole = self._fitted_trees()
        try:
            chosen = np.arange(len(self))[np.asarray(trees)]
        except IndexError:
            chosen = np.arange(0)
        if chosen.ndim != 1 or not len(chosen):
            raise InputError(
                f"trees must be a list of indices into the {len(self)} trees, or a mask of them,"
                " and must choose at least one."
            )
        part = copy.copy(self)
        part.n_estimators = len(chosen)
        part._arrays = join([tree_at(whole, number) for number in chosen])._asdict()
        part._forget_out_of_bag()
        return part

    def to_sklearn(self, X: ArrayLike | None = None) -> Any:
        """The same trees, as a fitted forest of scikit-learn's.

        That one rounds its rows to float32. A warning says if this loses a split, or leaves in
        doubt where a value right on a threshold goes. Given ``X``, its values settle that doubt,
        and the warning says if any of its rows would still reach another leaf.
        """
        from ensemble_lab.models.tree_export import forest_of

        return forest_of(self, self._counted_trees(), None if X is None else self._rows(X))

    @property
    def estimators_(self) -> Sequence[Any]:
        """The trees as scikit-learn's, each made when it is asked for."""
        from ensemble_lab.models.tree_export import Members

        return Members(self, self._counted_trees())

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the entropy that a tree's splits remove, as a mean over trees."""
        return importances(self._counted_trees(), self.n_features_in_, self.n_classes_)

    @property
    def n_classes_(self) -> int:
        return len(self.classes_)

    def __len__(self) -> int:
        return len(self._fitted_trees().roots)

    def __bool__(self) -> bool:
        return True

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if trees := self.__dict__.pop("_trees", None):
            self._arrays = join([from_scikit_learn(tree) for tree in trees])._asdict()
        elif hasattr(self, "_arrays") and "sizes" not in self._arrays:
            self._arrays = without_counts(self._arrays)._asdict()

    def _fitted_trees(self) -> Trees:
        if not hasattr(self, "_arrays"):
            check_is_fitted(self)
        return Trees(**self._arrays)

    def _counted_trees(self) -> Trees:
        if not len((trees := self._fitted_trees()).sizes):
            raise NotFittedError(_UNCOUNTED)
        return trees

    def _training_rows(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        if _is_plain(X) and type(y) is np.ndarray and y.dtype.kind in "bi" and y.shape == (len(X),):
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = X.shape[1]
            return X, y
        rows, labels = validate_data(self, X, y, **_TABLES)
        check_classification_targets(labels)
        return rows, labels

    def _rows(self, X: Any) -> Any:
        trees, named = self._fitted_trees(), hasattr(self, "feature_names_in_")
        plain = _is_plain(X) and X.shape[1] == getattr(self, "n_features_in_", 0) and not named
        rows = X if plain else validate_data(self, X, reset=False, **_TABLES)
        if not len(trees.sizes) and np.isnan(rows.min()):
            raise NotFittedError(_UNCOUNTED)
        return rows

    def _by_block(self, X: ArrayLike, keep: Any) -> list[NDArray[Any]]:
        """What ``keep`` makes of the ``class_sums`` of each block of rows."""
        trees, rows = narrowed(self._fitted_trees(), self._rows(X))
        worth = 1 + rows.shape[0] * len(trees.roots) // _VOTES_PER_THREAD
        threads = min(thread_count(self.n_jobs), worth)

        def on_block(some: slice) -> NDArray[Any]:
            return keep(class_sums(trees, block_of(rows, some), self.n_classes_, self._by_vote))

        return in_threads(on_block, row_stretches(rows, threads), threads)

    def _score_out_of_bag(self, X: Any, y: NDArray[np.intp]) -> None:
        trees, sampling = self._fitted_trees(), Sampling(**self._sampling)
        shares = out_of_bag_shares(trees, sampling, X, self.n_classes_, self._by_vote)
        if not (scored := shares.any(axis=1)).all():
            warnings.warn(
                f"Some inputs do not have OOB scores: every tree drew {np.sum(~scored)} of the"
                " rows. oob_score_ leaves them out.",
                stacklevel=3,
            )
        score = self.oob_score if callable(self.oob_score) else lambda a, b: float(np.mean(a == b))
        self.oob_decision_function_ = shares
        self.oob_score_ = (
            score(y[scored], shares[scored].argmax(axis=1)) if scored.any() else np.nan
        )

    def _forget_out_of_bag(self) -> None:
        for name in _OUT_OF_BAG:
            self.__dict__.pop(name, None)

    def _marks(self, X: ArrayLike, y: ArrayLike) -> Marks:
        """From the training rows. A guided forest must be whole."""
        trees, sampling = self._fitted_trees(), Sampling(**self._sampling)
        if not len(trees.seeds):
            raise InputError("The release that grew this forest kept no samples. Fit it again.")
        if sampling.draws == 0:
            raise InputError("Without bootstrap, no tree has out-of-bag rows to be judged on.")
        rows, labels = validate_data(self, X, y, reset=False, **_TABLES)
        if not np.isin(labels, self.classes_).all():
            raise InputError(f"{OTHER_ROWS} y has a label that is not in classes_.")
        indices = self.classes_.searchsorted(labels)
        return checked_marks(trees, sampling, self._guided, rows, indices, self.n_classes_)


def _is_plain(X: Any) -> bool:
    """Whether scikit-learn's check would return it as it is. That takes as long as a small fit."""
    is_table = type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64
    return is_table and X.size > 0 and not np.isinf(X).any()
