import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from analysed import comparison_tables, fits, one_set
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.tallies import tally

COUNTED = {
    "error": metrics.zero_one_loss,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1_macro": lambda *both: metrics.f1_score(*both, average="macro"),
    "mcc": metrics.matthews_corrcoef,
}


def auc(y, scores):
    two = scores.shape[1] == 2
    return metrics.roc_auc_score(y, scores[:, 1] if two else scores, multi_class="ovr")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", COUNTED)
def test_metrics_of_a_tally_are_scikit_learns_also_where_classes_are_absent(name):
    rng = np.random.default_rng(0)
    for rows, true, said in [
        (200, 4, 4),
        (200, 3, 4),
        (200, 4, 2),
        (200, 4, 1),
        (200, 1, 4),
        (9, 4, 4),
    ]:
        y, predictions = rng.integers(true, size=rows), rng.integers(-1, said, size=(2, 3, rows))
        tested = predictions[1, 2] >= 0
        expected = COUNTED[name](y[tested], predictions[1, 2, tested])
        assert METRICS[name].value(tally(predictions, y, 5))[1, 2] == pytest.approx(expected)


@pytest.mark.parametrize("name", METRICS)
def test_no_tested_row_gives_no_value(name):
    nothing = tally(np.full(4, -1), np.arange(4) % 2, 2, np.zeros((4, 2)))
    assert np.isnan(METRICS[name].value(nothing))


def test_matthews_coefficient_does_not_overflow():
    counts = np.array([[9, 9], [10, 10], [10, 10]]) * 10**8
    assert METRICS["mcc"].value(counts) == pytest.approx(0.8)


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("tuning", ["test", "inner"])
def test_auc_is_the_mean_of_scikit_learns_over_the_splits_with_ties_too(classes, tuning):
    rng = np.random.default_rng(classes)
    y, splits = rng.integers(classes, size=300), rng.integers(3, size=(2, 300))
    scores = softmax(rng.integers(3, size=(2, 1, 300, classes)) + np.eye(classes)[y], axis=3).round(
        12
    )
    method = {"m": fits(scores.argmax(axis=3), scores=scores)}
    expected = [
        auc(y[splits[r] == k], scores[r, 0, splits[r] == k]) for r in (0, 1) for k in range(3)
    ]
    tables = comparison_tables([one_set("a", y, method, splits)], metrics=["auc"], tuning=tuning)
    (row,) = tables["scores"].itertuples()
    assert row.value == pytest.approx(np.mean(expected))
    assert row.low < row.value < row.high
    assert tables["guessing"]["guess"].tolist() == [0.5, 0.5]


def test_a_method_without_scores_has_a_blank_auc_and_a_note_and_the_others_are_ranked():
    y = np.arange(20) % 2
    said, right = np.tile(y, (2, 1, 1)), np.tile(np.eye(2)[y], (2, 1, 1, 1))
    methods = {
        "none": fits(said, scores=np.nan * right),
        "right": fits(said, scores=right),
        "wrong": fits(said, scores=-right),
    }
    tables = comparison_tables([one_set("a", y, methods)], metrics=["auc"])
    np.testing.assert_array_equal(tables["scores"]["value"], [np.nan, 1, 0])
    assert "without predict_proba or decision_function" in tables["scores"]["note"][0]
    np.testing.assert_array_equal(tables["ranks"]["rank"], [np.nan, 1, 2])
    assert tables["ranks"]["note"][1].endswith("without scores: none.")


@pytest.mark.parametrize(
    ("names", "setting", "ranks"),
    [
        (["error", "balanced_accuracy"], "say=no", [1, 2]),
        (["balanced_accuracy", "error"], "say=maybe", [1.5, 1.5]),
    ],
)
def test_the_first_metric_chooses_and_ranks_and_all_are_scored(names, setting, ranks):
    y = np.repeat([0, 1], [90, 10])
    # The first misses every positive; the second finds them all, at 20 false alarms.
    never, eager = np.zeros(100, int), np.repeat([0, 1], [70, 30])
    methods = {
        "both": fits([[never, eager]] * 3, [{"say": "no"}, {"say": "maybe"}]),
        "eager": fits([[eager]] * 3),
    }
    tables = comparison_tables([one_set("rare", y, methods)], metrics=names)
    assert tables["errors"]["setting"][0] == setting
    assert tables["ranks"]["rank"].tolist() == ranks
    scores = tables["scores"].query("method == 'eager'").set_index("metric")["value"]
    assert scores.to_dict() == pytest.approx({"error": 0.2, "balanced_accuracy": (7 / 9 + 1) / 2})
    assert names[0] in set(tables["differences"]["measure"])
