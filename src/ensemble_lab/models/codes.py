"""Code matrices, classes × columns of 0 and 1, their columns' problems, and decoding."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensemble_lab.errors import InputError
from ensemble_lab.models.csep import csep_weights

WEIGHTINGS = ("uniform", "csep")
DECODINGS = ("l1", "hamming")


def random_code(classes: int, columns: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Distinct rows; each column puts half the classes, rounded up or down, on each side."""
    needed = _check_columns(classes, columns)
    alternating = (np.arange(classes)[:, None] + rng.integers(2, size=columns)) % 2
    code = rng.permuted(alternating, axis=0)
    if _equal_rows(code):
        # With few columns, drawing again might never succeed.
        code[:, :needed] = rng.permutation(_shortest_code(classes, needed))
    return code


def check_code(code: ArrayLike, classes: int) -> NDArray[np.int64]:
    """A copy of the user's code, if it can tell this many classes apart."""
    matrix = np.asarray(code)
    if matrix.ndim != 2 or len(matrix) != classes:
        raise InputError(
            f"code has shape {matrix.shape}, but needs a row for each of the {classes} classes "
            "and a column for each classifier."
        )
    if not np.isin(matrix, (0, 1)).all():
        raise InputError("code must hold only 0 and 1.")
    _check_columns(classes, matrix.shape[1])
    matrix = matrix.astype(np.int64)
    if equal := _equal_rows(matrix):
        raise InputError(
            f"Rows {equal[0]} and {equal[1]} of code are equal, so their classes cannot be told "
            "apart. Give each class its own row."
        )
    return matrix


def column_samples(
    code: NDArray[np.int64], y: NDArray[np.integer], bootstrap: bool, rng: np.random.Generator
) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
    """Each column's problem, columns × rows: the row's side, and how often it is in the sample."""
    sides = code.T.astype(bool)[:, y]
    counts = np.ones(sides.shape, np.int32)
    if bootstrap:
        for column in counts:
            column[:] = np.bincount(rng.integers(len(y), size=len(y)), minlength=len(y))
    return sides, counts


def column_weights(
    weighting: str,
    columns: Any,
    X: Any,
    y: NDArray[np.integer],
    code: NDArray[np.int64],
) -> NDArray[np.float64]:
    """Classes × columns, from what the trained ``columns`` output for the training rows."""
    if weighting == "csep":
        return csep_weights(columns.outputs(X), y, code)
    return np.full(code.shape, 1 / code.shape[1])


def code_distances(
    outputs: NDArray[np.floating],
    code: NDArray[np.int64],
    weights: NDArray[np.float64],
    decoding: str,
) -> NDArray[np.float64]:
    """Σⱼ Wᵢⱼ |sⱼ − Zᵢⱼ|, rows × classes, for outputs s of rows × columns.

    For Z of 0 or 1, |s − Z| = Z + (1 − 2Z)s, so this is one matrix product.
    """
    scores = (outputs > 0.5 if decoding == "hamming" else outputs).astype(np.float64)
    distances = scores @ (weights * (1 - 2 * code)).T + (weights * code).sum(axis=1)
    # Ties must stay ties, whatever order the product was summed in.
    return distances.round(12)


def class_probabilities(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """In proportion to the distance to the power of −log₂ classes.

    For two classes that is the columns' weighted mean score. With more, the power keeps the many
    far classes from outweighing the near one.
    """
    # Below the step to which distances are rounded, so that their order is kept.
    nearness = np.maximum(distances, 1e-13) ** -np.log2(distances.shape[1])
    return nearness / nearness.sum(axis=1, keepdims=True)


def _check_columns(classes: int, columns: int) -> int:
    needed = (classes - 1).bit_length()
    if columns < needed:
        raise InputError(
            f"Too few columns: {columns} cannot tell {classes} classes apart. "
            f"Use at least {needed}."
        )
    return needed


def _shortest_code(classes: int, columns: int) -> NDArray[np.int64]:
    """Binary numbers, each followed by its complement, which keeps the columns balanced."""
    number, complemented = np.divmod(np.arange(classes)[:, None], 2)
    return (number >> np.arange(columns) & 1) ^ complemented


def _equal_rows(code: NDArray[np.int64]) -> tuple[int, int] | None:
    seen: dict[bytes, int] = {}
    for index, row in enumerate(code):
        if (first := seen.setdefault(row.tobytes(), index)) != index:
            return first, index
    return None
