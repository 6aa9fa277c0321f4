import numpy as np
import pytest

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
