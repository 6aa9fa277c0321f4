import numpy as np
import pytest
from numpy.testing import assert_allclose

from ensemble_lab.models.codes import check_code, class_probabilities, code_distances, random_code


@pytest.mark.parametrize(
    ("classes", "columns"), [(2, 1), (3, 2), (3, 200), (8, 3), (19, 5), (19, 200), (300, 9)]
)
def test_random_codes_have_distinct_rows_and_balanced_columns(classes, columns):
    for seed in range(10):
        code = random_code(classes, columns, np.random.default_rng(seed))
        assert np.unique(code, axis=0).shape == (classes, columns)
        assert set(code.flat) == {0, 1}
        assert set(code.sum(axis=0)) <= {classes // 2, (classes + 1) // 2}


def test_random_codes_draw_every_balanced_column():
    assert np.unique(random_code(5, 400, np.random.default_rng(0)), axis=1).shape == (5, 20)


def test_too_few_columns_are_refused_with_the_number_needed():
    with pytest.raises(ValueError, match=r"3 cannot tell 9 classes apart\. Use at least 4"):
        random_code(9, 3, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ([[0, 1], [1, 0], [0, 1]], "Rows 0 and 2 of code are equal"),
        ([[0], [1], [1]], "Too few columns"),
        ([[0, 1], [1, 0]], "a row for each of the 3 classes"),
        ([0, 1, 1], "a row for each of the 3 classes"),
        ([[-1, 1], [1, -1], [1, 1]], "only 0 and 1"),
        ([[0, 0.5], [1, 0], [1, 1]], "only 0 and 1"),
    ],
)
def test_bad_codes_are_refused(code, message):
    with pytest.raises(ValueError, match=message):
        check_code(code, 3)


@pytest.mark.parametrize("decoding", ["l1", "hamming"])
def test_distances_are_the_weighted_sum_of_differences(decoding):
    rng = np.random.default_rng(0)
    outputs, code, weights = rng.random((30, 12)), random_code(5, 12, rng), rng.random((5, 12))
    scores = outputs.round() if decoding == "hamming" else outputs
    literal = (weights * np.abs(scores[:, None] - code)).sum(axis=2)
    assert_allclose(code_distances(outputs, code, weights, decoding), literal, atol=1e-11)


def test_hamming_ties_go_to_the_first_class():
    rng = np.random.default_rng(0)
    outputs, code = rng.random((500, 200)), random_code(7, 200, rng)
    mismatches = (outputs.round()[:, None] != code).sum(axis=2)
    distances = code_distances(outputs, code, np.full(code.shape, 1 / 200), "hamming")
    assert (distances.argmin(axis=1) == mismatches.argmin(axis=1)).all()


@pytest.mark.parametrize("classes", [2, 3, 11, 250])
def test_probabilities_sum_to_one_and_keep_the_order_of_distances_with_its_ties(classes):
    choices = [0, 1e-12, 0.3, 0.5, 0.5 + 1e-12, 1]
    distances = np.random.default_rng(0).choice(choices, size=(300, classes))
    found = class_probabilities(distances)
    np.testing.assert_allclose(found.sum(axis=1), 1)
    np.testing.assert_array_equal(found.argmax(axis=1), distances.argmin(axis=1))


def test_the_probabilities_of_two_classes_are_the_mean_score():
    outputs, code = np.array([[0.9, 0.3]]), np.array([[0, 1], [1, 0]])
    distances = code_distances(outputs, code, np.full((2, 2), 0.5), "l1")
    np.testing.assert_allclose(class_probabilities(distances), [[0.2, 0.8]])
