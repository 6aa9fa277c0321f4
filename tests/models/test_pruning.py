import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError

from ensemble_lab import ForestRIClassifier, GuidedForestClassifier
from ensemble_lab.models.pruning import choose_members
from models.trees import literal

WINE = load_wine(as_frame=True)
X, y = WINE.data, WINE.target.map({0: "c", 1: "a", 2: "b"})
ORDER = np.random.default_rng(0).permutation(len(y))


@pytest.fixture(scope="module")
def forest():
    return ForestRIClassifier(30, random_state=0).fit(X, y)


@pytest.mark.parametrize("kind", [ForestRIClassifier, GuidedForestClassifier])
@pytest.mark.parametrize("trees", [[11], [7, 0, 7, -1], range(12), np.arange(12) % 3 == 1])
def test_a_subset_votes_as_the_same_rows_of_votes_and_leaves_the_forest_whole(kind, trees):
    whole = kind(12, random_state=0).fit(X[::2], y[::2])
    votes = whole.votes(X)
    part = pickle.loads(pickle.dumps(whole.subset(trees)))
    assert (type(part), part.n_estimators) == (kind, len(votes[trees]))
    assert_array_equal(part.votes(X), votes[trees])
    shares = np.eye(3)[votes[trees]].mean(axis=0)
    assert_allclose(part.predict_proba(X), shares)
    assert_array_equal(part.predict(X), whole.classes_[shares.argmax(axis=1)])
    assert_array_equal(part.subset([-1]).votes(X), votes[trees][-1:])
    assert (whole.n_estimators, whole.votes(X).tolist()) == (12, votes.tolist())


@pytest.mark.parametrize("trees", [[], [30], [0.5], 3, [[1]], ["a"], [False] * 30, [True], None])
def test_a_subset_that_is_no_list_of_trees_is_refused(forest, trees):
    with pytest.raises(ValueError, match="indices into the 30 trees"):
        forest.subset(trees)


@pytest.mark.parametrize("seed", range(20))
def test_each_step_adds_the_member_with_the_least_literal_loss(seed):
    rng = np.random.default_rng(seed)
    members, rows = rng.integers(1, 40), rng.choice([1, 3, 10, 300])
    marks = rng.choice([-1, 0, 1], (members, rows), p=rng.dirichlet([1, 2, 2])).astype(np.int8)
    assert choose_members(marks, members).tolist() == literal.pruned(marks, members)


def test_pruning_chooses_on_the_votes_outside_each_trees_sample(forest):
    votes, classes = forest.votes(X), forest.classes_.searchsorted(y)
    in_bag = literal.samples(forest._arrays["seeds"], votes, classes, guided=False) > 0
    chosen = literal.pruned(np.where(in_bag, 0, np.where(votes == classes, 1, -1)), 8)
    pruned = forest.prune(X, y, 8)
    assert_array_equal(pruned.votes(X), votes[chosen])
    assert_array_equal(pruned.prune(X, y, 3).votes(X), votes[chosen[:3]])


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (X.iloc[ORDER], y.iloc[ORDER]),
        (X[:-20], y[:-20]),
        (X, y.iloc[ORDER]),
        (X / 2, y),
        (X, WINE.target),
    ],
    ids=["shuffled", "fewer", "other labels", "other units", "other names"],
)
def test_pruning_on_other_rows_than_those_of_the_fit_is_refused(forest, rows, labels):
    with pytest.raises(ValueError, match="rows that the forest was fitted on"):
        forest.prune(rows, labels, 5)


def test_equal_rows_of_different_classes_are_not_taken_for_other_rows():
    rows, labels = literal.table(np.random.default_rng(0), 200, 3, ["distinct", "noise"])
    pruned = ForestRIClassifier(30, random_state=0).fit(rows, labels).prune(rows, labels, 4)
    assert len(pruned.votes(rows)) == 4


@pytest.mark.parametrize(("size", "message"), [(31, "only 30 trees"), (0, "size must be")])
def test_a_size_that_the_forest_cannot_give_is_refused(forest, size, message):
    with pytest.raises(ValueError, match=message):
        forest.prune(X, y, size)


def test_an_unfitted_forest_has_no_trees_to_choose():
    with pytest.raises(NotFittedError):
        ForestRIClassifier().prune(X, y, 1)
    with pytest.raises(NotFittedError):
        GuidedForestClassifier().subset([0])
