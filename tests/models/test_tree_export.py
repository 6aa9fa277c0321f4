import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_iris, load_wine
from sklearn.preprocessing import scale
from sklearn.tree import export_text

from ensemble_lab import ExtraTreesClassifier, ForestRIClassifier, GuidedForestClassifier

pytestmark = pytest.mark.filterwarnings("error")
X, y = load_iris(return_X_y=True)
# Few enough features for equal rows of different classes, and for rows right on a threshold.
X = X[:, :2]
FORESTS = [
    ForestRIClassifier(30, oob_score=True),
    ForestRIClassifier(30, max_depth=3, class_weight="balanced_subsample"),
    GuidedForestClassifier(30),
    ExtraTreesClassifier(30, class_weight={0: 0.3}),
]


def assert_same(ours, theirs, rows):
    assert_array_equal(theirs.apply(rows), ours.apply(rows))
    assert_allclose(theirs.predict_proba(rows), ours.predict_proba(rows), atol=1e-12)


@pytest.mark.parametrize("forest", FORESTS, ids=repr)
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_scikit_learns_forest_predicts_the_same_on_decimals_and_gaps(forest, kind):
    rng = np.random.default_rng(0)
    rows = np.where(rng.random(X.shape) < 0.1, np.nan, X).astype(kind)
    ours = clone(forest).set_params(random_state=0).fit(rows, y)
    theirs = pickle.loads(pickle.dumps(ours.to_sklearn()))
    assert type(theirs).__module__.startswith("sklearn.")
    assert_same(ours, theirs, rows)
    assert_same(ours, theirs, (X + rng.integers(-9, 9, X.shape) / 20).round(2).astype(kind))
    assert_allclose(theirs.feature_importances_, ours.feature_importances_, atol=1e-9)
    assert clone(theirs).fit(rows, y).score(rows, y) > 0.6


def test_labels_names_and_depths_carry_over():
    wine = load_wine(as_frame=True)
    ours = ForestRIClassifier(5, max_depth=2, random_state=0).fit(
        wine.data, wine.target.astype(str)
    )
    theirs = ours.to_sklearn()
    assert_array_equal(theirs.predict(wine.data), ours.predict(wine.data))
    assert [tree.get_depth() for tree in ours.estimators_] == [2] * 5
    assert export_text(ours.estimators_[-1]) == export_text(theirs.estimators_[4])
    assert len(ours.estimators_[1:3]) == 2


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_on_a_scaled_grid_known_values_go_where_they_did_and_others_are_warned_of(stored):
    rows = scale(X)
    whole = ForestRIClassifier(100, random_state=0).fit(stored(rows[:, :1]), y)
    rows_seen = rows[:, :1]
    assert_array_equal(whole.estimators_[7].apply(rows_seen), whole.apply(rows_seen)[:, 7])
    ours = ForestRIClassifier(100, random_state=0).fit(stored(rows[::4]), y[::4])
    with pytest.warns(UserWarning, match=r"on the threshold the other way.*to_sklearn\(X\)"):
        theirs = ours.to_sklearn()
    assert_same(ours, theirs, rows[::4])
    assert (theirs.apply(rows) != ours.apply(rows)).any()
    assert_same(ours, ours.to_sklearn(stored(rows)), rows)


def test_full_grids_and_continuous_features_need_no_warning_and_only_grids_are_kept():
    rng = np.random.default_rng(0)
    rows = scale(np.column_stack([rng.integers(9, size=(600, 2)), rng.normal(size=600)]))
    ours = ForestRIClassifier(30, random_state=0).fit(rows[::2], rng.integers(2, size=300))
    assert_same(ours, ours.set_params(max_features=50).to_sklearn(), rows)
    assert ours._levels.real.tolist() == [0] * 9 + [1] * 9


def test_thresholds_survive_a_tool_that_keeps_them_as_float32():
    tree = ForestRIClassifier(1, random_state=0).fit(X, y).estimators_[0].tree_
    assert_array_equal(tree.threshold.astype(np.float32), tree.threshold)


def test_neighbours_in_float32_are_still_parted():
    steps = np.arange(40)
    rows = 1 + (steps + np.random.default_rng(0).uniform(-0.49, 0.49, 40))[:, None] * 2.0**-23
    ours = ForestRIClassifier(1, bootstrap=False).fit(rows, steps % 2)
    assert_array_equal(ours.to_sklearn().predict(rows), steps % 2)


@pytest.mark.parametrize("rows", [X + 1e9, X * 1e300, X * 1e-300])
def test_it_says_when_float32_cannot_make_the_splits(rows):
    ours = ForestRIClassifier(3, random_state=0).fit(rows, y)
    with pytest.warns(UserWarning, match=r"float32, \d+ splits, on the features \[0, 1\]"):
        ours.to_sklearn()
    with pytest.warns(UserWarning, match=r"float32, \d+ of the 150 rows"):
        ours.to_sklearn(rows)
