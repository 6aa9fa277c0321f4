import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import log_loss

from ensemble_lab.stats.calibration import Calibration
from ensemble_lab.stats.reliability import calibration_points, roc_points
from ensemble_lab.stats.tallies import losses_of

pytestmark = pytest.mark.filterwarnings("error")


def calibrated(scores, y):
    return Calibration.of(scores, y, np.arange(len(y)) % 5)


def drawn(classes, rows=4000, seed=0, rare=0):
    """Logits, the true probabilities, and a class for each row."""
    rng = np.random.default_rng(seed)
    logits = 1.5 * rng.normal(size=(rows, classes)) - rare * np.arange(classes)
    true = softmax(logits, axis=1)
    return logits, true, rng.multinomial(1, true).argmax(axis=1)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(
    "distort",
    [
        lambda z: softmax(z, axis=1),
        lambda z: softmax(2 * z, axis=1),
        lambda z: softmax(z / 4 + np.arange(z.shape[1]) / 4, axis=1),
        lambda z: 1e6 * z + 7,
        lambda z: 1e-6 * z,
    ],
    ids=["right", "too sure", "timid and leaning", "huge margins", "tiny margins"],
)
def test_distorted_scores_become_the_true_probabilities(classes, distort):
    logits, true, y = drawn(classes)
    scores = distort(logits)
    assert np.abs(calibrated(scores, y).apply(scores) - true).mean() < 0.02


def test_a_rare_class_gets_its_share_back_from_a_method_that_weighted_it_up():
    logits, _, y = drawn(2, rare=5)
    scores = softmax(logits + np.array([0, 4]), axis=1)
    assert scores[:, 1].mean() > 5 * y.mean()
    assert calibrated(scores, y).apply(scores)[:, 1].mean() == pytest.approx(y.mean(), rel=0.04)


def test_the_map_is_its_formula():
    _, scores, y = drawn(3, 50)
    found = Calibration.from_vector(calibrated(scores, y).vector())
    (a, b, c), p = found.slopes, scores[0]
    odds = np.exp(found.offsets) * (p + 1e-6) ** a * (p + 0.01) ** b * (p + 1) ** c
    expected = found.least + (1 - found.least.sum()) * odds / odds.sum()
    np.testing.assert_allclose(found.apply(scores)[0], expected)


@pytest.mark.parametrize("seed", range(20))
def test_any_scores_give_probabilities_that_keep_their_order_and_rule_nothing_out(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rng.integers(2, 40))
    second = [rng.random(len(y)), 1.0 * y, 1.0 - y, 0 * y + 0.5, 1e300 * (y - 0.5)][seed % 5]
    scores = np.column_stack([1 - second, second])
    found = calibrated(scores, y).apply(scores[np.argsort(second)])
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert found.min() > 0
    assert np.diff(found[:, 1]).min() > -1e-12


@pytest.mark.parametrize("strays", [0, 20])
def test_a_class_that_lies_in_one_fold_is_left_as_the_method_has_it(strays):
    """That fold's model gave it next to nothing, which must not blow up its offset."""
    _, true, y = drawn(3)
    folds = np.where((y == 2) & (np.arange(4000) >= 3 * strays), 0, np.arange(4000) % 5)
    found = Calibration.of(np.where((folds == 0)[:, None], [0.5, 0.5, 0], true), y, folds)
    assert found.offsets[2] == 0
    assert np.abs(found.apply(true) - true).mean() < 0.05


def test_flat_slopes_do_not_lift_such_a_class_above_its_share():
    rng = np.random.default_rng(0)
    y, noise = np.repeat([0, 1, 2], [810, 175, 15]), rng.dirichlet([8, 2, 0.2], 1000)
    found = Calibration.of(noise, y, np.where(y == 2, 0, np.arange(1000) % 5))
    assert found.apply(noise).mean(axis=0) == pytest.approx([0.81, 0.175, 0.015], abs=0.005)


@pytest.mark.parametrize(("classes", "halving"), [(2, 2), (4, 1)])
def test_the_losses_are_scikit_learns(classes, halving):
    _, true, y = drawn(classes, 200)
    brier = np.square(true - np.eye(classes)[y]).sum(axis=1).mean() / halving
    np.testing.assert_allclose(losses_of(true, y).mean(axis=0), [log_loss(y, true), brier])


def test_a_band_has_the_rarer_class_and_wilsons_interval_for_its_groups():
    y, first = np.arange(200) % 10 < 7, np.full(200, 0.2)
    probabilities, folds = np.column_stack([first, 1 - first]), np.arange(200) // 10 % 2
    (band,) = calibration_points(probabilities, y.astype(int), folds, None)
    assert [band[key] for key in ("probability", "share", "cases")] == pytest.approx(
        [0.2, 0.3, 200]
    )
    assert 0.2 < band["low"] < 0.245 < 0.365 < band["high"] < 0.4
    (grouped,) = calibration_points(probabilities, y.astype(int), folds, np.arange(200) % 10)
    assert grouped["high"] - grouped["low"] > 0.5


def test_a_long_curve_is_thinned_and_keeps_its_ends_and_its_area():
    _, true, y = drawn(3)
    points = np.array([*roc_points(true, y)])
    for label in range(3):
        _, false, found = points[points[:, 0] == label].T
        area = np.mean(true[y == label, label][:, None] > true[y != label, label])
        assert len(false) <= 200
        assert (false[[0, -1]].tolist(), found[[0, -1]].tolist()) == ([0, 1], [0, 1])
        assert np.diff(false) @ (found[1:] + found[:-1]) / 2 == pytest.approx(area, abs=1e-3)


def test_margins_stay_margins_where_every_class_lies_in_one_fold():
    logits, _, y = drawn(3, 90)
    found = Calibration.of(logits - 9, y, y)
    assert found.is_arbitrary
    assert (found.apply(logits - 9).argmax(axis=1) == logits.argmax(axis=1)).all()
