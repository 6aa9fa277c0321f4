import doctest
import pickle
from importlib import import_module

import numpy as np
import pytest

from ensemble_lab import bias_variance
from ensemble_lab.base.errors import InputError
from project import ROOT

pytestmark = pytest.mark.filterwarnings("error")


def by_counting(predictions, y, corrected):
    """Kohavi and Wolpert's sums, row by row and class by class."""
    rows = []
    for column, truth in zip(predictions.T, y, strict=True):
        made = [label for label in column if label >= 0]
        if made:
            shares = {k: made.count(k) / len(made) for k in {truth, *made}}
            bias2 = sum(((k == truth) - p) ** 2 for k, p in shares.items()) / 2
            variance = (1 - sum(p**2 for p in shares.values())) / 2
            rows.append((len(made), bias2, variance, 1 - shares[truth]))
    tests, *parts = np.array(rows).T
    bias2, variance, error = (np.average(part, weights=tests) for part in parts)
    if corrected:
        R = tests[tests > 1]
        variance = np.average(parts[1][tests > 1] * R / (R - 1), weights=R)
        bias2 = error - variance
    return bias2, variance, error


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize(("repeats", "classes"), [(3, 2), (10, 5), (300, 300)])
def test_the_decomposition_equals_counting(repeats, classes, corrected):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=60)
    predictions = rng.integers(classes, size=(repeats, 60), dtype=np.int16)
    predictions[rng.random(predictions.shape) < 0.4] = -1
    expected = by_counting(predictions, y, corrected)
    assert bias_variance(predictions, y, corrected=corrected) == pytest.approx(expected)


def test_right_then_twice_the_same_wrong_is_four_ninths_bias_and_two_ninths_variance():
    parts = bias_variance([[0], [1], [1]], [0])
    assert (parts.bias2, parts.variance, parts.error) == pytest.approx((4 / 9, 2 / 9, 6 / 9))


@pytest.mark.parametrize("repeats", [2, 3, 10, 100])
def test_the_corrected_variance_does_not_drift_with_the_repeats(repeats):
    shares = np.array([0.6, 0.3, 0.1])
    truth = (1 - np.sum(shares**2)) / 2
    predictions = np.random.default_rng(0).choice(3, size=(repeats, 20_000), p=shares)
    y = np.zeros(20_000, dtype=int)
    corrected = bias_variance(predictions, y, corrected=True).variance
    plug_in = bias_variance(predictions, y).variance
    assert corrected == pytest.approx(truth, abs=0.005)
    assert plug_in == pytest.approx(truth * (repeats - 1) / repeats, abs=0.005)


def test_one_repeat_has_an_error_but_no_corrected_parts():
    np.testing.assert_equal(
        tuple(bias_variance([[0, 1, -1]], [0, 0, 0], corrected=True)), (np.nan, np.nan, 0.5)
    )


def test_nothing_tested_gives_nan():
    assert np.isnan(bias_variance([[-1, -1]], [0, 1])).all()


@pytest.mark.parametrize(
    ("predictions", "y", "message"),
    [
        ([0, 1], [0, 1], "repeats × rows"),
        ([[0, 1, 1]], [0, 1], "each of the 3 rows"),
        ([["a", "b"]], [0, 1], "predictions must hold integer"),
        ([[0, -2]], [0, 1], "predictions holds -2"),
        ([[1, 1]], [-1, 1], "y holds -1"),
    ],
)
def test_bad_predictions_are_refused_with_the_reason(predictions, y, message):
    with pytest.raises(InputError, match=message):
        bias_variance(predictions, y)


def test_the_docstring_example_runs():
    failed, attempted = doctest.testmod(import_module(bias_variance.__module__))
    assert attempted > failed == 0


def test_pickled_results_of_the_librarys_measures_still_load():
    parts, measures = pickle.loads(
        (ROOT / "tests/fixtures/pickles/measures-format-5.pickle").read_bytes()
    )
    assert parts._asdict() == pytest.approx({"bias2": 4 / 9, "variance": 2 / 9, "error": 2 / 3})
    assert measures.strength == pytest.approx(5 / 9)
