import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, zero_one_loss

from ensemble_lab.metrics import METRICS, Metric, tally
from ensemble_lab.report.table_files import make_tables
from ensemble_lab.studies.comparison.analysis import MethodFits, analyse_dataset
from ensemble_lab.studies.study import studies

RECALL = Metric("mean recall", lambda hits, actual, _: (hits / actual).mean(axis=-1))


@pytest.mark.parametrize("seed", range(5))
def test_metrics_of_a_tally_are_scikit_learns_on_the_tested_rows(seed):
    rng = np.random.default_rng(seed)
    y, predictions = rng.integers(4, size=200), rng.integers(-1, 4, size=(2, 3, 200))
    counts, said = tally(predictions, y, 4), predictions[1, 2]
    tested = y[said >= 0], said[said >= 0]
    assert METRICS["error"].value(counts)[1, 2] == pytest.approx(zero_one_loss(*tested))
    assert RECALL.value(counts)[1, 2] == pytest.approx(balanced_accuracy_score(*tested))
    assert counts[1, 2, 2].tolist() == [np.sum(said == k) for k in range(4)]


@pytest.mark.parametrize(
    ("metrics", "setting", "ranks"),
    [(["error", "recall"], "say=no", [1, 2]), (["recall", "error"], "say=maybe", [1.5, 1.5])],
)
def test_the_first_metric_chooses_and_ranks_and_all_are_scored(
    monkeypatch, metrics, setting, ranks
):
    monkeypatch.setitem(METRICS, "recall", RECALL)
    y = np.repeat([0, 1], [90, 10])
    # The first misses every positive; the second finds them all, at 20 false alarms.
    never, eager = np.zeros(100, int), np.repeat([0, 1], [70, 30])

    def fits(**settings):
        predictions, seconds = np.tile([*settings.values()], (3, 1, 1)), np.ones((3, len(settings)))
        return MethodFits([{"say": name} for name in settings], predictions, seconds, seconds)

    methods = {"both": fits(no=never, maybe=eager), "eager": fits(maybe=eager)}
    outcomes = analyse_dataset("rare", y, methods, resamples=20, seed=0, metrics=metrics)
    tables = make_tables(studies()["comparison"].tables, [outcomes])
    assert tables["errors"]["setting"][0] == setting
    assert tables["ranks"]["rank"].tolist() == ranks
    scores = tables["scores"].query("method == 'eager'").set_index("metric")["value"]
    assert scores.to_dict() == pytest.approx({"error": 0.2, "recall": (7 / 9 + 1) / 2})
    figures = studies()["comparison"].figures({"methods": [], "metrics": metrics})
    assert "scores_recall" in [figure.stem for figure in figures]
