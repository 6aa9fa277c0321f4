"""Class-separability weights (Smith, Bober and Windeatt, Figure 1)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.class_indices import whole_numbers


def csep_weights(outputs: ArrayLike, y: ArrayLike, code: ArrayLike) -> NDArray[np.float64]:
    """How well each column of a code separates each class from the others.

    Wᵢⱼ = max(0, Pᵢⱼ + Qᵢⱼ − 1), where Pᵢⱼ is the share of class i's rows that column j gets
    right and Qᵢⱼ that share among all other rows. Each class's weights are scaled to sum to 1;
    a class that no column separates gets equal weights. A class that a column leaves out has the
    weight 0 there, and its rows count for no other class's Q.

    Parameters
    ----------
    outputs : array of shape (rows, columns)
        Scores in [0, 1]. Those above a half count as 1.
    y : array of shape (rows,)
        Class indices, which are rows of ``code``.
    code : array of shape (classes, columns)
        0 or 1, or NaN where the column leaves the class out.

    Returns
    -------
    ndarray of shape (classes, columns)

    Examples
    --------
    >>> from ensemble_lab import csep_weights
    >>> csep_weights([[0.2, 0.7], [0.9, 0.6]], y=[0, 1], code=[[0, 1], [1, 0]])
    array([[1., 0.],
           [1., 0.]])
    """
    outputs, y, code = np.asarray(outputs), whole_numbers("y", np.asarray(y)), np.asarray(code)
    _check(outputs, y, code)
    high, used = sides_of(code)
    right = ((outputs > 0.5) == high[y]) & used[y]
    members = [y == index for index in range(len(code))]
    inside = np.sum(members, axis=1, keepdims=True) * used
    outside = inside.sum(axis=0) - inside
    right_inside = np.array([right[rows].sum(axis=0) for rows in members])
    right_outside = right.sum(axis=0) - right_inside
    # P + Q − 1 times the number of pairs: in whole numbers, a useless column gets exactly 0.
    excess = np.maximum(0, right_inside * outside + right_outside * inside - inside * outside)
    # A column that leaves classes out has fewer pairs.
    weights = excess * (outside.max(axis=1, keepdims=True) / np.maximum(outside, 1))
    # All-zero weights would put this class at distance 0 from every pattern.
    weights = np.where(weights.any(axis=1, keepdims=True), weights, used)
    return weights / weights.sum(axis=1, keepdims=True)


def sides_of(code: NDArray[Any]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Where a code is 1, and where it is not NaN."""
    high, used = code == 1, (code == 0) | (code == 1)
    if not (used | (code != code)).all():
        raise InputError("code must hold only 0 and 1, and NaN where a column leaves a class out.")
    if not used.any(axis=1).all():
        raise InputError(f"Row {used.any(axis=1).argmin()} of code is left out of every column.")
    return high, used


def _check(
    outputs: NDArray[np.floating], y: NDArray[np.integer], code: NDArray[np.integer]
) -> None:
    if y.ndim != 1 or code.ndim != 2 or outputs.shape != (len(y), code.shape[1]):
        raise InputError(
            "outputs must be rows × columns, y one class per row and code classes × columns; "
            f"their shapes are {outputs.shape}, {y.shape} and {code.shape}."
        )
    if y.dtype.kind not in "iu" or ((y < 0) | (y >= len(code))).any():
        raise InputError(f"y must hold class indices from 0 to {len(code) - 1}.")
    if not ((outputs >= 0) & (outputs <= 1)).all():
        raise InputError("outputs must lie in [0, 1].")
