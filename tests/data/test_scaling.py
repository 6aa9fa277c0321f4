import numpy as np
import pytest
from scipy import stats

from ensemble_lab.data.scaling import Scaling


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_scaling_is_filling_with_the_mean_then_standardising(unit):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((40, 3)) < 0.2, np.nan, rng.normal(5, 2, (40, 3)))
    filled = np.where(np.isnan(X), np.nanmean(X[:25], axis=0), X)
    expected = (filled - filled[:25].mean(axis=0)) / filled[:25].std(axis=0)
    assert Scaling.of(unit * X[:25]).apply(unit * X) == pytest.approx(expected, abs=1e-12)


def test_columns_that_training_shows_as_constant_or_empty_become_zero():
    train = np.array([[0.1, 0.3, np.nan, 0], [0.1, 0.1 + 0.2, np.nan, 0], [0.1, 0.3, np.nan, 0]])
    assert not Scaling.of(train).apply(np.full((2, 4), 9.0)).any()


def test_filling_alone_keeps_every_known_value():
    X = np.array([[1e300, 1], [1, np.nan], [2, 5], [3, np.nan]])
    assert Scaling.of(X[:3]).fill(X).tolist() == [[1e300, 1], [1, 3], [2, 5], [3, 3]]


@pytest.mark.parametrize("value", [0.1, -0.3, 1e-9, 1e300])
def test_a_constant_features_gaps_get_exactly_its_value(value):
    for rows in range(1, 40):
        X = np.array([[value, np.nan]] * rows + [[np.nan, np.nan]])
        assert Scaling.of(X).fill(X)[-1].tolist() == [value, 0]


@pytest.mark.parametrize("far", [1e40, 1e300, -1.7e308])
def test_a_far_test_cell_keeps_its_side_and_can_be_squared_in_float32(far):
    scaled = Scaling.of(np.array([[0.0], [0.01]])).apply(np.array([[far], [0.01]]))
    assert scaled[:, 0].tolist() == [np.sign(far) * 1e15, 1]


def test_robust_scaling_turns_a_heavy_tail_into_normal_scores_and_leaves_the_rest():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.lognormal(0, 3, 99), rng.normal(size=99), rng.random(99) < 0.05])
    scaling = Scaling.of(X)
    found = scaling.apply_robustly(X)
    assert found[:, 0] == pytest.approx(
        stats.zscore(stats.norm.ppf((stats.rankdata(X[:, 0]) - 0.5) / 99))
    )
    np.testing.assert_array_equal(found[:, 1:], scaling.apply(X)[:, 1:])


@pytest.mark.parametrize("far", [1e6, 1e300, -1.7e308])
@pytest.mark.parametrize("count", [1, 900])
def test_robust_scaling_keeps_the_order_and_the_spread_beside_a_far_value(far, count):
    near = np.sort(np.random.default_rng(0).normal(size=1000))
    scaling = Scaling.of(np.append(near, [far] * count)[:, None])
    found = scaling.apply_robustly(np.r_[-1.7e308, near, 1.7e308, np.nan][:, None])[:, 0]
    assert (np.diff(found[:-1]) >= 0).all()
    assert found[1:-2].std() > 0.5
    assert (np.abs(found).max() < 5, found[-1]) == (True, 0)
