"""A run's saved model, from the job that makes it to the report."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from ensemble_lab import load_model
from ensemble_lab.stats.calibration import Calibration
from ensemble_lab.workflow.predict import main
from project import shipped_table

MODEL = "models/flowers.joblib"


def test_the_report_gives_the_answer_the_columns_the_probabilities_and_the_use(undisturbed):
    page = (undisturbed.results / "report.html").read_text()
    marks = ["is best by", "rests most on &#34;petal", "<img", "have a log loss of"]
    marks += [f"ensemble-lab predict results/tiny/{MODEL} new.csv", "load_model(", "Your data</h2>"]
    assert [*map(page.index, marks)] == sorted(map(page.index, marks))
    assert "These can stand in for each other" in undisturbed.terminal()
    importance = pd.read_csv(undisturbed.results / "tables/importance.csv")
    assert " ".join(importance) == "dataset method column value low high"
    assert {*importance.column} == {*shipped_table("iris").columns[:4]}
    flowers = shipped_table("iris")
    assert (
        load_model(undisturbed.results / MODEL).predict(flowers) == flowers["class"]
    ).mean() > 0.9


def test_a_lost_or_changed_model_is_made_again_without_training(finished):
    expected = {"winners/flowers", "aggregate_comparison", "draw_comparison", "summarise"}
    (finished.results / MODEL).write_text("something else")
    assert finished.pending().keys() == expected
    (finished.results / MODEL).unlink()
    assert finished.pending().keys() == expected


def test_noise_gets_no_model_and_the_earlier_one_is_set_aside(finished):
    earlier = (finished.results / MODEL).read_bytes()
    noise = shipped_table("iris")
    noise["class"] = np.random.default_rng(0).permutation(noise["class"].to_numpy())
    noise.to_csv(finished.folder / "flowers.csv", index=False)
    finished.configure(datasets={"flowers": {"predict": "flowers.csv"}}, strength={"datasets": []})
    terminal = finished.run()
    assert "No model was saved for flowers, since no method is shown to beat guessing" in terminal
    assert [file.read_bytes() for file in finished.results.rglob("*.joblib")] == [earlier]
    assert not (finished.results / MODEL).exists()
    assert "Using the model" not in (finished.results / "report.html").read_text()
    labels = pd.read_csv(finished.results / "predicted/flowers.csv")
    assert (labels[["setosa", "versicolor", "virginica"]] - 1 / 3).abs().mean().max() < 0.1
    assert not finished.pending()


@pytest.mark.parametrize("tuning", ["inner", "test"])
def test_log_loss_ranks_calibrated_methods_and_predict_uses_the_saved_model(finished, tuning):
    comparison = {"methods": ["forest", "majority"], "metrics": ["log_loss", "brier", "error"]}
    comparison |= {"tuning": tuning, "folds": 3, "forest": {"repeats": 2, "trees": [6]}}
    datasets = {"flowers": {"predict": "flowers.csv"}}
    finished.configure(comparison=comparison, datasets=datasets, strength={"datasets": []})
    terminal, results = finished.run(), finished.results
    assert "beats always guessing the classes' shares, which gets 1.099" in terminal
    assert re.search(r"its log loss rises by \d", terminal)
    scores = pd.read_csv(results / "tables/scores.csv").set_index(["method", "metric"])
    assert scores.low["forest", "log_loss"] < scores.value["forest", "log_loss"] < 0.4
    assert scores.value["majority", "brier"] == pytest.approx(2 / 3, abs=0.02)

    (files,) = json.loads((results / "run.json").read_text())["studies"]["comparison"]["datasets"]
    stored, y = np.load(results / files["predictions"]["forest"][0]), np.arange(150) // 50
    trains, found = np.load(results / files["splits"][0])["train"], np.zeros((2, 150, 3))
    for repeat, fold in np.ndindex(2, 3):
        rows = ~trains[3 * repeat + fold]
        calibration = Calibration.from_vector(stored["calibration"][repeat, fold, 0])
        found[repeat, rows] = calibration.apply(stored["scores"][repeat, 0, rows])
    expected = log_loss([*y, *y], np.vstack(found))
    assert scores.value["forest", "log_loss"] == pytest.approx(expected)

    output = finished.folder / "out.csv"
    main([str(results / MODEL), str(finished.folder / "flowers.csv"), "-o", str(output)])
    assert output.read_bytes() == (results / "predicted/flowers.csv").read_bytes()
