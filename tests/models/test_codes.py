from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ensemble_lab.models.codes import (
    CODES,
    check_code,
    class_probabilities,
    code_distances,
    column_samples,
    count_columns,
    named_code,
    random_code,
)

nan = np.nan


def columns_of(name, classes, asked=0):
    """Each column's two sides, as sets of classes."""
    code = named_code(name, classes, asked, np.random.default_rng(0))
    return [[set(np.flatnonzero(column == side)) for side in (0, 1)] for column in code.T]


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


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_the_fixed_codes_have_the_columns_that_their_names_promise(classes):
    every = set(range(classes))
    assert columns_of("one-vs-all", classes) == [[every - {i}, {i}] for i in every]
    assert columns_of("one-vs-one", classes) == [[{i}, {j}] for i, j in combinations(every, 2)]
    splits = columns_of("exhaustive", classes)
    assert all(low and high and low | high == every for low, high in splits)
    distinct = {frozenset(map(frozenset, sides)) for sides in splits}
    assert len(splits) == len(distinct) == 2 ** (classes - 1) - 1


@pytest.mark.parametrize(("classes", "columns"), [(2, 1), (2, 50), (3, 2), (9, 4), (26, 30)])
def test_a_sparse_code_fills_both_sides_and_opposes_every_pair(classes, columns):
    sides = columns_of("sparse", classes, columns)
    assert len(sides) == columns
    assert all(low and high for low, high in sides)
    opposed = {frozenset((i, j)) for low, high in sides for i in low for j in high}
    assert len(opposed) == classes * (classes - 1) / 2


def test_a_sparse_code_leaves_a_class_out_of_half_the_columns():
    code = named_code("sparse", 30, 400, np.random.default_rng(0))
    assert (np.isnan(code).mean(), np.nanmean(code)) == pytest.approx((0.5, 0.5), abs=0.02)


@pytest.mark.parametrize(("name", "most"), [("exhaustive", 14), ("one-vs-one", 141)])
def test_a_code_past_the_limit_is_refused(name, most):
    assert count_columns(name, most, 1) > 8000
    for classes in most + 1, 20_000:
        with pytest.raises(ValueError, match=f"{classes} classes has more than 10,000 columns"):
            count_columns(name, classes, 1)


@pytest.mark.parametrize("bootstrap", [False, True])
@pytest.mark.parametrize("name", CODES)
def test_a_column_trains_on_as_many_rows_as_its_classes_have_and_on_no_other(name, bootstrap):
    rng = np.random.default_rng(0)
    y, code = rng.integers(5, size=200), named_code(name, 5, 20, rng)
    sides, counts = column_samples(code, y, bootstrap, rng)
    own = ~np.isnan(code.T[:, y])
    assert (sides == (code.T[:, y] == 1)).all()
    assert not counts[~own].any()
    assert (counts.sum(axis=1) == own.sum(axis=1)).all()
    assert (counts.max(axis=1) > 1).all() == bootstrap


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
        ([[0, nan], [1, 0], [nan, 1]], "Rows 0 and 2 of code are equal in every column that has"),
        ([[0, 1], [1, 0], [nan, nan]], "Row 2 of code is left out of every column"),
        ([[0, 1, nan], [1, 0, nan], [1, 1, nan]], "Column 2 of code leaves out every class"),
    ],
)
def test_bad_codes_are_refused(code, message):
    with pytest.raises(ValueError, match=message):
        check_code(code, 3)


@pytest.mark.parametrize("decoding", ["l1", "hamming"])
@pytest.mark.parametrize("name", ["random", "sparse"])
def test_distances_are_the_weighted_sum_of_differences(name, decoding):
    rng = np.random.default_rng(0)
    outputs, code = rng.random((30, 12)), named_code(name, 5, 12, rng)
    weights = rng.random((5, 12)) * ~np.isnan(code)
    scores = outputs.round() if decoding == "hamming" else outputs
    literal = np.nansum(weights * np.abs(scores[:, None] - code), axis=2)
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
