"""What users of scikit-learn's forests expect. ``trees/test_options`` has the literal trees."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.datasets import load_digits, load_wine
from sklearn.feature_selection import SelectFromModel
from sklearn.metrics import balanced_accuracy_score

from ensemble_lab import ExtraTreesClassifier, ForestRIClassifier, GuidedForestClassifier

X, y = load_wine(return_X_y=True)
FORESTS = ForestRIClassifier, GuidedForestClassifier, ExtraTreesClassifier
PEERS = {
    ForestRIClassifier: ensemble.RandomForestClassifier,
    ExtraTreesClassifier: ensemble.ExtraTreesClassifier,
}


@pytest.mark.parametrize("kind", PEERS)
@pytest.mark.parametrize(
    "options",
    [
        {"max_features": "log2"},
        {"max_features": None, "max_depth": 2},
        {"max_features": 3, "min_samples_leaf": 8, "bootstrap": True, "max_samples": 0.6},
        {"max_features": 3, "min_samples_split": 30, "bootstrap": False, "class_weight": {0: 7.5}},
    ],
    ids=str,
)
def test_probabilities_and_importances_agree_with_scikit_learns(kind, options):
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    ours = kind(4000, random_state=0, **options).fit(gappy[::2], y[::2])
    theirs = PEERS[kind](200, criterion="entropy", random_state=0, **options)
    theirs.fit(gappy[::2], y[::2])
    each = np.array([tree.predict_proba(gappy[1::2]) for tree in theirs.estimators_])
    noise = np.sqrt(each.var(axis=0).mean() / 200)
    differences = ours.predict_proba(gappy[1::2]) - each.mean(axis=0)
    assert np.sqrt(np.mean(differences**2)) < 2 * noise
    shares = ours.subset(range(500)).feature_importances_
    assert np.abs(shares - theirs.feature_importances_).mean() < 0.012


@pytest.mark.parametrize("kind", [ForestRIClassifier, ExtraTreesClassifier])
def test_whole_weights_are_repeated_rows_where_the_draws_follow_their_total(kind):
    weights = np.random.default_rng(0).integers(4, size=len(y))
    model = kind(20, bootstrap=True, max_samples=1.0, max_features=1, random_state=0)
    weighted = model.fit(X, y, weights).predict_proba(X[weights > 0])
    repeated = model.fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert np.abs(repeated.predict_proba(X[weights > 0]) - weighted).mean() < 0.005


@pytest.mark.parametrize("kind", FORESTS)
@pytest.mark.parametrize("weight", [1, 2.0**-900, 2.0**900])
def test_equal_weights_change_nothing_and_the_users_array_is_left_alone(kind, weight):
    weights, options = np.full(len(y), weight), {"class_weight": {0: 2}, "random_state": 0}
    weighted = kind(9, **options).fit(X, y, weights)
    assert_allclose(weighted.predict_proba(X), kind(9, **options).fit(X, y).predict_proba(X))
    assert (weights == weight).all()


@pytest.mark.parametrize("weights", [-np.ones(178), np.zeros(178), np.full(178, np.nan), [1, 2]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="eight"):
        ForestRIClassifier(2).fit(X, y, weights)


@pytest.mark.parametrize(
    "options",
    [
        {"criterion": "gini"},
        {"max_depth": 0},
        {"min_samples_split": 1},
        {"min_samples_leaf": 1.5},
        {"min_weight_fraction_leaf": 0.6},
        {"max_samples": 0},
        {"max_samples": np.inf},
        {"max_samples": 10**10},
        {"max_samples": 0.5, "bootstrap": False},
        {"oob_score": True, "bootstrap": False},
        {"oob_score": "yes"},
        {"bootstrap": "no"},
        {"class_weight": "even"},
    ],
    ids=str,
)
def test_a_bad_option_is_refused_by_its_name(options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} "):
        ForestRIClassifier(2, **options).fit(X, y)


@pytest.mark.parametrize("kind", FORESTS)
def test_infinity_is_refused_and_pandas_gaps_are_gaps(kind):
    frame = pd.DataFrame(X.round()).astype("Int64").mask(np.eye(*X.shape) > 0)
    values = frame.to_numpy(float, na_value=np.nan)
    model = kind(5, random_state=0).fit(frame, y)
    assert_array_equal(model.apply(frame), kind(5, random_state=0).fit(values, y).apply(values))
    for call in model.predict, lambda rows: model.fit(rows, y):
        with pytest.raises(ValueError, match="infinity"):
            call(np.nan_to_num(values, nan=-np.inf))


def test_class_weights_are_by_label():
    names = np.array(["c", "a", "b"])[y]
    model = ExtraTreesClassifier(3, min_samples_split=500, class_weight={"a": 0, "c": 2})
    assert_allclose(model.fit(X, names).predict_proba(X[:1]), [np.array([0, 48, 2 * 59]) / 166])


def test_the_out_of_bag_score_takes_a_function_and_belongs_to_one_fit():
    model = ForestRIClassifier(50, oob_score=balanced_accuracy_score, random_state=0).fit(X, y)
    assert model.oob_score_ == balanced_accuracy_score(y, model.oob_decision_function_.argmax(1))
    assert not hasattr(model.subset([0]), "oob_score_")
    assert not hasattr(model.set_params(oob_score=False).fit(X, y), "oob_decision_function_")


@pytest.mark.parametrize("kind", PEERS)
def test_threads_change_no_probability(kind):
    rows, labels = load_digits(return_X_y=True)
    one, three = (kind(60, min_samples_leaf=3, random_state=0, n_jobs=jobs) for jobs in (1, 3))
    expected = one.fit(rows, labels).predict_proba(rows)
    assert_array_equal(three.fit(rows, labels).predict_proba(rows), expected)


def test_a_subset_keeps_its_trees_mixed_leaves():
    model = ForestRIClassifier(3, max_depth=2, random_state=0).fit(X, y)
    each = [model.estimators_[number].predict_proba(X) for number in (2, 0, 2)]
    assert_allclose(model.subset([2, 0, 2]).predict_proba(X), np.mean(each, axis=0))


def test_limited_and_weighted_trees_are_pruned_on_their_own_rows_only():
    model = ForestRIClassifier(30, max_depth=1, max_samples=0.5, class_weight="balanced")
    assert len(model.set_params(random_state=0).fit(X, y).prune(X, y, 4)) == 4
    for rows, labels in (X[::-1], y[::-1]), (X, y[::-1]), (X[1:], y[1:]):
        with pytest.raises(ValueError, match="cannot have been grown on these"):
            model.prune(rows, labels, 4)
    with pytest.raises(ValueError, match="Without bootstrap"):
        ExtraTreesClassifier(5).fit(X, y).prune(X, y, 2)


def test_scikit_learn_selects_features_by_the_importances():
    padded = np.column_stack([X[:, 6], np.random.default_rng(0).random((len(y), 4))])
    chosen = SelectFromModel(ForestRIClassifier(50, random_state=0)).fit(padded, y)
    assert chosen.get_support(indices=True).tolist() == [0]
    assert not ForestRIClassifier(2).fit(0 * X, y).feature_importances_.any()


def test_a_share_of_weights_that_sum_to_one_is_warned_of():
    with pytest.warns(UserWarning, match="low number of draws: 1"):
        ForestRIClassifier(2, max_samples=0.5).fit(X, y, np.full(len(y), 1 / len(y)))


def test_with_weights_equal_rows_of_different_classes_give_their_shares_and_not_a_vote():
    rows, labels = np.zeros((400, 1)), np.arange(400) % 4 == 0
    model = ForestRIClassifier(random_state=0)
    assert model.fit(rows, labels).predict_proba(rows[:1]).tolist() == [[1, 0]]
    model.set_params(class_weight={True: 2}).fit(rows, labels)
    assert_allclose(model.predict_proba(rows[:1]), [[0.6, 0.4]], atol=0.01)
