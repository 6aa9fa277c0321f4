"""Classifier ensembles, and the measures of two studies of them.

The names in ``__all__`` are the public library; every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ensemble_lab.base.public import MODULES

if TYPE_CHECKING:
    from ensemble_lab.data.load import load_dataset
    from ensemble_lab.models.csep import csep_weights
    from ensemble_lab.models.ecoc import ECOCClassifier
    from ensemble_lab.models.forest import (
        ExtraTreesClassifier,
        ForestRIClassifier,
        GuidedForestClassifier,
    )
    from ensemble_lab.models.network import LMNetClassifier
    from ensemble_lab.studies.comparison.bias_variance import bias_variance
    from ensemble_lab.studies.comparison.kept.model_file import load_model
    from ensemble_lab.studies.strength.measures import strength_correlation
    from ensemble_lab.studies.strength.search import select_trees

__version__ = "0.1.0"

__all__ = [
    "ECOCClassifier",
    "ExtraTreesClassifier",
    "ForestRIClassifier",
    "GuidedForestClassifier",
    "LMNetClassifier",
    "bias_variance",
    "csep_weights",
    "load_dataset",
    "load_model",
    "select_trees",
    "strength_correlation",
]


def __getattr__(name: str) -> Any:
    """Each is imported on first use: scikit-learn and numba take seconds to load."""
    if name not in MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(MODULES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
