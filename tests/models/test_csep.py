import numpy as np
import pytest
from numpy.testing import assert_allclose

from ensemble_lab import csep_weights
from ensemble_lab.models.codes import named_code, random_code


def weights_by_pairs(outputs, y, code):
    """The paper's Figure 1."""
    right = outputs.round() == code[y]
    weights = np.zeros(code.shape)
    for p, q in np.ndindex(len(y), len(y)):
        if y[p] != y[q]:
            weights[y[p]] += right[p] & right[q]
            weights[y[p]] -= ~right[p] & ~right[q]
    weights = weights.clip(0)
    return weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_weights_equal_the_papers_count_over_pairs(classes):
    rng = np.random.default_rng(classes)
    y, code = rng.integers(classes, size=60), random_code(classes, 25, rng)
    outputs = 0.1 * code[y] + 0.9 * rng.random((60, 25))
    weights = csep_weights(outputs, y, code)
    assert (weights == 0).any()
    assert_allclose(weights, weights_by_pairs(outputs, y, code))


@pytest.mark.parametrize("name", ["one-vs-one", "sparse"])
def test_a_column_that_leaves_classes_out_is_judged_on_its_own_classes(name):
    rng = np.random.default_rng(0)
    y, code = rng.choice(5, 200, p=[0.1, 0.1, 0.2, 0.2, 0.4]), named_code(name, 5, 25, rng)
    outputs = 0.2 * np.nan_to_num(code[y]) + 0.8 * rng.random((200, code.shape[1]))
    expected = np.zeros(code.shape)
    for i, j in np.argwhere(~np.isnan(code)):
        right, own = outputs[:, j].round() == code[y, j], ~np.isnan(code[y, j])
        expected[i, j] = max(0, right[y == i].mean() + right[own & (y != i)].mean() - 1)
    assert_allclose(csep_weights(outputs, y, code), expected / expected.sum(axis=1)[:, None])


def test_equal_weights_are_for_the_columns_that_have_the_class():
    code = np.array([[0, 0, np.nan], [1, np.nan, 0], [np.nan, 1, 1]])
    assert_allclose(csep_weights(1 - np.nan_to_num(code), [0, 1, 2], code), ~np.isnan(code) / 2)


def test_a_class_that_no_column_separates_gets_equal_weights():
    code = np.array([[0, 1], [1, 0]])
    assert_allclose(csep_weights(1 - code, [0, 1], code), 0.5)


def test_a_class_without_rows_gets_equal_weights():
    weights = csep_weights([[0, 0], [1, 1]], [0, 1], [[0, 1], [1, 0], [1, 1]])
    assert_allclose(weights, [[1, 0], [1, 0], [0.5, 0.5]])


@pytest.mark.parametrize(
    ("outputs", "y", "code", "message"),
    [
        ([[0.1], [0.9]], [0, 1, 1], [[0], [1]], "their shapes are"),
        ([[0.1], [0.9]], [0, 2], [[0], [1]], "class indices from 0 to 1"),
        ([[0.1], [0.9]], ["a", "b"], [[0], [1]], "class indices"),
        ([[0.1], [0.9]], [0, 1], [[-1], [1]], "only 0 and 1"),
        ([[0.1], [np.nan]], [0, 1], [[0], [1]], "must lie in"),
        ([[-2.0], [2.0]], [0, 1], [[0], [1]], "must lie in"),
    ],
)
def test_bad_input_is_refused(outputs, y, code, message):
    with pytest.raises(ValueError, match=message):
        csep_weights(outputs, y, code)
