import pickle
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_iris, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from ensemble_lab import ForestRIClassifier, GuidedForestClassifier
from ensemble_lab.models.tree_batch import features_per_node, forest_votes

X, y = load_wine(return_X_y=True)
X_train, y_train, X_test, y_test = X[::2], y[::2], X[1::2], y[1::2]


def forest(trees, **parameters):
    return ForestRIClassifier(trees, random_state=0, **parameters).fit(X_train, y_train)


@pytest.mark.parametrize(
    ("features", "breiman", "root", "log2"),
    [(1, 1, 1, 1), (7, 3, 3, 2), (8, 4, 3, 3), (12, 4, 3, 3), (617, 10, 25, 9)],
)
def test_features_per_node_follow_the_papers(features, breiman, root, log2):
    assert features_per_node("log2", features) == log2
    assert features_per_node(None, features) == features
    assert features_per_node("breiman", features) == breiman
    assert features_per_node("sqrt", features) == root


def test_vote_shares_agree_with_scikit_learns_forest_of_the_same_trees():
    reference = RandomForestClassifier(400, criterion="entropy", max_features=4, random_state=0)
    expected = reference.fit(X_train, y_train).predict_proba(X_test)
    assert np.abs(forest(400).predict_proba(X_test) - expected).mean() < 0.02


def test_trees_are_unpruned_and_see_a_bootstrap_sample():
    # On noise a tree is right on the rows that it saw, 1 − 1/e of them, and on half the rest.
    rng = np.random.default_rng(0)
    noise, labels = rng.random((300, 3)), rng.integers(2, size=300)
    votes = ForestRIClassifier(50, random_state=0).fit(noise, labels).votes(noise)
    assert np.mean(votes == labels) == pytest.approx(1 - 0.5 / np.e, abs=0.03)


def test_the_majority_wins_and_ties_go_to_the_first_class():
    model = forest(2)
    votes = model.votes(X_test)
    assert (votes[0] != votes[1]).any()
    assert_array_equal(model.predict(X_test), votes.min(axis=0))


def test_a_smaller_forest_is_the_first_trees_of_a_larger_one_on_any_number_of_threads():
    assert_array_equal(forest(30).votes(X_test), forest(80, n_jobs=2).votes(X_test)[:30])


@pytest.mark.parametrize("kind", [ForestRIClassifier, GuidedForestClassifier])
def test_votes_without_kept_trees_equal_the_classifiers(kind):
    guided = kind is GuidedForestClassifier
    votes = forest_votes(X_train, y_train, X_test, trees=60, max_features=3, seed=0, guided=guided)
    model = kind(40, max_features=3, random_state=0).fit(X_train, y_train)
    assert_array_equal(votes[:40], model.votes(X_test))
    assert votes.dtype == np.uint8


def test_more_than_255_trees_are_counted():
    shares = forest(300).predict_proba(X_test)
    assert_allclose(shares.sum(axis=1), 1)
    assert shares.max() > 255 / 300


def test_more_than_255_classes_are_told_apart():
    labels = np.arange(300).repeat(10)
    rows = labels[:, None].astype(float)
    votes = forest_votes(rows, labels, rows, trees=3, max_features=1, seed=0)
    assert votes.dtype == np.uint16
    assert np.mean(votes == labels) > 0.99


def test_test_rows_with_other_features_are_refused():
    with pytest.raises(ValueError, match="13 features, but X_test 2"):
        forest_votes(X_train, y_train, X_test[:, :2], trees=1, max_features=1, seed=0)


@pytest.mark.parametrize(("share", "count"), [(0.01, 1), (0.5, 6), (1.0, 13)])
def test_a_float_is_a_share_of_the_features(share, count):
    one, other = (ForestRIClassifier(9, max_features=f, random_state=0) for f in (share, count))
    assert_array_equal(
        one.fit(X_train, y_train).votes(X_test), other.fit(X_train, y_train).votes(X_test)
    )


@pytest.mark.parametrize("max_features", ["auto", 0, 14, 0.0, 1.5, 2.0, [1]])
def test_bad_max_features_is_refused(max_features):
    with pytest.raises(ValueError, match="max_features must be"):
        forest(1, max_features=max_features)


def _with_cell(value):
    def change(X):
        X = X.copy()
        X[0] = value
        return X

    return change


@pytest.mark.parametrize(
    "change",
    [
        _with_cell(1e12),
        _with_cell(-1.7e308),
        lambda X: X + 1e9,
        lambda X: X * 1e-9,
        lambda X: X * 1e-300,
        lambda X: X * 1e300,
    ],
)
def test_units_and_outliers_do_not_matter(change):
    changed = change(X)
    model = ForestRIClassifier(100, random_state=0).fit(changed[::2], y_train)
    assert np.mean(model.predict(changed[1::2]) == forest(100).predict(X_test)) > 0.97


def test_rows_beyond_one_block_get_the_same_votes():
    model, many = forest(5), np.tile(X_test, (400, 1))
    assert_array_equal(model.votes(many), np.tile(model.votes(X_test), 400))
    assert_array_equal(model.predict(many), np.tile(model.predict(X_test), 400))
    assert_array_equal(model.predict_proba(many), np.tile(model.predict_proba(X_test), (400, 1)))


def test_the_layout_of_the_table_in_memory_does_not_matter():
    backwards = X_train[::-1, ::-1].copy()[::-1, ::-1]
    for table in np.asfortranarray(X_train), backwards, X_train.astype(">f8"):
        model = ForestRIClassifier(9, random_state=0).fit(table, y_train)
        assert_array_equal(model.votes(table), forest(9).votes(X_train))


def test_a_memory_mapped_forest_predicts(tmp_path):
    joblib.dump(forest(9), tmp_path / "forest")
    mapped = joblib.load(tmp_path / "forest", mmap_mode="r")
    assert_array_equal(mapped.votes(X_test), forest(9).votes(X_test))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_pickle_of_format_1_votes_as_it_did_and_pickles_again():
    folder = Path(__file__).parents[1] / "fixtures/pickles"
    model = pickle.loads((folder / "forest-format-1.pickle").read_bytes())
    flowers = load_iris(as_frame=True).data
    for each in model, pickle.loads(pickle.dumps(model)):
        assert_array_equal(each.votes(flowers), np.load(folder / "forest-format-1-votes.npy"))
        assert each.predict(flowers[::50]).tolist() == ["setosa", "versicolor", "virginica"]
    assert_array_equal(model.subset([2, 0]).votes(flowers), model.votes(flowers)[[2, 0]])
    with pytest.raises(ValueError, match="kept no samples"):
        model.prune(flowers, model.predict(flowers), 1)


@pytest.mark.parametrize("unit", [1e-3, 1, -7, 1e30])
def test_a_tree_of_format_1_still_rounds_to_float32_at_its_thresholds(unit):
    rng = np.random.default_rng(0)
    values = np.append(rng.normal(size=200), rng.integers(-9, 9, 100))[:, None] * unit
    old = DecisionTreeClassifier().fit(values, rng.integers(3, size=300))
    tree = SimpleNamespace(nodes=old.tree_, node_votes=old.tree_.value[:, 0].argmax(axis=1))
    model = ForestRIClassifier()
    model.__setstate__({"_trees": [tree, tree], "classes_": old.classes_})
    rounded = old.tree_.threshold.astype(np.float32)
    halves = rounded + np.spacing(rounded) * np.arange(-4, 5)[:, None] / 4
    rows = np.ravel([np.nextafter(halves, -np.inf), halves, np.nextafter(halves, np.inf)])[:, None]
    assert_array_equal(model.votes(rows), [old.predict(rows)] * 2)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_pickles_of_format_4_predict_as_they_did_and_their_seeds_grow_the_same_trees():
    """A forest, its pruned part and a guided one, on rows of which some are equal."""
    stored = (Path(__file__).parents[1] / "fixtures/pickles/forests-format-4.pickle").read_bytes()
    (whole, _), (pruned, _), (guided, _) = models = pickle.loads(stored)
    rows, labels = load_iris().data[:, :2], load_iris().target
    for model, votes in models:
        for each in model, pickle.loads(pickle.dumps(model)), model.subset(range(len(model))):
            assert_array_equal(each.votes(rows + 0.03), votes)
            assert_array_equal(each.predict_proba(rows + 0.03), np.eye(3)[votes].mean(axis=0))
    for old in whole, guided:
        new = clone(old).fit(rows, labels)
        assert_array_equal(new._arrays["thresholds"], old._arrays["thresholds"])
        assert_array_equal(new.predict_proba(rows), old.predict_proba(rows))
    assert_array_equal(whole.prune(rows, labels, 2).votes(rows), pruned.votes(rows))
    with pytest.raises(ValueError, match="cannot have been grown on these"):
        whole.prune(rows[::-1], labels[::-1], 2)
    assert not hasattr(whole, "feature_importances_")
    for needs_counts in whole.to_sklearn, lambda: whole.predict([[1, np.nan]]):
        with pytest.raises(ValueError, match="Fit it again"):
            needs_counts()
