"""Check the votes or predictions that the library's measures are given."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensemble_lab.base.errors import InputError

_ENCODE = "Encode labels first, for example with numpy.searchsorted(classes, labels)."
# Enough trees or repeats to see how they count.
_MOST_COMPARED = 20


def integer_classes(
    name: str, layout: str, matrix: ArrayLike, y: ArrayLike
) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """Both as integer arrays, if ``matrix`` has a column for each entry of ``y``.

    Errors call the matrix ``name``, and its shape ``layout``, such as "trees × rows".
    """
    matrix, y = np.asarray(matrix), np.asarray(y)
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(
            f"{name} must be {layout}, with at least one of each, but has shape {matrix.shape}."
        )
    if y.shape != matrix.shape[1:]:
        raise InputError(
            f"y must have one class for each of the {matrix.shape[1]} rows of {name} "
            f"({layout}), but has shape {y.shape}."
        )
    matrix, y = whole_numbers(name, matrix), whole_numbers("y", y)
    if _bases_differ(matrix[:_MOST_COMPARED], y):
        warnings.warn(
            f"y runs from {y.min()} to {y.max()}, and {name} from {matrix[matrix >= 0].min()} to "
            f"{matrix.max()}: they seem to count the classes differently. {_ENCODE}",
            stacklevel=2,
        )
    return matrix, y


def whole_numbers(name: str, classes: NDArray[Any]) -> NDArray[np.integer]:
    """Floats are taken too, since the trees in scikit-learn's forests vote with them."""
    if classes.dtype.kind in "biu":
        return classes
    if classes.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            if ((whole := classes.astype(np.int32)) == classes).all():
                return whole
    found = "fractions or NaN" if classes.dtype.kind == "f" else classes.dtype
    raise InputError(f"{name} must hold integer class indices, not {found}. {_ENCODE}")


def _bases_differ(matrix: NDArray[np.integer], y: NDArray[np.integer]) -> bool:
    """Whether ``matrix`` has a class that ``y`` lacks, and they agree better once aligned."""
    if y.min() == y.max():
        return False
    said, classes = np.unique(matrix[matrix >= 0]), np.unique(y)
    if np.isin(said, classes).all():
        return False
    wide = y.astype(np.int64)
    aligned = wide - 1 if y.min() else wide + 1, np.searchsorted(classes, y)
    agreeing = max(np.count_nonzero((matrix == each) & (matrix >= 0)) for each in aligned)
    return bool(agreeing > max(np.count_nonzero(matrix == y), np.count_nonzero(matrix >= 0) / 2))
