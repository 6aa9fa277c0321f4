"""Our trees as scikit-learn's, which round their rows to float32."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF, TREE_UNDEFINED, Tree

from ensemble_lab.models.rounding import levels_of, rounded
from ensemble_lab.models.tree_batch import (
    Floats,
    find_leaves,
    narrowed,
    row_blocks,
    tree_at,
)
from ensemble_lab.models.tree_contents import class_weights, entropies
from ensemble_lab.models.trees.nodes import GAPS_LEFT, Trees
from ensemble_lab.models.trees.rules import Sampling

_LIMITS = (
    "criterion",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_weight_fraction_leaf",
)
_ROUND = "To avoid this, centre the features and round them to float32 before fitting."


def forest_of(forest: Any, trees: Trees, X: Any) -> Any:
    """``X`` has rows to get right, or is None."""
    single, lost, guessed = rounded(trees, forest._levels if X is None else levels_of(X))
    members = Members(forest, trees)
    kind = ExtraTreesClassifier if forest._at_random else RandomForestClassifier
    shared = {name: value for name, value in forest.get_params().items() if name != "n_estimators"}
    theirs = kind(len(members), **shared | {"max_features": forest._drawn})
    fitted = ("classes_", "n_classes_", "n_features_in_", "feature_names_in_")
    for name in (*fitted, "oob_score_", "oob_decision_function_"):
        if hasattr(forest, name):
            setattr(theirs, name, getattr(forest, name))
    theirs.estimator_, theirs.n_outputs_ = theirs.estimator, 1
    theirs.estimators_ = [members.tree(tree_at(single, k)) for k in range(len(members))]
    if X is not None and (rows := _rows_astray(trees, single, X)):
        _warn(f"{rows} of the {X.shape[0]} rows of X reach another leaf in some tree", _ROUND)
    elif lost.any():
        _warn(f"{_splits(trees, lost)} cannot part their training rows", _ROUND)
    elif X is None and guessed.any():
        advice = "Pass the rows that you will predict: to_sklearn(X)."
        _warn(f"{_splits(trees, guessed)} may send a value on the threshold the other way", advice)
    return theirs


def _splits(trees: Trees, some: Any) -> str:
    columns = np.array2string(np.unique(trees.features[some]), separator=", ", threshold=10)
    return f"{some.sum()} splits, on the features {columns},"


def _warn(what: str, advice: str) -> None:
    message = f"In scikit-learn's float32, {what}, so its predictions may differ. {advice}"
    warnings.warn(message, stacklevel=4)


class Members(Sequence[Any]):
    """A forest's ``estimators_``."""

    def __init__(self, forest: Any, trees: Trees) -> None:
        self._forest, self._trees = forest, trees
        self._weight = Sampling(**forest._sampling).total()

    def __len__(self) -> int:
        return len(self._trees.roots)

    def __getitem__(self, place: Any) -> Any:
        numbers = range(len(self))[place]
        if isinstance(numbers, range):
            return [self[number] for number in numbers]
        return self.tree(rounded(tree_at(self._trees, numbers), self._forest._levels).trees)

    def tree(self, ours: Trees) -> DecisionTreeClassifier:
        """From one tree with ``rounded`` thresholds."""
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
        tree = kind(max_features=forest._drawn, **{name: getattr(forest, name) for name in _LIMITS})
        tree.n_features_in_, tree.n_outputs_ = forest.n_features_in_, 1
        tree.classes_, tree.n_classes_ = np.arange(float(forest.n_classes_)), forest.n_classes_
        tree.max_features_ = forest._drawn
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
def _rows_astray(trees: Trees, single: Trees, X: Any) -> int:
    trees, X = narrowed(trees, X)
    single = single._replace(features=trees.features)

    def astray(block: Floats) -> int:
        as_theirs = block.astype(np.float32).astype(np.float64)
        return np.sum((find_leaves(trees, [block]) != find_leaves(single, [as_theirs])).any(axis=0))

    return int(sum(map(astray, row_blocks(X))))
