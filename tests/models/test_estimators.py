"""What all the classifiers owe to scikit-learn's users."""

import doctest
import pickle
from importlib import import_module
from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted

from ensemble_lab import (
    ECOCClassifier,
    ExtraTreesClassifier,
    ForestRIClassifier,
    GuidedForestClassifier,
    LMNetClassifier,
)
from ensemble_lab.base.imports import trace

IRIS = load_iris(as_frame=True)
X, y = IRIS.data[50:], IRIS.target[50:].map(dict(enumerate(IRIS.target_names)))
NETWORK = LMNetClassifier(random_state=0)
ECOC = ECOCClassifier(LMNetClassifier(4, 16), 10, random_state=0)
FOREST = ForestRIClassifier(10, random_state=0)
GUIDED = GuidedForestClassifier(10, random_state=0)
EXTRA = ExtraTreesClassifier(10, random_state=0)


def beyond_a_bootstrap(estimator):
    """scikit-learn's own forest is excused these too. ``test_forest_options`` has their like."""
    if estimator not in (FOREST, GUIDED):
        return {}
    reason = "The check shuffles the rows, and so a seed draws others."
    return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}


@parametrize_with_checks(
    [
        NETWORK,
        ECOCClassifier(n_estimators=10),
        ECOCClassifier(DecisionTreeClassifier(), 10, bootstrap=True, weighting="csep"),
        ECOCClassifier(LMNetClassifier(2, 16), code="one-vs-one", weighting="csep"),
        ECOCClassifier(DecisionTreeClassifier(), 10, code="sparse", bootstrap=True),
        FOREST,
        GUIDED,
        EXTRA,
        ForestRIClassifier(10, bootstrap=False, max_depth=8),
    ],
    expected_failed_checks=beyond_a_bootstrap,
)
def test_passes_scikit_learns_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [NETWORK, ECOC, FOREST, GUIDED, EXTRA], ids=repr)
def test_takes_a_data_frame_with_text_labels_and_pickles(estimator):
    model = clone(estimator).fit(X, y)
    assert model.score(X, y) > 0.9
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    with pytest.raises(ValueError, match="feature names"):
        model.predict(X[X.columns[::-1]])


@pytest.mark.parametrize(
    ("estimator", "parameter"),
    [(NETWORK, "hidden"), (ECOC, "estimator__hidden"), (FOREST, "max_features")],
)
def test_works_in_a_pipeline_under_a_grid_search(estimator, parameter):
    pipeline = Pipeline([("scale", StandardScaler()), ("model", estimator)])
    search = GridSearchCV(pipeline, {f"model__{parameter}": [2, 3]}, cv=3, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.85


@pytest.mark.parametrize("module", ["csep", "ecoc", "forest", "network"])
def test_docstring_examples_run(module):
    failed, attempted = doctest.testmod(import_module(f"ensemble_lab.models.{module}"))
    assert attempted > 0
    assert failed == 0


def test_forests_and_networks_are_keyed_by_separate_code():
    ecoc, forest = (trace(f"ensemble_lab.methods.{name}:fit")[0] for name in ("ecoc", "forest"))
    ecoc, forest = ({name for name in modules if ".models." in name} for modules in (ecoc, forest))
    assert {"ensemble_lab.models.kernel", "ensemble_lab.models.marquardt.cholesky"} <= ecoc
    shared = {f"ensemble_lab.models.{name}" for name in ("parameters", "native", "threads")}
    assert ecoc & forest == shared


@pytest.mark.parametrize("estimator", [NETWORK, ECOC, FOREST, GUIDED], ids=repr)
def test_a_failed_fit_leaves_the_estimator_as_it_was(estimator):
    fresh, fitted = clone(estimator), clone(estimator).fit(X, y)
    before = fitted.predict(X)
    for model in (fresh, fitted):
        with pytest.raises(ValueError, match="continuous"):
            model.fit(X.iloc[:, :2], X.iloc[:, 0])
    with pytest.raises(NotFittedError):
        check_is_fitted(fresh)
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(X.iloc[:, :2])
    assert_array_equal(fitted.predict(X), before)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_pickles_of_format_3_predict_as_they_did():
    """A guided forest, a pruned one, and a code that leaves classes out."""
    stored = (Path(__file__).parents[1] / "fixtures/pickles/format-3.pickle").read_bytes()
    for model, expected in pickle.loads(stored):
        assert_allclose(model.predict_proba(IRIS.data.to_numpy()[::10]), expected, atol=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_network_that_was_pickled_without_a_stopping_rule_has_the_default():
    stored = (Path(__file__).parents[1] / "fixtures/pickles/network-format-3.pickle").read_bytes()
    X, y = IRIS.data.to_numpy()[50:], IRIS.target.to_numpy()[50:]
    for model, expected in pickle.loads(stored):
        assert [value for key, value in model.get_params().items() if "stop" in key] == ["errors"]
        assert_allclose(model.predict_proba(X[::10]), expected, atol=1e-4)
        assert model.fit(X, y).score(X, y) > 0.9
