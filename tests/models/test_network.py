import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_moons

from ensemble_lab import LMNetClassifier
from ensemble_lab.models.network_batch import nguyen_widrow

X, y = make_moons(200, noise=0.1, random_state=0)


def network(**parameters):
    return LMNetClassifier(random_state=0, **parameters)


def test_learns_a_curved_boundary():
    assert network().fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.95


def test_outputs_approach_the_targets_not_zero_and_one():
    rows, sides = [[0], [0], [0], [1], [1], [1]], [0, 0, 0, 1, 1, 1]
    outputs = [
        LMNetClassifier(random_state=seed).fit(rows, sides).predict_proba([[0], [1]])[:, 1]
        for seed in range(20)
    ]
    assert_allclose(np.median(outputs, axis=0), [0.1, 0.9], atol=0.15)


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e-200, 0), (1e300, 0)])
def test_units_and_offsets_of_features_do_not_matter(scale, offset):
    moved = X * scale + offset
    expected = network(max_epochs=2).fit(X, y).predict_proba(X)
    assert_allclose(network(max_epochs=2).fit(moved, y).predict_proba(moved), expected, atol=0.01)


def test_a_feature_that_was_constant_in_training_is_ignored():
    model = network().fit(np.column_stack([X, np.full(200, 5.0)]), y)
    low, high = (model.predict_proba(np.column_stack([X, np.full(200, v)])) for v in (5, 1e300))
    assert_array_equal(low, high)


def test_rows_far_outside_the_training_range_get_finite_outputs():
    outputs = network().fit(X * 1e-9, y).predict_proba([[1e308, -1e308], [1e40, 1e40]])
    assert ((outputs >= 0) & (outputs <= 1)).all()


def test_first_weights_are_nguyen_widrows():
    [start] = nguyen_widrow(1, 3, 5, np.random.default_rng(0))
    biases, weights, bias, outgoing = np.split(start, [5, 20, 21])
    gain = 0.7 * 5 ** (1 / 3)
    u, v = weights.reshape(3, 5) / (8 * gain), outgoing / 5.6
    assert_allclose([*np.linalg.norm(u, axis=0), np.linalg.norm(v)], 1, rtol=1e-6)
    spread = np.linspace(-1, 1, 5) * np.sign(u[0])
    assert_allclose(biases, 4 * gain * (spread - u.sum(axis=0)), atol=1e-5)
    assert_allclose(bias, -2.8 * v.sum(), atol=1e-5)


def test_three_classes_are_sent_to_ecoc():
    with pytest.raises(ValueError, match="3 classes: use ECOCClassifier"):
        network().fit(X, np.arange(200) % 3)


@pytest.mark.parametrize("name", ["hidden", "max_epochs"])
@pytest.mark.parametrize("value", [0, 2.5, "8", True, None])
def test_bad_parameters_are_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"{name} must be a whole number"):
        network(**{name: value}).fit(X, y)
