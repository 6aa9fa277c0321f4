"""The score of choosing the best method, and the interval of a single score."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from analysed import analysed, comparison_tables, fits, one_set
from ensemble_lab.stats.choice import best
from ensemble_lab.stats.choosing import best_blind_score
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.single_scores import Score
from ensemble_lab.stats.tallies import tally
from ensemble_lab.studies.comparison.outputs.winner import winner

Y = np.arange(200) % 2


def winner_of(methods, y=Y, splits=None, **options):
    (row,) = winner.rows(analysed([one_set("a", y, methods, splits)], **options))
    return row


def wrong_on(rows, y=Y):
    return fits([[y ^ np.isin(np.arange(len(y)), rows)]] * 2)


def test_each_split_is_scored_by_the_method_and_setting_that_won_its_inner_folds():
    rng = np.random.default_rng(0)
    splits = np.array([rng.permutation(200) % 4 for _ in range(2)])
    methods = {
        name: fits(
            rng.integers(2, size=(2, settings, 200)),
            inner=tally(rng.integers(2, size=(2, 4, settings, 200)), Y, 2),
        )
        for name, settings in {"a": 3, "majority": 9, "b": 1, "c": 2}.items()
    }
    wrong = 0
    for repeat, split in np.ndindex(2, 4):
        entries = [
            (inner[0].sum(), said)
            for name in "abc"
            for inner, said in zip(
                methods[name].inner[repeat, split], methods[name].predictions[repeat], strict=True
            )
        ]
        said = max(entries, key=lambda entry: entry[0])[1]
        wrong += np.sum((said != Y)[splits[repeat] == split])
    assert winner_of(methods, splits=splits, tuning="inner")["value"] == pytest.approx(wrong / 400)


@pytest.mark.parametrize("metric", ["error", "f1_macro"])
def test_on_noise_the_best_of_nine_flatters_and_choosing_does_not(metric):
    rng, rows, own = np.random.default_rng(0), [], []
    for _ in range(20):
        methods = {str(k): fits([rng.integers(2, size=(1, 200))] * 2) for k in range(9)}
        rows.append(winner_of(methods, metrics=[metric]))
        own.append(min(np.mean(each.predictions != Y) for each in methods.values()))
    assert np.mean(own) < 0.46
    assert np.mean([row["value"] for row in rows]) == pytest.approx(0.5, abs=0.02)
    assert np.mean([row["method"] != "" for row in rows]) <= 0.05


def test_the_table_names_a_clear_winner_and_never_the_majority_class():
    y = (np.arange(200) < 10).astype(int)
    sets = {
        "clear": one_set("clear", Y, {"majority": fits([[0 * Y]] * 2), "m": wrong_on(range(20))}),
        "rare": one_set("rare", y, {"majority": fits([[0 * y]] * 2), "m": wrong_on(range(20), y)}),
    }
    table = comparison_tables([*sets.values()])["winner"]
    assert list(table) == ["dataset", "method", "metric", "value", "low", "high"]
    assert table.iloc[:, :4].to_numpy().tolist() == [
        ["clear", "m", "error", 0.1],
        ["rare", "", "error", 0.1],
    ]


@pytest.mark.parametrize("metrics", [["auc"], ["auc", "mcc"]])
def test_a_tie_goes_to_the_next_metric_and_then_to_the_error(metrics):
    scores = np.tile(np.eye(2)[Y], (2, 1, 1, 1))
    methods = {
        name: replace(wrong_on(range(n)), scores=scores) for name, n in [("a", 30), ("b", 4)]
    }
    assert winner_of(methods, metrics=metrics)["method"] == "b"


def test_of_settings_that_tie_the_one_with_the_lower_error_is_taken():
    tallies = tally(np.array([0 * Y, Y]), Y, 2, np.tile(np.eye(2)[Y], (2, 1, 1)))
    assert best(METRICS["auc"], tallies) == 1


def test_guessing_gets_the_best_that_any_blind_rule_can():
    y = np.repeat([0, 1, 2], [70, 20, 10])
    found = {name: best_blind_score(y, 3, metric) for name, metric in METRICS.items()}
    expected = {"error": 0.3, "balanced_accuracy": 1 / 3, "f1_macro": 1 / 3, "mcc": 0, "auc": 0.5}
    expected |= {"log_loss": stats.entropy([7, 2, 1]), "brier": 1 - 0.49 - 0.04 - 0.01}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(("wrong", "rows"), [(0, 20), (1, 150), (30, 100), (50, 50)])
def test_the_interval_of_independent_rows_is_wilsons(wrong, rows):
    share = wrong / rows
    found = Score(share, share * (1 - share) / rows, rows, rows).interval()
    assert found == pytest.approx(stats.binomtest(wrong, rows).proportion_ci(method="wilson"))


@pytest.mark.parametrize(("groups", "reach"), [(None, 0.161), (np.arange(20) // 2, 0.278)])
def test_a_flawless_score_has_the_interval_of_its_rows_or_groups(groups, reach):
    y = Y[:20]
    perfect = replace(wrong_on([], y), scores=np.tile(np.eye(2)[y], (2, 1, 1, 1)))
    perfect = replace(perfect, losses=np.zeros((2, 1, 20, 2)))
    sets = [one_set("a", y, {"m": perfect}, groups=groups)]
    scores = comparison_tables(sets, metrics=list(METRICS))["scores"].set_index("metric")
    widths, unmet = scores["high"] - scores["low"], 1.96**2 / (20 if groups is None else 10)
    assert widths.tolist() == pytest.approx(
        [reach, reach, reach, 2 * reach, reach, unmet, unmet], abs=1e-3
    )


def test_a_class_in_one_group_widens_a_mean_over_the_classes():
    y = np.repeat([0, 1, 2], [90, 90, 20])
    said = fits([[np.where(np.arange(200) % 10, y, (y + 1) % 3)]] * 2)
    widths = [
        np.ptp(
            analysed([one_set("a", y, {"m": said}, groups=groups)], metrics=["balanced_accuracy"])
            .scores["score"][0]
            .interval()
        )
        for groups in (np.arange(200) // 2, np.minimum(np.arange(200), 180) // 2)
    ]
    assert widths[1] > 2 * widths[0]


def test_a_nearest_neighbours_error_on_noise_is_covered():
    """Two rows that are each other's neighbour are right or wrong together."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(150):
        x, y, folds = rng.random(200), rng.integers(2, size=200), rng.permutation(200) % 5
        nearest = np.where(folds[:, None] == folds, np.inf, np.abs(x[:, None] - x)).argmin(axis=1)
        method = fits([[y[nearest]]], inner=np.ones((1, 5, 1, 3, 2)))
        row = winner_of({"m": method}, y, splits=folds[None], tuning="inner")
        covered.append(row["low"] <= 0.5 <= row["high"])
    assert np.mean(covered) >= 0.93


def test_the_best_of_nine_equals_is_seldom_said_to_be_ahead_of_a_given_one():
    rng, behind = np.random.default_rng(0), {"plain": [], "picked": []}
    for _ in range(40):
        methods = {str(k): fits([[Y ^ (rng.random(200) < 0.3)]]) for k in range(9)}
        found = analysed([one_set("a", Y, methods, splits=np.arange(200)[None] % 2 - 1)]).gaps
        gaps = found.query("method == '8' and baseline != '' and measure == 'error'")["estimate"]
        behind["plain"].append(any(gap.on_new_rows()[0] > 0 for gap in gaps))
        behind["picked"].append(any(gap.among(9)[0] > 0 for gap in gaps))
    assert np.mean(behind["picked"]) <= 0.05 < np.mean(behind["plain"])
