"""Our trees as scikit-learn's, which round their rows to float32."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF, TREE_UNDEFINED, Tree

from ensemble_lab.models.tree_batch import (
    Floats,
    features_per_node,
    find_leaves,
    row_blocks,
    tree_at,
)
from ensemble_lab.models.tree_contents import class_weights, entropies
from ensemble_lab.models.trees.nodes import CLOSE_ON_LEFT, CLOSE_ON_RIGHT, GAPS_LEFT, Trees
from ensemble_lab.models.trees.rules import Sampling

_LIMITS = (
    "criterion",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_weight_fraction_leaf",
)
_ADVICE = "Centre and scale those features before fitting, or round X to float32."


def forest_of(forest: Any, trees: Trees, X: Any) -> Any:
    """``X`` has rows to get right, or is None."""
    single, lost = _rounded(trees, X)
    members = Members(forest, single)
    kind = ExtraTreesClassifier if forest._at_random else RandomForestClassifier
    shared = {name: value for name, value in forest.get_params().items() if name != "n_estimators"}
    theirs = kind(len(members), **shared | {"max_features": members.drawn})
    fitted = ("classes_", "n_classes_", "n_features_in_", "feature_names_in_")
    for name in (*fitted, "oob_score_", "oob_decision_function_"):
        if hasattr(forest, name):
            setattr(theirs, name, getattr(forest, name))
    theirs.estimator_, theirs.n_outputs_ = theirs.estimator, 1
    theirs.estimators_ = [members.tree(tree_at(single, k)) for k in range(len(members))]
    if X is not None and (rows := _rows_astray(trees, single, X)):
        _warn(f"{rows} of the {X.shape[0]} rows of X reach another leaf in some tree")
    elif lost.any():
        columns = np.unique(trees.features[lost]).tolist()
        _warn(f"{lost.sum()} splits, on the features {columns}, cannot part their training rows")
    return theirs


def _warn(what: str) -> None:
    message = f"In scikit-learn's float32, {what}, so its predictions may differ. {_ADVICE}"
    warnings.warn(message, stacklevel=4)


class Members(Sequence[Any]):
    """A forest's ``estimators_``."""

    def __init__(self, forest: Any, trees: Trees) -> None:
        self._forest, self._trees = forest, trees
        self.drawn = features_per_node(forest.max_features, forest.n_features_in_)
        self._weight = Sampling(**forest._sampling).total()

    def __len__(self) -> int:
        return len(self._trees.roots)

    def __getitem__(self, place: Any) -> Any:
        numbers = range(len(self))[place]
        if isinstance(numbers, range):
            return [self[number] for number in numbers]
        return self.tree(_rounded(tree_at(self._trees, numbers), None)[0])

    def tree(self, ours: Trees) -> DecisionTreeClassifier:
        """From one tree with ``_rounded`` thresholds."""
        forest, splits = self._forest, ours.features >= 0
        weights = class_weights(ours, forest.n_classes_)
        nodes, shares = np.zeros(len(splits), NODE_DTYPE), weights / ours.weights[:, None]
        nodes["left_child"] = np.where(splits, ours.children, TREE_LEAF)
        nodes["right_child"] = np.where(splits, ours.children + 1, TREE_LEAF)
        nodes["feature"] = np.where(splits, ours.features, TREE_UNDEFINED)
        nodes["threshold"] = np.where(splits, ours.thresholds, TREE_UNDEFINED)
        nodes["missing_go_to_left"] = ours.sides & GAPS_LEFT
        nodes["impurity"], nodes["n_node_samples"] = entropies(weights), ours.sizes
        unit = self._weight / ours.weights[0] if self._weight else 1
        nodes["weighted_n_node_samples"] = ours.weights * unit
        if forest._by_vote:
            shares[~splits] = ours.children[~splits, None] == np.arange(forest.n_classes_)
        kind = ExtraTreeClassifier if forest._at_random else DecisionTreeClassifier
        tree = kind(max_features=self.drawn, **{name: getattr(forest, name) for name in _LIMITS})
        tree.n_features_in_, tree.n_outputs_ = forest.n_features_in_, 1
        tree.classes_, tree.n_classes_ = np.arange(float(forest.n_classes_)), forest.n_classes_
        tree.max_features_ = self.drawn
        tree.tree_ = Tree(forest.n_features_in_, np.array([forest.n_classes_], np.intp), 1)
        state = {"nodes": nodes, "values": shares[:, None], "node_count": len(nodes)}
        tree.tree_.__setstate__(state | {"max_depth": _depth(ours)})
        return tree


def _depth(tree: Trees) -> int:
    depth, level = 0, np.zeros(1, np.intp)
    while len(left := tree.children[level[tree.features[level] >= 0]]):
        depth, level = depth + 1, np.append(left, left + 1)
    return depth


@np.errstate(over="ignore")
def _rounded(trees: Trees, X: Any) -> tuple[Trees, NDArray[np.bool_]]:
    """With thresholds for float32 rows, and the splits that those cannot make.

    Only the values that round as a threshold does are in doubt, and all of them must go one way.
    """
    exact, single = trees.thresholds, trees.thresholds.astype(np.float32)
    close_left, close_right = (trees.sides & bit > 0 for bit in (CLOSE_ON_LEFT, CLOSE_ON_RIGHT))
    to_left = close_left | (~close_right & (_likeliest(exact, single) <= exact))
    for feature in np.unique(trees.features[trees.features >= 0]) if X is not None else ():
        nodes, column = np.flatnonzero(trees.features == feature), X[:, [feature]]
        values = np.unique(np.append(column.data, 0) if hasattr(X, "toarray") else column)
        places = values.astype(np.float32).searchsorted(single[nodes])
        nearest = values[np.minimum(places, len(values) - 1)]
        seen = nearest.astype(np.float32) == single[nodes]
        to_left[nodes[seen]] = (nearest <= exact[nodes])[seen]
    # The exact threshold stays wherever it already sends them that way.
    before = np.nextafter(single, np.float32(-np.inf))
    rounded = np.where((single <= exact) == to_left, exact, np.where(to_left, single, before))
    lost = (close_left & close_right) | (np.isinf(single) & np.isfinite(exact))
    return trees._replace(thresholds=rounded), lost


@np.errstate(all="ignore")
def _likeliest(exact: Floats, single: NDArray[np.float32]) -> Floats:
    """The value that a table would have there: a float32 between others, or else a decimal."""
    between_singles = exact.view(np.int64) % 2**24 == 0
    scale = 10.0 ** (11 - np.floor(np.log10(np.abs(exact))))
    decimal = np.rint(exact * scale) / scale
    return np.where(between_singles | np.isnan(decimal), single, decimal)


@np.errstate(over="ignore")
def _rows_astray(trees: Trees, single: Trees, X: Any) -> int:
    def astray(block: Floats) -> int:
        rounded = block.astype(np.float32).astype(np.float64)
        return np.sum((find_leaves(trees, [block]) != find_leaves(single, [rounded])).any(axis=0))

    return int(sum(map(astray, row_blocks(X))))
