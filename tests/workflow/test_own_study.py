"""One run with groups, folds, inner tuning, a test file, a raw method and rows to predict."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import yaml

from ensemble_lab.workflow.plans.models import ModelPlan
from project import TINY, Project, comparison_plan, merged, planned, trained

# It gets the table as read, and stops the run if it is tested on a voice that it has heard.
STRICT = """
class Strict:
    def __init__(self, cut=0):
        self.cut = cut

    def fit(self, X, y):
        assert X["room"].dtype == "category" and X["pitch"].min() > 50
        self.voices = set(X["voice"])

    def predict(self, X):
        assert not self.voices & set(X["voice"])
        return (X["pitch"] > self.cut).astype(int)

    def votes(self, X):
        return [X["pitch"] > self.cut + cut for cut in range(100, 120, 2)]
"""
SETTINGS = {
    "preset": "nested",
    "datasets": {
        "calls": {"path": "calls.csv", "group": "who", "predict": "new.csv"},
        "later": {"path": "calls.csv", "group": "who", "test": "later.csv"},
    },
    "methods": {
        "strict": {"estimator": "strict.Strict", "input": "raw", "grid": {"cut": [0, 110]}}
    },
    "comparison": {
        "methods": ["forest", "strict"],
        "metrics": ["balanced_accuracy", "auc"],
        "control": "strict",
        "folds": 3,
        "repeats": 2,
        "forest": {"trees": [1, 2]},
    },
    "strength": TINY["strength"] | {"datasets": ["calls"], "ensemble": "strict"},
}


def calls(voices, seed):
    rng, voice = np.random.default_rng(seed), np.repeat(voices, 8)
    high = np.arange(len(voice)) % 2
    return pd.DataFrame(
        {
            "who": [f"person {each}" for each in voice],
            "voice": voice,
            "pitch": (100 + 20 * high + rng.normal(0, 8, len(voice))).round(1),
            "room": rng.choice(["hall", "yard"], len(voice)),
            "class": np.array(["-1", "1"])[high],
        }
    )


def own_study(folder, **changes):
    calls(range(9), 0).to_csv(folder / "calls.csv", index=False)
    calls(range(9, 12), 1).to_csv(folder / "later.csv", index=False)
    (folder / "new.csv").write_text("Room;pitch;voice\nattic;130,5;77\nhall;90;77\n")
    (folder / "strict.py").write_text(STRICT)
    (folder / "tiny.yaml").write_text(yaml.safe_dump(merged(SETTINGS, changes)))
    return Project(folder)


def test_a_users_study_runs_from_tables_to_an_answer_and_new_labels(tmp_path):
    project = own_study(tmp_path).render_only("scores_balanced_accuracy", "confusion")
    terminal, results = project.run(), project.results
    assert terminal.index("so the ranks will not be tested") < terminal.index("train:")
    assert terminal.endswith((results / "summary.md").read_text())
    assert " is best by mean balanced accuracy over 2 sets" in terminal
    assert 'calls were split into 3 stratified folds, with the rows of each "who" kept' in terminal
    assert "later were split by the test file" in terminal

    scores = pd.read_csv(results / "tables/scores.csv").set_index(["dataset", "method", "metric"])
    for name in ("calls", "later"):
        table = pd.read_csv(tmp_path / f"{name}.csv")
        expected = ((table.pitch > 110) == (table["class"] == 1)).mean()
        assert scores.value[name, "strict", "balanced_accuracy"] == pytest.approx(expected)
        assert np.isnan(scores.value[name, "strict", "auc"])
        assert scores.value[name, "forest", "auc"] > 0.6
    winners = pd.read_csv(results / "tables/winner.csv").set_index("dataset")
    assert winners.method["calls"] == "strict"
    assert 0.5 < winners.low["calls"] < winners.value["calls"] < winners.high["calls"] < 1
    labels = pd.read_csv(results / "predicted/calls.csv")
    assert labels.columns.tolist() == ["row", "predicted", "-1", "1"]
    assert labels.predicted.tolist() == [1, -1]
    # It has no scores, so its probabilities are how often such a label was right.
    assert labels["1"].tolist() == pytest.approx([0.88, 0.12], abs=0.07)
    # It refuses shuffled voices, which costs only the columns' importance.
    assert "strict on calls. It could not be tried in full on held-out rows: strict" in terminal
    assert (results / "models/calls.joblib").exists()
    assert "calls" in (results / "tables/calibration.csv").read_text()

    run = json.loads((results / "run.json").read_text())
    groups = np.load(results / run["studies"]["strength"]["datasets"][0]["votes"])["groups"]
    assert np.unique(groups, return_counts=True)[1].tolist() == [8] * 3
    assert 'Note: the strength study fits "strict" with cut=0.' in terminal
    assert pd.read_csv(results / "tables/bound.csv").trees.tolist() == [10]
    assert "pruned" not in (results / "tables/held_out.csv").read_text()
    page = (results / "report.html").read_text()
    assert "the members of &#34;strict&#34; with cut=0" in page
    assert "model = strict.Strict(cut=110)" in page
    assert page.index("is best by") < page.index("<img") < page.index("72 rows, 4 features")
    for text in (
        page,
        *((results / f"tables/{name}.tex").read_text() for name in ("table2", "scores")),
    ):
        words = re.sub(r"base64,[^\"]*|<style>.*</style>", "", text, flags=re.DOTALL)
        assert not re.search(r"(?i)paper|claim|verdict", words)

    assert not project.pending()
    (tmp_path / "new.csv").write_text("room,pitch,voice\nhall,90,77\n")
    assert project.pending().keys() == {"label_new_rows", "summarise"}


def test_the_nested_preset_has_the_users_sets_alone_and_no_strength_study(plan):
    jobs = plan(preset="nested", datasets={"flowers": {"path": "flowers.csv"}})
    params = {tuple(file.split("/")[3:5]): each for file, each in trained(jobs).items()}
    assert [dataset for dataset, _ in params] == ["flowers"] * 9
    assert "grow_forest" not in jobs
    assert all(each["tune"] and each["options"]["scored"] for each in params.values())
    assert "robust" in params["flowers", "svm"]["prepare"].name
    assert jobs["split"][0].params.options == {"folds": 5}


def test_scores_are_stored_only_for_a_metric_that_needs_them_and_no_other_retrains(plan):
    def files(*metrics):
        jobs = plan(
            preset="nested",
            comparison={"datasets": ["iris"], "methods": ["forest"], "metrics": [*metrics]},
        )
        return [(str(job.output), "scored" in job.params.options) for job in jobs["train"]]

    ((_, scored),) = plain = files("error")
    assert not scored
    assert plain == files("mcc", "f1_macro") != files("error", "auc")


def test_a_users_method_wins_over_a_baseline_of_its_name():
    own = {"svm": {"estimator": "sklearn.naive_bayes.GaussianNB"}}
    comparison = {"datasets": ["iris"], "methods": ["svm"]}
    plan = comparison_plan(preset="nested", methods=own, comparison=comparison)
    assert plan.options("svm")["method"] == own["svm"]


@pytest.mark.parametrize(
    ("comparison", "message"),
    [
        ({"folds": 10}, 'calls: "who" has 9 groups, too few for 10 folds'),
        ({"control": "Strict"}, 'Did you mean "strict"'),
    ],
)
def test_an_impossible_request_is_refused_before_any_job(tmp_path, comparison, message):
    with pytest.raises(SystemExit, match=message):
        own_study(tmp_path, comparison=comparison).dry_run()


def rare(folder):
    table = calls(range(9), 0).drop(columns=["who", "voice"])
    table.assign(**{"class": np.arange(72) < 8}).to_csv(folder / "rare.csv", index=False)
    return {"rare": {"path": str(folder / "rare.csv")}}


@pytest.mark.parametrize(
    ("preset", "comparison", "first"),
    [
        ("nested", {}, "balanced_accuracy"),
        ("paper", {"datasets": ["rare"]}, "balanced_accuracy"),
        ("nested", {"metrics": ["error"]}, "error"),
        ("paper", {"datasets": ["rare", "iris"]}, "error"),
    ],
)
def test_a_rare_class_puts_balanced_accuracy_first_unless_another_is_asked_for(
    tmp_path, preset, comparison, first
):
    comparison |= {"methods": ["forest"]}
    plan = comparison_plan(preset=preset, datasets=rare(tmp_path), comparison=comparison)
    assert plan.record(None)["metrics"][0] == first
    assert ("balanced" in plan.options("forest")) == (first != "error")


@pytest.mark.parametrize(
    ("scaling", "robust"),
    [(None, {"flowers"}), ("standard", set()), ("robust", {"flowers", "iris"})],
)
@pytest.mark.usefixtures("beside_flowers")
def test_scaling_is_robust_for_the_users_tables_unless_it_is_set(scaling, robust):
    comparison = {"datasets": ["flowers", "iris"], "methods": ["svm"], "scaling": scaling}
    plan = comparison_plan(
        preset="nested", datasets={"flowers": {"path": "flowers.csv"}}, comparison=comparison
    )
    ways = {name: plan.data.preparation(name, plan.method("svm").input) for name in plan.sets}
    assert {name for name, way in ways.items() if "robust" in way.name} == robust


def test_the_presets_folds_give_way_to_a_few_groups(tmp_path):
    calls(range(4), 0).to_csv(file := tmp_path / "calls.csv", index=False)
    plan = planned(preset="nested", datasets={"calls": {"path": str(file), "group": "who"}})
    assert plan.scheme("calls", "comparison").options == {"folds": 4}


@pytest.mark.usefixtures("beside_flowers")
def test_many_rows_to_predict_from_a_small_table_ask_for_sane_resources(tmp_path):
    header, row = (tmp_path / "flowers.csv").read_text().splitlines()[:2]
    (tmp_path / "new.csv").write_text("\n".join([header, *[row] * 20_000]))
    datasets = {"flowers": {"path": "flowers.csv", "predict": "new.csv"}}
    cost = ModelPlan(comparison_plan(datasets=datasets, preset="nested")).labelling_cost(None)
    assert (cost.memory(1) < 2000, cost.minutes(1) < 20) == (True, True)
