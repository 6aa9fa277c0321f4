from itertools import combinations

import numpy as np
import pytest

from ensemble_lab import bias_variance
from ensemble_lab.metrics import METRICS
from ensemble_lab.studies.comparison.choice import Picked
from ensemble_lab.studies.comparison.intervals import (
    WeightedDecomposition,
    WeightedMetrics,
    interval,
    paired_bootstrap,
)

pytestmark = pytest.mark.filterwarnings("error")


def two_methods(rng, gap, rows=200, repeats=10, luck=0.0):
    """Rows differ in difficulty, and the second method errs more often by ``gap``."""
    difficulty = rng.uniform(0.1, 0.5, size=rows)
    untested = rng.random((repeats, rows)) < 0.2
    methods = {}
    for name, extra in (("a", 0), ("b", gap)):
        rates = difficulty + extra + rng.uniform(-luck, luck, size=(repeats, 1))
        methods[name] = np.where(untested, -1, rng.random((repeats, rows)) < rates)
    return methods, np.zeros(rows, dtype=int)


def resampled(methods, y, resamples, units=None):
    statistics = {name: WeightedDecomposition(each, y) for name, each in methods.items()}
    units = np.arange(len(y)) if units is None else units
    return paired_bootstrap(statistics, len(methods["a"]), units, resamples, seed=0)


def intervals_of_the_gap(methods, y, resamples=200):
    draws = resampled(methods, y, resamples)
    return np.array([interval(part) for part in draws["b"] - draws["a"]])


def test_a_resample_that_draws_everything_once_is_the_corrected_decomposition():
    rng = np.random.default_rng(0)
    predictions, y = rng.integers(-1, 3, size=(3, 50)), rng.integers(3, size=50)
    parts = WeightedDecomposition(predictions, y)(np.ones((3, 1)), np.ones((50, 1)))
    assert parts[:, 0] == pytest.approx(bias_variance(predictions, y, corrected=True))


def test_a_resample_equals_copying_its_draws_and_pairing_different_repeats():
    rng = np.random.default_rng(0)
    predictions, y = rng.integers(-1, 3, size=(5, 30)), rng.integers(3, size=30)
    repeats, rows = np.array([0, 0, 0, 2, 4]), rng.integers(30, size=30)
    wrong, variances, weights = [], [], []
    for row in rows:
        made = [(r, predictions[r, row]) for r in repeats if predictions[r, row] >= 0]
        wrong += [label != y[row] for _, label in made]
        if disagree := [a != b for (r, a), (s, b) in combinations(made, 2) if r != s]:
            variances.append(np.mean(disagree) / 2)
            weights.append(len(made))
    counts = np.bincount(repeats, minlength=5)[:, None], np.bincount(rows, minlength=30)[:, None]
    _, variance, error = WeightedDecomposition(predictions, y)(*counts)[:, 0]
    assert error == pytest.approx(np.mean(wrong))
    assert variance == pytest.approx(np.average(variances, weights=weights))


@pytest.mark.parametrize("repeats", [2, 3, 10])
def test_resampling_repeats_does_not_shrink_the_variance(repeats):
    methods, y = two_methods(np.random.default_rng(0), gap=0, rows=1000, repeats=repeats)
    draws = resampled(methods, y, 400)["a"]
    expected = bias_variance(methods["a"], y, corrected=True)
    assert draws.mean(axis=1) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("luck", [0, 0.1])
def test_intervals_cover_a_true_gap(luck):
    # With two classes, a row that errs at the rate p has bias² p² and variance p(1 − p).
    gap = 0.05
    bias2 = (0.3 + gap) ** 2 - 0.3**2
    truth = np.array([bias2, gap - bias2, gap])
    rng = np.random.default_rng(0)
    found = np.array([intervals_of_the_gap(*two_methods(rng, gap, luck=luck)) for _ in range(100)])
    covered = (found[..., 0] <= truth) & (truth <= found[..., 1])
    assert covered.mean(axis=0).min() >= 0.9


def test_intervals_detect_a_large_gap():
    found = intervals_of_the_gap(*two_methods(np.random.default_rng(0), gap=0.15, rows=1000))
    assert (found[:, 0] > 0).all()


def test_resamples_are_paired():
    methods, y = two_methods(np.random.default_rng(0), gap=0)
    assert (intervals_of_the_gap({"a": methods["a"], "b": methods["a"]}, y) == 0).all()


def test_the_interval_spans_the_middle_95_percent_of_defined_draws():
    assert interval(np.append(np.arange(1001.0), np.nan)) == pytest.approx((25, 975))
    assert np.isnan(interval(np.full(5, np.nan))).all()


def test_copies_of_a_row_in_one_group_tell_no_more_than_the_row():
    methods, y = two_methods(np.random.default_rng(0), gap=0, rows=30)
    copied = {name: each.repeat(20, axis=1) for name, each in methods.items()}
    grouped = resampled(copied, y.repeat(20), 200, np.arange(30).repeat(20))["a"]
    np.testing.assert_allclose(grouped, resampled(methods, y, 200)["a"])


def test_one_group_gives_no_interval():
    methods, y = two_methods(np.random.default_rng(0), gap=0, rows=30)
    assert np.isnan(resampled(methods, y, 20, np.zeros(30, int))["a"]).all()


@pytest.mark.parametrize("name", METRICS)
def test_a_resampled_metric_is_that_of_the_copied_rows_and_repeats(name):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=600)
    scores = rng.normal(size=(2, 600, 3)) + np.eye(3)[y]
    models = rng.integers(-1, 2, size=(2, 600))
    picked = Picked(np.where(models < 0, -1, scores.argmax(axis=2)), scores, models)
    statistic, found, expected = WeightedMetrics(picked, y, 3, [METRICS[name]]), [], []
    for rows in rng.integers(600, size=(60, 600)):
        copied = Picked(*(each[[0, 1, 1]][:, rows] for each in picked))
        expected.append(float(METRICS[name].value(copied.tallies(y[rows], 3).sum(axis=0))))
        found.append(
            statistic(np.array([[1], [2]]), np.bincount(rows, minlength=600)[:, None]).item()
        )
    # The areas are linearised, so they agree only to a fraction of their spread.
    miss = np.sqrt(np.mean(np.subtract(found, expected) ** 2))
    assert miss < (np.std(expected) / 4 if name == "auc" else 1e-12)
    assert np.std(found) == pytest.approx(np.std(expected), rel=0.1)


@pytest.mark.parametrize("unit", ["group", "positive"])
def test_the_interval_of_auc_covers_with_one_group_or_one_positive_to_a_fold(unit):
    rng, folds, covered = np.random.default_rng(0), np.arange(200)[None] // 20, []
    y = (np.arange(200) % (2 if unit == "group" else 20) == 0).astype(int)
    units = folds[0] if unit == "group" else np.arange(200)
    for scores in rng.random((100, 1, 200, 2)):
        statistic = WeightedMetrics(Picked(0 * folds, scores, folds), y, 2, [METRICS["auc"]])
        low, high = interval(paired_bootstrap({"": statistic}, 1, units, 200, seed=0)[""][0])
        covered.append(low < 0.5 < high)
    assert 0.85 <= np.mean(covered) < 1
