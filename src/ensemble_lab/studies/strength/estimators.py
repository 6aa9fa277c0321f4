"""The members of an ensemble that is an estimator: scikit-learn's, or a class with ``votes``."""

from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.pipeline import Pipeline

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.words import counted
from ensemble_lab.data.scaling import Parts
from ensemble_lab.methods.own.build import (
    Spec,
    build_estimator,
    contained,
    import_object,
    parameters_of,
    seed_estimator,
)
from ensemble_lab.models import forest
from ensemble_lab.models.tree_batch import Marks, hits
from ensemble_lab.studies.strength.members import Members, packed

_SAMPLING = BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
_OURS = forest.ExtraTreesClassifier, forest.ForestRIClassifier, forest.GuidedForestClassifier


def build_ensemble(spec: Spec, key: str, setting: Spec) -> Any:
    """The unfitted estimator, if its members vote."""
    estimator = build_estimator(spec, key, setting)
    last = _last_step(estimator)
    votes_evenly = isinstance(last, VotingClassifier) and last.weights is None
    has_votes = all(callable(getattr(last, name, None)) for name in ("fit", "votes"))
    if not (has_votes or votes_evenly or isinstance(last, _SAMPLING)):
        raise InputError(
            f"strength.ensemble: {type(last).__name__} has no members that each cast an equal vote"
            " for a class. Choose forest, guided-forest or extra-trees, or a method of yours:"
            " scikit-learn's bagging or forests, or a class with fit(X, y) and votes(X)."
        )
    return estimator


def size_parameter(spec: Spec, key: str, setting: Spec, fewest: int) -> str:
    """The name under which the entry takes ``n_estimators``; empty if it has no such parameter."""
    estimator = build_ensemble(spec, key, setting)
    if "n_estimators" in signature(import_object(spec["estimator"], key)).parameters:
        return "n_estimators"
    last = _last_step(estimator)
    if isinstance(last, VotingClassifier):
        _require_members(sum(member != "drop" for _, member in last.estimators), fewest, key)
    if last is not estimator and "n_estimators" in parameters_of(last):
        return f"{estimator.steps[-1][0]}__n_estimators"
    return ""


def estimator_members(
    parts: Parts,
    *,
    spec: Spec,
    key: str,
    setting: Spec,
    seed: int,
    trees: int,
    sized: str = "",
    fewest: int = 1,
    **_: Any,
) -> Members:
    """As any method does, it sees its classes as 0, 1, 2, …, even where some are lacking.

    ``sized`` is the parameter that takes ``trees``, if there is one.
    """
    present, y = np.unique(parts.y_train, return_inverse=True)
    estimator = build_ensemble(spec, key, {**setting, sized: trees} if sized else setting)
    seed_estimator(estimator, seed)
    last, X_train, X_test = _last_step(estimator), parts.X_train, parts.X_test
    with contained("The ensemble"):
        if last is not estimator and len(front := estimator[:-1]):
            # The marks need the very rows that were learnt, which ``transform`` may not give again.
            X_train, X_test = front.fit_transform(X_train, y.copy()), front.transform(X_test)
        # Copies, since an estimator may work in place.
        last.fit(X_train.copy(), y.copy())
        votes, marks = _votes(last, X_test), _marks(last, X_train, y)
    if votes.ndim != 2 or votes.shape[1] != len(parts.y_test):
        raise InputError(
            f"{key}: votes(X) must give members × rows, with a column for each of the"
            f" {len(parts.y_test)} rows of X, but its shape is {votes.shape}."
        )
    if not np.isin(votes, np.arange(len(present))).all():
        raise InputError(f"{key}: each of votes(X) must be one of the classes in y.")
    _require_members(len(votes), fewest, key)
    classes = present.astype(np.min_scalar_type(present.max()))
    out_of_bag = packed(marks) if marks is not None and marks.any() else None
    return Members(np.array([classes[each.astype(np.intp)] for each in votes]), out_of_bag)


def _require_members(count: int, fewest: int, key: str) -> None:
    if count < fewest:
        raise InputError(
            f"strength.sizes: a sub-forest of {fewest} does not fit in {key}, which has"
            f" {counted(count, 'member')}. Lower the sizes."
        )


def _last_step(estimator: Any) -> Any:
    # A subclass may resample its rows.
    return estimator[-1] if type(estimator) is Pipeline else estimator


def _votes(ensemble: Any, X: Any) -> NDArray[Any]:
    if hasattr(ensemble, "votes"):
        return np.asarray(ensemble.votes(X))
    if isinstance(ensemble, VotingClassifier):
        return np.array([member.predict(X) for member in ensemble.estimators_])
    # These members were fitted on plain values, and those of bagging each on its own features.
    values = X.tocsr() if hasattr(X, "tocsr") else np.asarray(X)
    features = getattr(ensemble, "estimators_features_", [slice(None)] * len(ensemble.estimators_))
    narrow, members = np.min_scalar_type(len(ensemble.classes_)), ensemble.estimators_
    return np.array(
        [
            member.predict(values[:, own]).astype(narrow)
            for member, own in zip(members, features, strict=True)
        ]
    )


def _marks(ensemble: Any, X: Any, y: NDArray[np.integer]) -> Marks | None:
    # A subclass may draw its samples in a way that these do not tell.
    if type(ensemble) in _SAMPLING:
        marks = hits(_votes(ensemble, X), y)
        for member, sample in zip(marks, ensemble.estimators_samples_, strict=True):
            member[sample] = 0
        return marks
    return ensemble._marks(X, y) if type(ensemble) in _OURS and ensemble.bootstrap else None
