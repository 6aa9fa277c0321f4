"""The members of an ensemble that is an estimator: scikit-learn's, or a class with ``votes``."""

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

from ensemble_lab.data.scaling import Parts
from ensemble_lab.errors import InputError
from ensemble_lab.methods.own.build import Spec, build_estimator, contained, seed_estimator
from ensemble_lab.models.forest import Forest
from ensemble_lab.models.tree_batch import Marks, hits
from ensemble_lab.studies.strength.members import Members, packed

_SAMPLING = BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier


def build_ensemble(spec: Spec, key: str, setting: Spec, trees: int) -> Any:
    """With ``trees`` as its ``n_estimators``, if it has that."""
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
    if "n_estimators" in getattr(last, "__dict__", ()):
        last.n_estimators = trees
    return estimator


def estimator_members(
    parts: Parts, *, spec: Spec, key: str, setting: Spec, trees: int, seed: int, **_: Any
) -> Members:
    """As any method does, it sees its classes as 0, 1, 2, …, even where some are lacking."""
    present, y = np.unique(parts.y_train, return_inverse=True)
    estimator = build_ensemble(spec, key, setting, trees)
    seed_estimator(estimator, seed)
    last = _last_step(estimator)

    def prepared(X: Any) -> Any:
        return X if last is estimator or len(estimator) == 1 else estimator[:-1].transform(X.copy())

    with contained("The ensemble"):
        # Copies, since an estimator may work in place.
        estimator.fit(parts.X_train.copy(), y.copy())
        votes = _votes(last, prepared(parts.X_test))
        marks = _marks(last, prepared(parts.X_train), y)
    if votes.ndim != 2 or votes.shape[1] != len(parts.y_test) or not len(votes):
        raise InputError(
            f"{key}: votes(X) must give members × rows, with a column for each of the"
            f" {len(parts.y_test)} rows of X, but its shape is {votes.shape}."
        )
    if not np.isin(votes, np.arange(len(present))).all():
        raise InputError(f"{key}: each of votes(X) must be one of the classes in y.")
    classes = present.astype(np.min_scalar_type(present.max()))
    out_of_bag = packed(marks) if marks is not None and marks.any() else None
    return Members(np.array([classes[each.astype(np.intp)] for each in votes]), out_of_bag)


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
    ours = type(ensemble).__module__ == Forest.__module__
    return ensemble._marks(X, y) if ours else None
