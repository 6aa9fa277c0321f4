import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_classification

from ensemble_lab import ECOCClassifier, LMNetClassifier
from ensemble_lab.methods.ecoc import entry
from ensemble_lab.methods.ecoc import fit as fit_ecoc
from ensemble_lab.methods.own.build import build_estimator, grid_settings

X, y = make_classification(400, 6, n_informative=4, n_classes=4, random_state=0)
X_train, y_train, X_test = X[:80], y[:80], X[80:]


def run(X_test=X_test, **changes):
    settings = {"bootstrap": True, "weighting": "csep", "decoding": "l1", "seed": 7}
    settings |= {"code": "random", "stopping": "errors"}
    grid = {"networks": 30, "hidden": [2, 4], "epochs": [2, 8, 64]}
    return fit_ecoc(X_train, y_train, X_test, **settings | grid | changes)


@pytest.mark.parametrize(
    ("bootstrap", "weighting", "other", "decoding", "code"),
    [
        (False, "uniform", "csep", "l1", "random"),
        (True, "csep", "uniform", "hamming", "random"),
        (True, "csep", "uniform", "l1", "one-vs-one"),
        (False, "uniform", "csep", "hamming", "sparse"),
    ],
)
def test_every_setting_predicts_as_the_public_classifier(
    bootstrap, weighting, other, decoding, code
):
    shared = {"code": code, "bootstrap": bootstrap, "decoding": decoding}
    fit = run(weighting=weighting, **shared)
    assert not np.array_equal(fit.predictions, fit.other_weighting)
    for name, predictions in (weighting, fit.predictions), (other, fit.other_weighting):
        for setting, found in zip(fit.settings, predictions, strict=True):
            network = LMNetClassifier(setting["hidden"], setting["epochs"])
            model = ECOCClassifier(network, 30, weighting=name, random_state=7, **shared)
            assert_array_equal(found, model.fit(X_train, y_train).predict(X_test))


def test_training_to_the_cap_predicts_as_the_public_classifier_and_as_its_entry():
    options = {"bootstrap": True, "weighting": "csep", "decoding": "l1", "stopping": "cap"}
    fit = run(hidden=[2], epochs=[64], stopping="cap")
    assert not np.array_equal(fit.predictions, run(hidden=[2], epochs=[64]).predictions)
    spec = entry(options | {"networks": 30, "code": "random", "hidden": [2], "epochs": [64]})
    model = build_estimator(spec, "", *grid_settings(spec)).set_params(random_state=7)
    assert model.estimator.stopping == "cap"
    assert_array_equal(fit.predictions[0], model.fit(X_train, y_train).predict(X_test))


def test_settings_are_listed_by_hidden_size_with_their_seconds(caplog):
    caplog.set_level("INFO", "ensemble_lab")
    fit = run(epochs=[2, 8])
    pairs = [(setting["hidden"], setting["epochs"]) for setting in fit.settings]
    assert pairs == [(2, 2), (2, 8), (4, 2), (4, 8)]
    assert fit.fit_seconds.shape == fit.predict_seconds.shape == (4,)
    assert len(caplog.messages) == 2


def test_a_setting_does_not_depend_on_the_rest_of_the_grid():
    assert_array_equal(run(hidden=[4], epochs=[8]).predictions[0], run().predictions[4])


def test_a_test_row_does_not_depend_on_the_other_test_rows():
    changed = np.vstack([X_test[:5], 100 * X_test[5:50]])
    assert_array_equal(run(changed).predictions[:, :5], run().predictions[:, :5])


def test_an_unknown_weighting_is_refused():
    with pytest.raises(ValueError, match="weighting must be"):
        run(weighting="equal")
