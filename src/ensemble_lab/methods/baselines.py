"""The methods that a reviewer expects to see, each from scikit-learn with a small grid."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ensemble_lab.costs import Cost
from ensemble_lab.data.datasets import Dataset
from ensemble_lab.keys import Code
from ensemble_lab.methods.method import Method, Options
from ensemble_lab.methods.own.build import Spec, grid_settings
from ensemble_lab.methods.own.method import fit, method_of
from ensemble_lab.methods.training import SplitFit

# Of one setting, from its training rows, all the set's rows, its features and its classes.
Seconds = Callable[[int, int, int, int], float]


def fit_neighbours(X_train: Any, *data: Any, method: Spec, **options: Any) -> SplitFit:
    """A small training part has fewer rows than the grid asks for: then all of them vote."""
    grid, params = dict(method["grid"]), dict(method["params"])
    if "n_neighbors" in grid:
        grid["n_neighbors"] = [min(count, len(X_train)) for count in grid["n_neighbors"]]
    else:
        params["n_neighbors"] = min(params["n_neighbors"], len(X_train))
    result = fit(X_train, *data, method={**method, "grid": grid, "params": params}, **options)
    return replace(result, settings=grid_settings(method))


def _cost(seconds: Seconds, dataset: Dataset, rows: int, options: Options) -> Cost:
    settings = len(grid_settings(options["method"]))
    each = 0.005 + seconds(rows, dataset.rows, dataset.features, dataset.classes)
    return Cost(settings * each, 300 + 40e-6 * dataset.cells, predictions=settings)


def _baseline(
    name: str, label: str, path: str, params: Spec, grid: Spec, seconds: Seconds
) -> Method:
    spec = {"estimator": f"sklearn.{path}", "params": params, "grid": grid}
    return replace(method_of(name, spec, name), label=label, cost=partial(_cost, seconds))


METHODS = [
    _baseline("majority", "Majority class", "dummy.DummyClassifier", {}, {}, lambda *_: 0),
    _baseline(
        "logistic",
        "Logistic regression",
        "linear_model.LogisticRegression",
        {"max_iter": 1000},
        {"C": [0.01, 0.1, 1, 10, 100]},
        lambda rows, _, features, classes: 2e-7 * rows * (features + 10) * math.sqrt(classes),
    ),
    replace(
        _baseline(
            "knn",
            "k-NN",
            "neighbors.KNeighborsClassifier",
            {},
            {"n_neighbors": [1, 3, 5, 9, 15]},
            lambda rows, total, features, _: 3e-10 * rows * (total - rows) * (features + 20),
        ),
        fit=Code(f"{__name__}:fit_neighbours"),
    ),
    _baseline(
        "svm",
        "SVM",
        "svm.SVC",
        {},
        {"C": [1, 10, 100], "gamma": ["scale", 0.01]},
        lambda rows, total, features, _: 1.5e-9 * rows * total * (features + 20),
    ),
    _baseline(
        "extra-trees",
        "Extra trees",
        "ensemble.ExtraTreesClassifier",
        {"n_estimators": 100},
        {"max_features": ["sqrt", 0.5]},
        lambda rows, _, features, __: 0.1 + 1e-6 * rows * math.log2(rows) * (features + 5),
    ),
    _baseline(
        "boosting",
        "Gradient boosting",
        "ensemble.HistGradientBoostingClassifier",
        # The default of 20 rows in a leaf would leave a small table unsplit.
        {
            "max_iter": 50,
            "learning_rate": 0.2,
            "max_bins": 63,
            "min_samples_leaf": 5,
            "early_stopping": False,
        },
        {"max_depth": [2, 4]},
        lambda rows, _, features, classes: (
            (classes if classes > 2 else 1) * (0.03 + 2e-7 * (rows + 4000) * features)
        ),
    ),
]
