"""Find the faults of a user's method before anything is trained."""

from collections.abc import Sequence

from ensemble_lab.errors import InputError
from ensemble_lab.own_methods.build import Spec, build_estimator, grid_settings, grid_size
from ensemble_lab.own_methods.importing import look_in
from ensemble_lab.own_methods.sources import method_code

MAX_SETTINGS = 1_000


def check_method(name: str, method: Spec, folders: Sequence[str]) -> str:
    """Build the estimator of every setting, and return the digest of the method's code."""
    key = f"methods.{name}"
    count = grid_size(method)
    if count > MAX_SETTINGS:
        raise InputError(
            f"{key}.grid has {count:,} settings, and the limit is {MAX_SETTINGS:,}. Shorten it."
        )
    look_in(folders)
    for setting in grid_settings(method):
        if not _is_classifier(build_estimator(method, key, setting)):
            raise InputError(
                f"{key}.estimator: {method['estimator']} is not a classifier. It needs fit(X, y),"
                " and predict(X) that returns classes."
            )
    return method_code(method, key)


def _is_classifier(estimator: object) -> bool:
    # Regressors and clusterers have both methods too; a plain class declares no kind.
    tags = getattr(estimator, "__sklearn_tags__", None)
    kind = tags().estimator_type if tags and hasattr(estimator, "get_params") else None
    methods = all(hasattr(estimator, method) for method in ("fit", "predict"))
    return methods and kind in (None, "classifier")
