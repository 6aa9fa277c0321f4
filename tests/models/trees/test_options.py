"""Each option against a literal tree, which is grown beside the kernel's from the same seed."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import entropy
from sklearn.utils.class_weight import compute_sample_weight

from ensemble_lab import ExtraTreesClassifier, ForestRIClassifier, GuidedForestClassifier
from ensemble_lab.models.trees import table
from models.trees import literal

KINDS = "distinct", "ties", "mostly zero", "noise", "ties"
WEIGHTS = {
    "none": lambda rng, rows: None,
    "whole": lambda rng, rows: rng.integers(4, size=rows) + np.eye(rows)[0],
    "huge": lambda rng, rows: rng.integers(1, 10**5, rows),
    "fine": lambda rng, rows: rng.lognormal(size=rows) * (np.arange(rows) % 7 < 6),
}
OPTIONS = [
    {},
    {"max_depth": 3},
    {"min_samples_split": 9},
    {"min_samples_split": 0.2, "min_samples_leaf": 2},
    {"min_samples_leaf": 5},
    {"min_samples_leaf": 0.13},
    {"min_weight_fraction_leaf": 0.0613},
    {"bootstrap": False},
    {"bootstrap": False, "min_weight_fraction_leaf": 0.0313, "min_samples_leaf": 3},
    {"bootstrap": True, "max_samples": 40},
    {"bootstrap": True, "max_samples": 1.3, "max_depth": 5},
    {"bootstrap": True, "class_weight": "balanced"},
    {"bootstrap": True, "class_weight": "balanced_subsample", "max_depth": 6},
    {"bootstrap": False, "class_weight": "balanced_subsample", "min_samples_leaf": 3},
    {"bootstrap": False, "class_weight": {1: 2.5}, "max_depth": 4},
]


def rows_for(value, rows):
    return value if isinstance(value, int) else math.ceil(value * rows)


def sample_of(model, stream, y, given):
    """Each row's weight in a tree."""
    weights, by_class = np.ones(len(y)) if given is None else 1.0 * given, model.class_weight
    per_tree = by_class == "balanced_subsample" and model.bootstrap
    if isinstance(by_class, dict):
        weights *= [by_class.get(label, 1) for label in y]
    elif by_class and not per_tree:
        totals = np.bincount(y, weights)
        weights *= totals.sum() / len(totals) / np.maximum(totals, 1e-300)[y]
    if not model.bootstrap:
        return weights
    draws = model.max_samples
    draws = max(1, int(draws * weights.sum())) if isinstance(draws, float) else draws
    counts = literal.sample(stream, weights, draws)
    drawn = np.arange(len(y)).repeat(counts)
    return counts * (compute_sample_weight("balanced", y, indices=drawn) if per_tree else 1)


def goes_left(values, threshold, gaps_left):
    return np.where(np.isnan(values), bool(gaps_left), values <= threshold)


def all_splits(values, _stream):
    present = np.unique(values[~np.isnan(values)])
    return [(threshold, side) for threshold in present for side in (False, True)]


def one_split(values, stream):
    low, high = np.nanmin(values), np.nanmax(values)
    gaps_left = np.isnan(values).any() and next(stream) < 0.5 and low < high
    return [
        (low + next(stream) * (high - low) if low < high else low + 0 * next(stream), gaps_left)
    ]


class Literal:
    """Walks one exported tree in the order of its growth, and holds each node to the rules."""

    def __init__(self, model, number, X, y, given):
        self.model, self.X, self.y = model, X, y
        self.stream = literal.shares(model._arrays["seeds"][number])
        self.weights = sample_of(model, self.stream, y, given)
        self.tree, self.order = model.estimators_[number].tree_, list(range(X.shape[1]))
        self.thresholds = model._arrays["thresholds"][model._arrays["roots"][number] :]
        self.shares, self.leaves = np.zeros((len(y), y.max() + 1)), np.zeros(len(y), int)
        self.gains, self.tolerance = np.zeros(X.shape[1]), 1e-6 * self.weights.sum()
        self.lightest = model.min_weight_fraction_leaf * self.weights.sum()
        self.visit(0, np.arange(len(y)), 0)

    def visit(self, node, reaching, depth):
        rows, model, tree = reaching[self.weights[reaching] > 0], self.model, self.tree
        y, weights = self.y[rows], self.weights[rows]
        totals = np.bincount(y, weights, self.y.max() + 1)
        assert tree.n_node_samples[node] == len(rows)
        assert tree.weighted_n_node_samples[node] == pytest.approx(totals.sum(), rel=1e-4)
        assert tree.impurity[node] == pytest.approx(entropy(totals, base=2), abs=1e-4)
        limits = model.min_samples_split, model.min_samples_leaf
        split, leaf = (rows_for(each, len(self.y)) for each in limits)
        is_open = len(set(y)) > 1 and len(rows) >= max(split, 2 * leaf) and depth != model.max_depth
        scores = self.search(rows, leaf) if is_open and totals.sum() >= 2 * self.lightest else {}
        if not scores:
            assert tree.children_left[node] == -1
            self.shares[reaching], self.leaves[reaching] = totals / totals.sum(), node
            return
        feature, threshold = tree.feature[node], self.thresholds[node]
        gaps_left, values = tree.missing_go_to_left[node], self.X[rows, feature]
        left = goes_left(values, threshold, gaps_left)
        score = scores[feature, left.tobytes()]
        assert score == pytest.approx(min(scores.values()), abs=self.tolerance)
        if not np.isnan(values).any():
            assert gaps_left == (left.sum() > (~left).sum())
        if np.isnan(values[~left]).all():
            assert threshold == np.inf
        elif not isinstance(model, ExtraTreesClassifier):
            assert threshold == np.nanmax(values[left]) / 2 + np.nanmin(values[~left]) / 2
        self.gains[feature] += totals.sum() * entropy(totals) - score
        left = goes_left(self.X[reaching, feature], threshold, gaps_left)
        self.visit(tree.children_left[node], reaching[left], depth + 1)
        self.visit(tree.children_right[node], reaching[~left], depth + 1)

    def search(self, rows, leaf):
        """The score of each split that is allowed, by its feature and its left rows."""
        scores, varied, features = {}, False, self.order
        splits = one_split if isinstance(self.model, ExtraTreesClassifier) else all_splits
        for tried in range(len(features)):
            if (tried >= self.model.max_features and varied) or 0 in scores.values():
                break
            place = tried + int(next(self.stream) * (len(features) - tried))
            features[place], features[tried] = features[tried], features[place]
            values = self.X[rows, features[tried]]
            if len(np.unique(values)) > 1:
                varied = True
                for left in (goes_left(values, *each) for each in splits(values, self.stream)):
                    sides = self.weights[rows[left]], self.weights[rows[~left]]
                    if all(len(side) >= leaf and side.sum() >= self.lightest for side in sides):
                        score = literal.score(left, self.y[rows], self.weights[rows])
                        scores[features[tried], left.tobytes()] = score
        return scores


@pytest.mark.parametrize("kind", [ForestRIClassifier, ExtraTreesClassifier])
@pytest.mark.parametrize("weighing", WEIGHTS)
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_trees_and_all_that_is_read_from_them_are_those_of_a_literal_forest(
    kind, weighing, options
):
    rng = np.random.default_rng([len(weighing), ord(weighing[0]), OPTIONS.index(options)])
    rows, classes = rng.choice([30, 110, 230]), rng.choice([2, 3, 6])
    X, y = literal.table(rng, rows, classes, KINDS)
    X, y = literal.with_gaps(rng, X), np.where(np.arange(rows) % 3, y, 0)
    given = WEIGHTS[weighing](rng, rows)
    if weighing == "huge" and options.get("max_samples") == 1.3:
        given = given / 10**5
    model = kind(2, max_features=2, random_state=0, **options).fit(X, y, given)
    trees = [Literal(model, number, X, y, given) for number in range(2)]

    assert_array_equal(model.apply(X).T, [tree.leaves for tree in trees])
    shares, votes = np.array([tree.shares for tree in trees]), model.votes(X)
    assert_allclose(np.take_along_axis(shares, votes[..., None], 2)[..., 0], shares.max(2), 1e-4)
    by_vote = kind is ForestRIClassifier and not options and given is None
    said = np.eye(classes)[votes] if by_vote else shares
    assert_allclose(model.predict_proba(X), said.mean(axis=0), atol=1e-5)
    gains = sum(tree.gains / (tree.gains.sum() or 1) for tree in trees)
    assert_allclose(model.feature_importances_, gains / (gains.sum() or 1), atol=1e-4)
    if model.bootstrap:
        outside = np.array([tree.weights == 0 for tree in trees])
        expected = (said * outside[..., None]).sum(0) / np.maximum(outside.sum(0), 1)[:, None]
        with pytest.warns(UserWarning, match="every tree drew"):
            model.set_params(oob_score=True).fit(X, y, given)
        assert_allclose(model.oob_decision_function_, expected, atol=1e-5)
        right = model.oob_decision_function_.argmax(axis=1) == y
        assert model.oob_score_ == right[outside.any(axis=0)].mean()


@pytest.mark.parametrize("draws", [None, 50])
def test_the_guides_weights_multiply_the_users(draws):
    rng = np.random.default_rng(0)
    X, y = literal.table(rng, 150, 3, KINDS)
    X, given = literal.with_gaps(rng, X), WEIGHTS["fine"](rng, 150)
    model = GuidedForestClassifier(12, max_samples=draws, max_depth=4, random_state=0)
    votes, leaves = model.fit(X, y, given).votes(X), model.apply(X).T
    samples = literal.samples(model._arrays["seeds"], votes, y, True, given, draws)
    for tree, reached, counts in zip(model.estimators_, leaves, samples, strict=True):
        held = tree.tree_.weighted_n_node_samples * (tree.tree_.feature < 0)
        assert_array_equal(held, np.bincount(reached, counts, len(held)))


def same_trees(one, other):
    for name, array in one._arrays.items():
        assert_array_equal(array, other._arrays[name], name)


@pytest.mark.parametrize("kind", [ForestRIClassifier, GuidedForestClassifier, ExtraTreesClassifier])
@pytest.mark.parametrize("options", [{}, {"min_samples_leaf": 3}], ids=str)
def test_a_sparse_table_gives_the_trees_of_a_dense_one(kind, options, monkeypatch):
    monkeypatch.setattr(table, "_SPARSE_FROM", 0)
    rng = np.random.default_rng(0)
    X, y = literal.table(rng, 400, 4, KINDS * 2)
    X = np.where(rng.random(X.shape) < [1, *np.geomspace(1, 0.001, 8), 0], X, 0)
    X[rng.random(400) < 0.1, 2] = np.nan
    dense = kind(6, random_state=0, **options).fit(X, y)
    halves = sparse.coo_array(X / 2)
    twice = sparse.coo_array((np.tile(halves.data, 2), np.tile(halves.coords, 2)), X.shape)
    for stored in sparse.csr_matrix(X), sparse.csc_array(X), twice:
        same_trees(kind(6, random_state=0, **options).fit(stored, y), dense)
        assert_array_equal(dense.predict_proba(stored), dense.predict_proba(X))


def test_a_sparse_table_that_no_memory_could_hold_is_never_made_dense():
    rows = np.arange(60_000)
    X = sparse.csr_array((1.0 + rows % 2, (rows, rows % 50)), (len(rows), 1_000_000))
    model = ForestRIClassifier(1, max_features=None, max_depth=2, random_state=0).fit(X, rows % 2)
    assert model.feature_importances_[:50].sum() == pytest.approx(1)
    assert model.score(X, rows % 2) == pytest.approx(0.54, abs=0.005)


@pytest.mark.parametrize("kind", [ForestRIClassifier, ExtraTreesClassifier])
def test_the_copy_of_a_large_table_by_rows_changes_no_tree(kind, monkeypatch):
    X, y = literal.table(np.random.default_rng(0), 400, 4)
    plain = kind(4, random_state=0).fit(X, y)
    monkeypatch.setattr(table, "_CACHED_CELLS", 600)
    same_trees(kind(4, random_state=0).fit(X, y), plain)
