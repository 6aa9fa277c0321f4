import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.svm import SVC

from ensemble_lab.base.errors import InputError
from ensemble_lab.methods.own.build import build_estimator
from ensemble_lab.methods.own.method import fit, own_method

SVM = {"estimator": "sklearn.svm.SVC"}
ECOC = {"estimator": "ensemble_lab.ECOCClassifier"}
X, Y = load_iris(return_X_y=True)


def run(method, seed=0):
    return fit(X[::2], Y[::2], X[1::2], method=method, key="m", seed=seed)


def test_each_setting_of_the_grid_predicts_as_the_estimator_itself():
    found = run(SVM | {"params": {"kernel": "rbf"}, "grid": {"gamma": [9], "C": ["1e-2", 10]}})
    assert len(found.settings) == 2
    for predictions, C in zip(found.predictions, [0.01, 10], strict=True):
        assert (predictions == SVC(C=C, gamma=9).fit(X[::2], Y[::2]).predict(X[1::2])).all()


def test_estimators_nest_and_the_grid_reaches_into_them():
    method = ECOC | {"params": {"weighting": "csep", "estimator": SVM | {"params": {"degree": 2}}}}
    built = build_estimator(method, "m", {"estimator__C": 7})
    assert (built.weighting, built.estimator.degree, built.estimator.C) == ("csep", 2, 7)


def test_a_pipeline_is_a_list_of_named_estimators():
    steps = [["pca", {"estimator": "sklearn.decomposition.PCA"}], ["svm", SVM]]
    method = {"estimator": "sklearn.pipeline.Pipeline", "params": {"steps": steps}}
    found = run(method | {"grid": {"pca__n_components": [2, "None"]}})
    assert (found.predictions == Y[1::2]).mean() > 0.9


def test_a_list_becomes_a_tuple_where_the_default_is_one():
    scaler = {
        "estimator": "sklearn.preprocessing.MinMaxScaler",
        "params": {"feature_range": [1, 2]},
    }
    assert build_estimator(scaler, "m").feature_range == (1, 2)
    method = {"estimator": "sklearn.pipeline.Pipeline", "params": {"steps": [["s", scaler]]}}
    assert build_estimator(method, "m", {"s__feature_range": [3, 4]})["s"].feature_range == (3, 4)


@pytest.mark.parametrize(
    ("script", "message"), [("raise SystemExit", "exits as it is imported"), ("oops", "line 4")]
)
def test_a_file_that_is_also_a_script_cannot_derail_the_run(
    tmp_path, monkeypatch, capsys, script, message
):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "scripted.py").write_text(f"import os\nprint('hi')\nos.chdir('/')\n{script}")
    folder = Path.cwd()
    with pytest.raises(InputError, match=message):
        own_method("m", {"estimator": "scripted.C"})
    assert (Path.cwd(), capsys.readouterr().out) == (folder, "")


class Wanderer:
    def __init__(self, when, what):
        self.when, self.what = when, what
        self.act("build")

    def act(self, moment):
        if moment == self.when:
            os.chdir("/") if self.what == "chdir" else sys.exit(0)

    def fit(self, X, y):
        self.act("fit")

    def predict(self, X):
        self.act("predict")
        return np.zeros(len(X), int)


@pytest.mark.parametrize("when", ["build", "fit", "predict"])
def test_a_method_can_neither_move_nor_end_its_job(monkeypatch, when):
    monkeypatch.setitem(sys.modules, "wandering", sys.modules[__name__])
    folder, method = Path.cwd(), {"estimator": "wandering.Wanderer"}
    found = run(method | {"params": {"when": when, "what": "chdir"}})
    assert (Path.cwd(), found.predictions.shape) == (folder, (1, 75))
    with pytest.raises(InputError, match=r"called sys\.exit\(0\)"):
        run(method | {"params": {"when": when, "what": "exit"}})


def test_a_random_method_follows_the_seed_unless_the_user_fixed_its_own():
    guess = {"estimator": "sklearn.dummy.DummyClassifier", "params": {"strategy": "uniform"}}
    assert np.array_equal(run(guess, 1).predictions, run(guess, 1).predictions)
    assert not np.array_equal(run(guess, 1).predictions, run(guess, 2).predictions)
    guess["params"]["random_state"] = 5
    assert np.array_equal(run(guess, 1).predictions, run(guess, 2).predictions)


def test_predictions_that_are_not_classes_are_refused():
    with pytest.raises(InputError, match="one of the classes"):
        run({"estimator": "sklearn.linear_model.Ridge"})


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"estimator": "SVC"}, 'methods.m.estimator: "SVC" is not an import path'),
        ({"estimator": "sklern.svm.SVC"}, 'methods.m.estimator: "sklern.svm" cannot be imported'),
        ({"estimator": "sklearn.svm.svc"}, 'Did you mean "SVC"?'),
        ({"estimator": "sklearn.svm.SVR"}, "sklearn.svm.SVR is not a classifier"),
        ({"estimator": "sklearn.decomposition.PCA"}, "is not a classifier"),
        ({"estimator": "sklearn.cluster.KMeans"}, "is not a classifier"),
        (ECOC | {"params": SVM}, "write it as {estimator: sklearn.svm.SVC}"),
        (SVM | {"params": {"kernal": "rbf"}}, "methods.m.params.kernal: "),
        (SVM | {"params": {"kernel": "round"}}, "methods.m.params.kernel: "),
        (SVM | {"grid": {"C": [1, -1]}}, "methods.m.grid.C: "),
        (SVM | {"grid": {"C": [1] * 40, "gamma": [1] * 40}}, "methods.m.grid has 1,600 settings"),
        (ECOC | {"params": {"weighting": "cesp"}}, "methods.m.params.weighting: "),
        (
            ECOC | {"params": {"estimator": SVM}, "grid": {"estimator__c": [1]}},
            "methods.m.grid.estimator__c: ",
        ),
        (
            ECOC | {"params": {"estimator": SVM | {"params": {"C": 0}}}},
            "methods.m.params.estimator.params.C: ",
        ),
    ],
)
def test_a_bad_method_is_refused_with_its_key(method, message):
    with pytest.raises(InputError, match=re.escape(message)):
        own_method("m", method)
