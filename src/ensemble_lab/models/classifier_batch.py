"""Train and run copies of any classifier, each on its own two-class view of one table."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.parallel import Parallel, delayed

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.words import counted


@dataclass(frozen=True)
class Classifiers:
    """Classifiers trained on the labels 0 and 1."""

    members: list[Any]
    # Whether they were trained on a DataFrame, and on numbers alone. Older pickles lack both.
    named: bool = False
    numeric: bool = True
    counts: NDArray[np.int32] | None = None
    """Where X's columns stand for the training rows, how often each member was given each."""

    def outputs(self, X: Any) -> NDArray[np.floating]:
        """Rows × classifiers, in [0, 1]."""
        rows = X if self.named and hasattr(X, "iloc") else plain(X, self.numeric)
        views = repeat(rows) if self.counts is None else (rows[:, _drawn(c)] for c in self.counts)
        return np.column_stack([*map(_score, self.members, views)])


def is_pairwise(estimator: Any) -> bool:
    """Whether it takes each row's kernel or distance to every training row, and no features."""
    return isinstance(estimator, BaseEstimator) and get_tags(estimator).input_tags.pairwise


def takes_gaps(estimator: Any) -> bool:
    """A pipeline's tags do not say so, even where it starts with an imputer."""
    if not isinstance(estimator, BaseEstimator):
        return False
    parts = estimator, *estimator.get_params().values()
    piped = any(isinstance(part, Pipeline) for part in parts)
    return piped or get_tags(estimator).input_tags.allow_nan


def train_classifiers(
    estimator: Any,
    X: Any,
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
    values, pairwise = plain(X), is_pairwise(estimator)
    if pairwise and np.shape(values) != (counts.shape[1],) * 2:
        raise InputError(
            "The estimator takes a precomputed kernel or distances, so X must be square, training "
            f"rows × training rows. It has the shape {np.shape(values)}."
        )
    named = hasattr(X, "iloc") and not pairwise and _takes_names(copies, X, sides, counts)
    rows = X if named else values
    # Processes: in threads, libsvm and liblinear would draw from one random stream.
    members = Parallel(n_jobs)(
        delayed(_fit)(copy, rows, side, count)
        for copy, side, count in zip(copies, sides, counts, strict=True)
    )
    numeric = getattr(values, "dtype", None) == np.float64
    return Classifiers(members, named, numeric, counts if pairwise else None)


def _takes_names(
    copies: list[Any], frame: Any, sides: NDArray[np.bool_], counts: NDArray[np.int32]
) -> bool:
    """Try it on one column: a classifier that is written for arrays declares that nowhere."""
    mixed = (index for index, side in enumerate(sides) if len({*side[counts[index] > 0]}) > 1)
    column = next(mixed, 0)
    errors = []
    for rows in (frame, plain(frame)):
        try:
            member = _fit(clone(copies[column]), rows, sides[column], counts[column])
            _score(member, _safe_indexing(rows, [0, 1]))
        except Exception as error:
            errors.append(error)
        else:
            return rows is frame
    raise errors[0]


def numbers_as_floats(frame: Any) -> Any:
    """Arithmetic in small integers overflows, and few classifiers know pandas' NA."""
    types = frame.dtypes if frame.ndim == 2 else [frame.dtype]
    return frame.astype(np.float64) if all(each.kind in "biuf" for each in types) else frame


def plain(X: Any, numeric: bool = True) -> Any:
    """Without names, with NaN for gaps, and in float64 if ``numeric`` and it holds only numbers."""
    if isinstance(X, list):
        return X
    rows = X if issparse(X) else np.asarray(X)
    if hasattr(X, "iloc") and rows.dtype == object:
        rows = np.where(X.isna(), np.nan, rows)
    with suppress(ValueError, TypeError):
        return rows.astype(np.float64, copy=False) if numeric else rows
    return rows


def _seeded_copy(estimator: Any, rng: np.random.Generator) -> Any:
    copy = clone(estimator)
    names = [name for name in sorted(copy.get_params()) if name.split("__")[-1] == "random_state"]
    if names:
        copy.set_params(**{name: int(rng.integers(2**31)) for name in names})
    return copy


def _fit(copy: Any, X: Any, side: NDArray[np.bool_], count: NDArray[np.int32]) -> Any:
    # Rows are repeated, since not every classifier takes weights.
    labels, rows = side.repeat(count).astype(np.int64), _safe_indexing(X, _drawn(count))
    if is_pairwise(copy):
        rows = rows[:, _drawn(count)]
    if labels.min() == labels.max():
        copy = DummyClassifier(strategy="constant", constant=int(labels[0]))
    copy.fit(rows, labels)
    return copy


def _drawn(count: NDArray[np.int32]) -> NDArray[np.int64]:
    return np.arange(len(count)).repeat(count)


def _score(member: Any, X: Any) -> NDArray[np.float64]:
    if isinstance(member, DummyClassifier) and member.n_classes_ == 1:
        scores = member.predict(X)
    elif hasattr(member, "predict_proba"):
        scores = np.asarray(member.predict_proba(X))[:, 1]
    elif hasattr(member, "decision_function"):
        scores = expit(member.decision_function(X))
    else:
        scores = member.predict(X)
    scores = np.asarray(scores, np.float64).reshape(X.shape[0] if issparse(X) else len(X))
    if (undefined := np.isnan(scores)).any():
        raise InputError(
            f"{type(member).__name__} gave NaN as its score for {counted(undefined.sum(), 'row')}, "
            f"first for row {undefined.argmax()}, so no class can be predicted. Check its "
            "settings, and X for gaps and constant features."
        )
    return scores.clip(0, 1)
