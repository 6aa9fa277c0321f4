from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from ensemble_lab import bias_variance
from ensemble_lab.stats.choice import Picked
from ensemble_lab.stats.influence import (
    Influence,
    decomposition,
    mean_measures,
    of_metrics,
)
from ensemble_lab.stats.intervals import Design, Estimate, mean_over_sets
from ensemble_lab.stats.metrics import METRICS

pytestmark = pytest.mark.filterwarnings("error")

PARTS = ("bias2", "variance", "error")


def two_methods(rng, gap, rows=200, repeats=10, luck=0.0):
    """Rows differ in difficulty, and the second method errs more often by ``gap``."""
    difficulty = rng.uniform(0.1, 0.5, size=rows)
    untested = rng.random((repeats, rows)) < 0.2
    rates = (difficulty + extra + rng.uniform(-luck, luck, (repeats, 1)) for extra in (0, gap))
    return [np.where(untested, -1, rng.random((repeats, rows)) < each) for each in rates]


def gaps(first, second, groups=None):
    y, design = np.zeros(first.shape[1], int), Design(np.where(first < 0, -1, 0), groups)
    one, other = decomposition(first, y), decomposition(second, y)
    return [design.estimate(other[p].minus(one[p]), of_pairs=p != "error") for p in PARTS]


def test_the_decomposition_is_the_corrected_one_and_its_cells_sum_to_zero():
    rng = np.random.default_rng(0)
    predictions, y = rng.integers(-1, 3, size=(3, 50)), rng.integers(3, size=50)
    found = decomposition(predictions, y)
    expected = bias_variance(predictions, y, corrected=True)
    assert [found[part].value for part in PARTS] == pytest.approx(expected)
    assert [found[part].cells.sum() for part in PARTS] == pytest.approx([0, 0, 0])


@pytest.mark.parametrize("name", [*METRICS, "bias2", "variance"])
def test_a_rows_cells_foretell_what_a_copy_of_the_row_adds(name):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=600)
    scores = rng.normal(size=(3, 600, 3)) + np.eye(3)[y]
    models = rng.integers(-1, 2, size=(3, 600))
    picked = Picked(np.where(models < 0, -1, scores.argmax(axis=2)), scores, models)
    picked = picked._replace(losses=rng.exponential(size=(3, 600, 2)))

    def measure(rows):
        copied = Picked(*(each[:, rows] for each in picked))
        return mean_measures([copied], y[rows], 3, {name} & {*METRICS})[name]

    value, cells = measure(np.arange(600))
    added = [measure(np.append(np.arange(600), row)).value - value for row in range(20)]
    miss = np.abs(cells.sum(axis=0)[:20] - added).max()
    assert miss < np.std(added) * (0.25 if name == "auc" else 0.03)


def test_a_metric_that_cannot_move_has_no_spread():
    y = np.arange(30) % 3
    [mcc] = of_metrics(Picked(np.zeros((2, 30), int)), y, 3, [METRICS["mcc"]])
    assert (mcc.value, np.abs(mcc.cells).max()) == (0, 0)


def test_halvings_are_averaged_where_the_measure_is_defined():
    y = np.array([0, 1, 0, 1])
    picks = [Picked(np.array([said])) for said in ([0, 1, 0, 0], [-1] * 4, [1, 1, 1, 0])]
    value, cells = mean_measures(picks, y, 2, [])["error"]
    assert value == 0.5
    assert cells.tolist() == [[0, -0.125, 0, 0.125]]


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("folds", [1, 3])
def test_the_variance_on_new_rows_is_the_literal_formula(folds, grouped):
    rng, rows, repeats = np.random.default_rng(0), 24, 4
    units = np.arange(rows) // (1 + grouped)
    dealt = np.array([rng.permutation(units.max() + 1) % 3 for _ in range(repeats)])[:, units]
    splits = dealt if folds > 1 else np.where(dealt == 0, -1, 0)
    tested = splits >= 0
    d = rng.normal(size=splits.shape) + 3 * rng.normal(size=(repeats, 3))[:, :1] + 3 * splits
    cells = [(r, i) for r, i in np.argwhere(tested)]
    mu, count, R = d[tested].mean(), len(cells), repeats * folds

    sums = np.array([sum(d[r, i] - mu for r, i in cells if units[i] == u) for u in {*units}])
    sums = sums[sums != 0]
    of_rows = np.sum(sums**2) / count**2 * len(sums) / (len(sums) - 1)
    m, together = tested.sum(axis=0), count / R / tested.any(axis=0).sum()
    products = kept = 0
    if folds > 1:
        # What the luck of each fold's units could reach is taken off.
        excess, pieces = stats.chi2.isf(0.01, R - repeats) / (R - repeats) - 1, {}
        for r, i in cells:
            pieces[r, units[i]] = pieces.get((r, units[i]), 0) + d[r, i] - d[:, i].mean()
        products, of_rows = -excess * np.sum(np.square([*pieces.values()])), of_rows * 5 / 3
    for (r, i), (s, j) in permutations(cells, 2):
        if r == s and splits[r, i] == splits[r, j] and units[i] != units[j]:
            products += np.prod([d[r, k] - d[tested[:, k], k].mean() for k in (i, j)])
            kept += np.sqrt(np.prod((1 - 1 / m[[i, j]]) * (1 - (1 - together) / m[[i, j]])))
    of_splits = products / kept * (1 / R + 1 - count / R / rows)
    assert of_splits > 0
    carrying = np.sum(sums**2) ** 2 / np.sum(sums**4)
    freedom = (of_rows + of_splits) ** 2 / (of_rows**2 / carrying + of_splits**2 / (R - 1))

    design, measure = Design(splits, units), Influence(mu, tested * (d - mu) / count)
    expected = stats.t.interval(0.95, freedom, mu, np.sqrt(of_rows + of_splits))
    assert design.estimate(measure).on_new_rows() == pytest.approx(expected)

    single = design.score(measure)
    of_rows *= 1 if folds > 1 else 2 - count / R / rows
    freedom = (of_rows + of_splits) ** 2 / (
        of_rows**2 / (single.units - 1) + of_splits**2 / (R - 1)
    )
    widening = (stats.t.ppf(0.975, freedom) / stats.norm.ppf(0.975)) ** 2
    assert single.variance == pytest.approx((of_rows + of_splits) * widening)


@pytest.mark.parametrize("repeats", [3, 10])
def test_the_variance_among_splits_is_found_without_that_of_rows_and_cells(repeats):
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        dealt = np.array([rng.permutation(100) % 5 for _ in range(repeats)])
        splits = np.where(dealt == 0, -1, 0)
        of_split = np.take_along_axis(rng.normal(0, 0.5, (repeats, 5)), splits.clip(0), 1)
        d, tested = of_split + rng.normal(size=100) + rng.normal(size=splits.shape), splits >= 0
        cells = tested * (d - d[tested].mean()) / tested.sum()
        found.append(Design(splits).estimate(Influence(0, cells)).parts[1, 0])
    assert np.mean(found) / (1 / repeats + 0.2) == pytest.approx(0.25, rel=0.15)


@pytest.mark.parametrize("repeats", [1, 3])
def test_with_folds_the_width_is_steady_and_still_shows_fits_that_vary(repeats):
    rng = np.random.default_rng(0)

    def width(among_folds):
        splits = np.array([rng.permutation(200) % 5 for _ in range(repeats)])
        d = rng.normal(size=splits.shape) + rng.normal(size=200)
        d += np.take_along_axis(rng.normal(0, among_folds, (repeats, 5)), splits, 1)
        return np.ptp(Design(splits).estimate(Influence(0, (d - d.mean()) / d.size)).on_new_rows())

    steady, varying = (np.array([width(luck) for _ in range(100)]) for luck in (0, 1))
    assert np.divide(*np.percentile(steady, [95, 5])) < 1.3
    assert np.median(varying) > 3 * np.median(steady)


def test_the_interval_for_a_rerun_is_students_over_the_paired_repeats():
    rng = np.random.default_rng(0)
    untested = np.array([rng.permutation(50) < 10 for _ in range(6)])
    first, second = (np.where(untested, -1, rng.random((6, 50)) < rate) for rate in (0.2, 0.3))
    expected = stats.ttest_rel(*((each == 1).sum(axis=1) / 40 for each in (second, first)))
    assert gaps(first, second)[2].on_rerun() == pytest.approx(expected.confidence_interval())


def test_two_repeats_are_one_pair_and_cannot_show_how_the_variance_varies():
    found = gaps(*two_methods(np.random.default_rng(0), 0.1, repeats=2))
    assert [np.isnan(each.on_rerun()).all() for each in found] == [True, True, False]


@pytest.mark.parametrize("luck", [0, 0.1])
def test_intervals_cover_a_true_gap(luck):
    # With two classes, a row that errs at the rate p has bias² p² and variance p(1 − p).
    gap = 0.05
    bias2 = (0.3 + gap) ** 2 - 0.3**2
    truth = np.array([bias2, gap - bias2, gap])
    rng = np.random.default_rng(0)
    tables = [gaps(*two_methods(rng, gap, luck=luck)) for _ in range(200)]
    for interval in Estimate.on_new_rows, Estimate.on_rerun:
        found = np.array([list(map(interval, table)) for table in tables])
        covered = (found[..., 0] <= truth) & (truth <= found[..., 1])
        assert covered.mean(axis=0).min() >= 0.9


def test_intervals_detect_a_large_gap():
    found = gaps(*two_methods(np.random.default_rng(0), gap=0.15, rows=1000))
    assert all(each.on_new_rows()[0] > 0 for each in found)


def test_methods_that_agree_on_every_row_may_differ_on_rows_too_rare_to_have_been_met():
    method, _ = two_methods(np.random.default_rng(0), gap=0)
    unmet = 1 - 0.025 ** (1 / 200)
    for each in gaps(method, method):
        assert (*each.on_new_rows(), *each.on_rerun()) == pytest.approx(
            (-unmet, unmet, 0, 0), rel=0.01
        )


@pytest.mark.parametrize("folds", [1, 5])
def test_a_difference_in_very_few_rows_is_covered_by_a_narrow_interval(folds):
    rows, counts = 200, np.arange(30)
    design = Design(np.arange(rows)[None] % folds)
    differing = [1.0 * (np.arange(rows)[None] < count) for count in counts]
    found = [design.estimate(Influence(d.mean(), (d - d.mean()) / rows)) for d in differing]
    low, high = rows * np.array([each.on_new_rows() for each in found]).T
    assert (np.diff(high) > 0).all()
    assert high[1] == pytest.approx(stats.chi2.isf(0.025, 4) / 2, rel=0.2)
    assert rows * found[1].among(8)[1] < 10
    for true in np.arange(0.25, 12, 0.25):
        assert stats.binom.pmf(counts, rows, true / rows) @ ((low <= true) & (true <= high)) > 0.92


def test_copies_of_a_row_in_one_group_tell_no_more_than_the_row():
    methods = two_methods(np.random.default_rng(0), gap=0, rows=30, luck=0.1)
    copied = gaps(*(each.repeat(20, axis=1) for each in methods), np.arange(30).repeat(20))
    for one, other in zip(copied, gaps(*methods), strict=True):
        np.testing.assert_allclose(one.parts, other.parts)


def test_one_group_gives_no_interval():
    found = gaps(*two_methods(np.random.default_rng(0), gap=0, rows=30), np.zeros(30, int))
    assert np.isnan([each.on_new_rows() for each in found]).all()


def test_the_mean_over_sets_adds_their_variances_and_their_degrees_of_freedom():
    sets = [Estimate(value, np.zeros(2), np.array([[4.0, 5], [0, 1]])) for value in (1, 2, 3, 6)]
    assert mean_over_sets(sets).on_new_rows() == pytest.approx(stats.t.interval(0.95, 20, 3, 1))


@pytest.mark.parametrize("unit", ["group", "positive"])
def test_the_interval_of_auc_covers_with_one_group_or_one_positive_to_a_fold(unit):
    rng, folds, covered = np.random.default_rng(0), np.arange(200)[None] // 20, []
    y = (np.arange(200) % (2 if unit == "group" else 20) == 0).astype(int)
    design = Design(folds, folds[0] if unit == "group" else None)
    for scores in rng.random((100, 1, 200, 2)):
        [auc] = of_metrics(Picked(0 * folds, scores, folds), y, 2, [METRICS["auc"]])
        low, high = design.estimate(auc).on_new_rows()
        covered.append(low < 0.5 < high)
        assert high - low < 0.8
    assert np.mean(covered) >= 0.9
