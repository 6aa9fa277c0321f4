"""Train and run copies of any classifier, each on its own two-class view of one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils.parallel import Parallel, delayed

from ensemble_lab.errors import InputError


@dataclass(frozen=True)
class Classifiers:
    """Classifiers trained on the labels 0 and 1."""

    members: list[Any]

    def outputs(self, X: NDArray[np.float64]) -> NDArray[np.floating]:
        """Rows × classifiers, in [0, 1]."""
        return np.column_stack([_score(member, X) for member in self.members])


def train_classifiers(
    estimator: Any,
    X: NDArray[np.float64],
    sides: NDArray[np.bool_],
    counts: NDArray[np.int32],
    *,
    rng: np.random.Generator,
    n_jobs: int | None = None,
) -> Classifiers:
    """A copy of ``estimator`` for each row of ``sides`` and ``counts``, both copies × rows."""
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise InputError(f"estimator must be a classifier, such as SVC(), not {estimator!r}.")
    copies = [_seeded_copy(estimator, rng) for _ in sides]
    # Processes: in threads, libsvm and liblinear would draw from one random stream.
    members = Parallel(n_jobs)(
        delayed(_fit)(copy, X, side, count)
        for copy, side, count in zip(copies, sides, counts, strict=True)
    )
    return Classifiers(members)


def _seeded_copy(estimator: Any, rng: np.random.Generator) -> Any:
    copy = clone(estimator)
    names = [name for name in sorted(copy.get_params()) if name.split("__")[-1] == "random_state"]
    if names:
        copy.set_params(**{name: int(rng.integers(2**31)) for name in names})
    return copy


def _fit(
    copy: Any, X: NDArray[np.float64], side: NDArray[np.bool_], count: NDArray[np.int32]
) -> Any:
    # Rows are repeated, since not every classifier takes weights.
    labels = side.repeat(count).astype(np.int64)
    if labels.min() == labels.max():
        copy = DummyClassifier(strategy="constant", constant=int(labels[0]))
    copy.fit(X.repeat(count, axis=0), labels)
    return copy


def _score(member: Any, X: NDArray[np.float64]) -> NDArray[np.float64]:
    if isinstance(member, DummyClassifier) and member.n_classes_ == 1:
        scores = member.predict(X)
    elif hasattr(member, "predict_proba"):
        scores = np.asarray(member.predict_proba(X))[:, 1]
    elif hasattr(member, "decision_function"):
        scores = expit(member.decision_function(X))
    else:
        scores = member.predict(X)
    return np.asarray(scores, np.float64).reshape(len(X)).clip(0, 1)
