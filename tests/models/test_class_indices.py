"""What the library's functions take as classes."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

from ensemble_lab import bias_variance, csep_weights, select_trees, strength_correlation

X, y = load_iris(return_X_y=True)
FOREST = RandomForestClassifier(9, max_depth=2, random_state=0).fit(X, y + 1)
VOTES = np.array([tree.predict(X) for tree in FOREST.estimators_])

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def searched(votes, y):
    return select_trees(votes, y, 3, generations=2, random_state=0)["error"].tolist()


@pytest.mark.parametrize("function", [bias_variance, strength_correlation, searched])
class TestEachFunction:
    def test_takes_whole_floats(self, function):
        assert VOTES.dtype == float
        assert function(VOTES, y.astype(float)) == function(VOTES.astype(int), y)

    @pytest.mark.parametrize("value", [0.5, np.nan, np.inf, 1e30])
    def test_refuses_other_floats(self, function, value):
        with pytest.raises(ValueError, match="integer class indices, not fractions or NaN"):
            function(np.where(VOTES == 2, value, VOTES), y)

    @pytest.mark.parametrize(
        ("votes", "labels"),
        [
            (VOTES, y + 1),
            (VOTES + 1, y),
            (VOTES, 2 * y + 2),
            (VOTES, 10 * y),
            (VOTES[:, :100], y[:100] + 1),
        ],
    )
    def test_warns_where_the_two_count_differently(self, function, votes, labels):
        with pytest.warns(UserWarning, match="count the classes differently"):
            function(votes, labels)


@pytest.mark.parametrize(
    ("votes", "labels"),
    [
        (VOTES + 1, y + 1),
        (VOTES[:, 50:], y[50:]),
        (VOTES[:, :100], y[:100]),
        (np.zeros_like(VOTES), y),
        ((VOTES + 1) % 3, y),
    ],
    ids=["both from 1", "no row of the first", "no row of the last", "one vote", "all wrong"],
)
def test_a_class_without_rows_or_votes_draws_no_warning(votes, labels):
    assert bias_variance(votes, labels).error == pytest.approx(np.mean(votes != labels))


def test_the_weights_take_whole_floats():
    weights = csep_weights([[0.2, 0.7], [0.9, 0.6]], [0.0, 1.0], [[0.0, 1.0], [1.0, 0.0]])
    assert weights.tolist() == [[1, 0], [1, 0]]
