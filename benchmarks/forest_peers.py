"""The forests that ours is timed against, all called as scikit-learn's is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

Forests = dict[str, Callable[..., Any]]


@dataclass
class _Ydf:
    """With unlimited trees, as the others have, and no out-of-bag score."""

    trees: int
    max_features: int = -1
    n_jobs: int = 1
    random_state: int = 0

    def fit(self, X: NDArray[np.float64], y: NDArray[np.integer]) -> Self:
        import ydf

        learner = ydf.RandomForestLearner(
            "y",
            num_trees=self.trees,
            num_candidate_attributes=self.max_features,
            max_depth=-1,
            min_examples=1,
            compute_oob_performances=False,
            num_threads=self.n_jobs,
            random_seed=self.random_state,
        )
        self._model = learner.train({"X": X, "y": y}, verbose=0)
        return self

    def predict(self, X: NDArray[np.float64]) -> NDArray[np.integer]:
        return self._model.predict_class({"X": X}, num_threads=self.n_jobs).astype(int)


def peers() -> Forests:
    """Those that are installed."""
    found: Forests = {"scikit-learn": partial(RandomForestClassifier, criterion="entropy")}
    if find_spec("sklearnex"):
        from sklearnex import ensemble, set_config

        print(f"oneDAL is scikit-learn-intelex {version('scikit-learn-intelex')}.")
        set_config(allow_sklearn_after_onedal=False)
        # Asked for entropy, it would hand the work to scikit-learn.
        found["oneDAL"] = partial(ensemble.RandomForestClassifier, criterion="gini")
    if find_spec("ydf"):
        print(f"YDF is ydf {version('ydf')}.")
        found["YDF"] = _Ydf
    for name in {"oneDAL", "YDF"} - {*found}:
        print(f"{name} is left out: it needs the `benchmark` extra, on x86-64 Linux.")
    print()
    return found
