import numpy as np
import pytest

from ensemble_lab.stats import choice
from ensemble_lab.stats.agreement import error_rate
from ensemble_lab.stats.choice import Grid
from ensemble_lab.stats.halves import draw_halves, tally_parts
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.tallies import tally

ROWS = 200
ERROR = METRICS["error"]
Y = np.zeros(ROWS, dtype=int)
HALF = np.arange(ROWS) % 2 == 0


def grid(predictions, y, **more):
    return Grid(predictions, y, np.where(predictions[:, 0] < 0, -1, 0), **more)


def cross_fit(predictions, y, half):
    made = grid(predictions, y)
    [picked] = made.picks(made.cross_fitted(half[None], ERROR))
    return picked.predictions


def setting_errors(predictions, y):
    return ERROR.value(grid(predictions, y).tallies(ERROR).sum(axis=0))


def predict(error_rates, rng):
    """Class 1, which is wrong, at the given rates (repeats × settings); a fifth is not tested."""
    wrong = rng.random((*error_rates.shape, ROWS)) < error_rates[..., None]
    return np.where(rng.random((len(error_rates), 1, ROWS)) < 0.2, -1, wrong.astype(int))


def test_when_settings_differ_by_luck_alone_only_the_cross_fitted_error_is_unbiased():
    rng = np.random.default_rng(0)
    paper, crossed = [], []
    for _ in range(200):
        predictions = predict(rng.uniform(0.1, 0.3, size=(5, 20)), rng)
        paper.append(setting_errors(predictions, Y).min())
        crossed.append(error_rate(cross_fit(predictions, Y, HALF), Y))
    assert np.mean(crossed) == pytest.approx(0.2, abs=0.007)
    assert np.mean(paper) < 0.16


def test_cross_fitting_finds_a_setting_that_is_really_better():
    predictions = predict(np.tile([0.4, 0.1, 0.4], (4, 1)), np.random.default_rng(0))
    np.testing.assert_array_equal(cross_fit(predictions, Y, HALF), predictions[:, 1])


def test_each_choice_sees_only_the_other_half_of_the_other_repeats():
    predictions = predict(np.full((4, 6), 0.3), np.random.default_rng(1))
    crossed = cross_fit(predictions, Y, HALF)
    for repeat in range(4):
        for scored in (HALF, ~HALF):
            seen = np.delete(predictions, repeat, axis=0)[:, :, ~scored]
            best = np.argmin([np.sum(seen[:, setting] == 1) for setting in range(6)])
            np.testing.assert_array_equal(
                crossed[repeat, scored], predictions[repeat, best, scored]
            )


def test_training_rows_do_not_count_as_mistakes():
    predictions = np.array([[[-1, 0, 1], [-1, 0, 0]], [[1, -1, 1], [0, -1, 1]]])
    assert setting_errors(predictions, np.zeros(3, dtype=int)).tolist() == [0.75, 0.25]


def test_one_repeat_can_be_cross_fitted_only_if_there_is_no_choice():
    predictions = predict(np.full((1, 2), 0.3), np.random.default_rng(0))
    assert (cross_fit(predictions, Y, HALF) == -1).all()
    np.testing.assert_array_equal(cross_fit(predictions[:, :1], Y, HALF), predictions[:, 0])


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("error", [0, 0, 1, 1]), ("balanced_accuracy", [1, 1, 1, 1]), ("auc", [0, 0, 1, 1])],
)
def test_each_split_takes_the_winner_of_its_own_folds_or_without_scores_the_errors(
    metric, expected
):
    # Setting k always says k. Hits, actual and predicted counts, of 9 rows and 1.
    never, eager, perfect = [[9, 0], [9, 1], [10, 0]], [[7, 1], [9, 1], [7, 3]], [[9, 1]] * 3
    inner = np.array([[[never, eager], [never, perfect]]])
    predictions, splits = np.array([[[0] * 4, [1] * 4]]), np.array([[0, 0, 1, 1]])
    made = Grid(predictions, np.array([0, 1, 0, 1]), splits, inner=inner)
    [picked] = made.picks(made.tuned(METRICS[metric]))
    assert picked.predictions.tolist() == [expected]


@pytest.mark.parametrize("cells", [1, 100, 10**6])
def test_many_halvings_are_each_cross_fitted_as_if_alone(cells, monkeypatch):
    monkeypatch.setattr(choice, "_BATCH_CELLS", cells)
    rng = np.random.default_rng(0)
    predictions, halves = predict(np.full((3, 4), 0.3), rng), rng.random((7, ROWS)) < 0.5
    made = grid(predictions, Y)
    chosen, alone = made.cross_fitted(halves, ERROR), [cross_fit(predictions, Y, h) for h in halves]
    np.testing.assert_array_equal([each.predictions for each in made.picks(chosen)], alone)
    assert chosen.error == pytest.approx(error_rate(np.array(alone), Y))


@pytest.mark.parametrize("classes", [2, 4])
def test_the_tallies_of_many_parts_are_those_of_each_alone(classes):
    rng = np.random.default_rng(0)
    y, models = rng.integers(classes, size=60), rng.integers(-1, 3, size=60)
    # With ties, and a setting that has no scores.
    scores = rng.integers(4, size=(3, 60, classes)) * np.array([1, 1, np.nan])[:, None, None]
    said = np.where(models < 0, -1, rng.integers(classes, size=(3, 60))).astype(np.int8)
    parts = rng.random((60, 6)) < [0, 0.1, 0.3, 0.5, 0.5, 1]
    expected = [tally(np.where(rows, said, -1), y, classes, scores, models) for rows in parts.T]
    found = tally_parts(said, y, classes, parts.astype(np.float32), scores, models)
    np.testing.assert_allclose(found, expected)


def test_halvings_differ_and_keep_classes_even_and_groups_whole():
    y, groups, tested = np.arange(80) % 4, np.arange(80) // 4, np.ones(80, bool)
    for halves in (draw_halves(y, tested, each, seed=0) for each in (None, groups)):
        assert len(np.unique(halves, axis=0)) == 50
        assert {tuple(np.bincount(y[half])) for half in halves} == {(10,) * 4}
    assert set(halves.reshape(50, 20, 4).sum(axis=2).flat) == {0, 4}
