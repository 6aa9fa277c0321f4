"""Check the votes or predictions that the library's measures are given."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensemble_lab.errors import InputError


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
    for argument, classes in ((name, matrix), ("y", y)):
        if classes.dtype.kind not in "biu":
            raise InputError(
                f"{argument} must hold integer class indices, not {classes.dtype}. "
                "Encode labels first, for example with numpy.searchsorted(classes, labels)."
            )
    return matrix, y
