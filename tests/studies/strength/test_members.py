"""Each kind of ensemble gives its members' votes, and what they get right out of bag."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier

from ensemble_lab import ForestRIClassifier, GuidedForestClassifier, strength_correlation
from ensemble_lab.base.errors import InputError
from ensemble_lab.data.scaling import Parts
from ensemble_lab.methods.own.build import seed_estimator
from ensemble_lab.models import tree_batch
from ensemble_lab.studies.strength import estimators
from ensemble_lab.studies.strength.estimators import (
    build_ensemble,
    estimator_members,
    size_parameter,
)
from ensemble_lab.studies.strength.guidance import compare_forests
from ensemble_lab.studies.strength.members import forest_members, unpacked

X, y = make_classification(200, 9, n_informative=5, n_classes=3, random_state=0)
PARTS = Parts(np.arange(200) < 123, X[:123], y[:123], X[123:], y[123:])
BAYES = {"estimator": "sklearn.naive_bayes.GaussianNB"}
BAGGING = {"estimator": "sklearn.ensemble.BaggingClassifier", "params": {"max_features": 4}}
PIPED = [["fewer", {"estimator": "sklearn.decomposition.PCA", "params": {"n_components": 5}}]]


def sklearns(name, **params):
    return {"estimator": f"sklearn.{name}", "params": params}


def members(spec, parts=PARTS):
    sized = size_parameter(spec, "methods.m", {}, 1)
    options = {"key": "methods.m", "setting": {}, "seed": 3}
    return estimator_members(parts, spec=spec, trees=7, sized=sized, **options)


class Given:
    def __init__(self, votes):
        self.votes = lambda X: votes

    def fit(self, X, y):
        assert set(y) == set(range(len(set(y))))


@pytest.fixture
def given(monkeypatch):
    def members_of(votes, parts=PARTS):
        monkeypatch.setattr(estimators, "build_estimator", lambda *_: Given(votes))
        return estimator_members(
            parts, spec={}, key="methods.m", setting={}, seed=3, trees=7, fewest=2
        )

    return members_of


@pytest.mark.parametrize("kind", [ForestRIClassifier, GuidedForestClassifier])
def test_the_studys_forests_are_the_librarys_in_any_batches(kind, monkeypatch):
    expected = members(
        {"estimator": f"ensemble_lab.{kind.__name__}", "params": {"max_features": 3}}
    )
    seeded = kind(7, max_features="sqrt")
    seed_estimator(seeded, 3)
    monkeypatch.setattr(tree_batch, "_BATCH_CELLS", 300)
    messages, guided = [], kind is GuidedForestClassifier
    options = {"seed": seeded.random_state, "threads": 2, "progress": messages.append}
    found = forest_members(PARTS, trees=7, max_features="sqrt", guided=guided, **options)
    assert_array_equal(found.votes, seeded.fit(X[:123], y[:123]).votes(X[123:]))
    assert_array_equal(found.votes, expected.votes)
    assert_array_equal(found.out_of_bag, expected.out_of_bag)
    assert messages[-1] == "7 of 7 trees"


@pytest.mark.parametrize(
    ("spec", "leaves_rows_out"),
    [
        (BAGGING, True),
        (sklearns("ensemble.BaggingClassifier", bootstrap_features=True, bootstrap=False), False),
        (sklearns("ensemble.ExtraTreesClassifier", n_estimators=100), False),
        (sklearns("ensemble.RandomForestClassifier"), True),
        ({"estimator": "ensemble_lab.ExtraTreesClassifier"}, False),
        ({"estimator": "ensemble_lab.ExtraTreesClassifier", "params": {"bootstrap": True}}, True),
        (sklearns("pipeline.Pipeline", steps=[*PIPED, ["bag", BAGGING]]), True),
    ],
)
def test_unpruned_trees_votes_add_up_to_scikit_learns_probabilities(spec, leaves_rows_out):
    model = build_ensemble(spec, "m", {size_parameter(spec, "m", {}, 1): 7})
    seed_estimator(model, 3)
    found = members(spec)
    assert found.votes.shape == (7, 77)
    expected = model.fit(X[:123], y[:123]).predict_proba(X[123:])
    assert_allclose(np.eye(3)[found.votes].mean(axis=0), expected)
    assert (found.out_of_bag is not None) == leaves_rows_out


def test_baggings_marks_are_each_members_hits_on_its_own_features_outside_its_sample():
    model = BaggingClassifier(n_estimators=7, max_features=4)
    seed_estimator(model, 3)
    model.fit(X[:123], y[:123])
    for index, marks in enumerate(unpacked(members(BAGGING).out_of_bag)):
        said = model.estimators_[index].predict(X[:123, model.estimators_features_[index]])
        sample = set(model.estimators_samples_[index])
        expected = [0 if i in sample else 1 if said[i] == y[i] else -1 for i in range(123)]
        assert marks.tolist() == [*expected, 0, 0, 0, 0, 0]


def test_the_marks_are_of_the_rows_as_the_last_step_learnt_them():
    # Fitted, this encoder gives each training row its own class. While it fits, it does not.
    names = np.arange(200.0)[:, None]
    parts = Parts(PARTS.train, names[:123], y[:123] % 2, names[123:], y[123:] % 2)
    for last in "ensemble_lab.ForestRIClassifier", "sklearn.ensemble.RandomForestClassifier":
        steps = [["code", sklearns("preprocessing.TargetEncoder")], ["last", {"estimator": last}]]
        marks = unpacked(members(sklearns("pipeline.Pipeline", steps=steps), parts).out_of_bag)
        assert np.mean(marks[marks != 0] == 1) < 0.75


def test_a_voting_classifier_has_its_own_members():
    voters = [["a", BAYES], ["b", "drop"], ["c", sklearns("dummy.DummyClassifier")]]
    found = members(sklearns("ensemble.VotingClassifier", estimators=voters))
    assert [len(set(votes)) for votes in found.votes] == [3, 1]
    with pytest.raises(InputError, match="3 does not fit in m, which has 2 members"):
        size_parameter(sklearns("ensemble.VotingClassifier", estimators=voters), "m", {}, 3)


def test_a_users_votes_keep_their_classes_where_the_training_part_lacks_one(given):
    found = given([[0.0, 1.0] * 38 + [1.0]] * 2, PARTS._replace(y_train=y[:123] // 2 * 2))
    assert (found.votes[0, :2].tolist(), found.out_of_bag) == ([0, 2], None)


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        (np.zeros((77, 5)), r"members × rows.*\(77, 5\)"),
        (np.zeros(77), "members × rows"),
        (np.full((2, 77), 0.5), "one of the classes"),
        (np.full((2, 77), -1), "one of the classes"),
        (np.full((2, 77), "a"), "one of the classes"),
        (np.zeros((1, 77)), "strength.sizes: a sub-forest of 2 does not fit.* has 1 member"),
    ],
)
def test_votes_that_are_no_classes_by_member_and_row_are_refused(given, votes, message):
    with pytest.raises(InputError, match=message):
        given(votes)


@pytest.mark.parametrize(
    "spec",
    [
        BAYES,
        sklearns("ensemble.AdaBoostClassifier"),
        sklearns("ensemble.GradientBoostingClassifier"),
        sklearns("ensemble.BaggingRegressor"),
        sklearns("ensemble.VotingClassifier", estimators=[["a", BAYES]], weights=[2]),
        {"estimator": "ensemble_lab.ECOCClassifier"},
    ],
)
def test_an_estimator_without_equal_votes_for_classes_is_refused_unfitted(spec):
    with pytest.raises(InputError, match="has no members that each cast an equal vote"):
        build_ensemble(spec, "m", {})


def test_both_forests_are_measured_as_the_librarys_of_each_size():
    rows = list(compare_forests(PARTS, [4, 15], seed=5, max_features="sqrt"))
    assert [(row["forest"], row["trees"]) for row in rows[1:3]] == [
        ("forest", 15),
        ("guided-forest", 4),
    ]
    for row in rows:
        kind = ForestRIClassifier if row.pop("forest") == "forest" else GuidedForestClassifier
        model = kind(row.pop("trees"), max_features="sqrt", random_state=5).fit(X[:123], y[:123])
        assert row == strength_correlation(model.votes(X[123:]), y[123:])._asdict()
