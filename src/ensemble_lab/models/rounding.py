"""Thresholds for rows that are rounded to float32, as scikit-learn's are.

Only the values that round as a threshold does are in doubt, and they must all go one way. That is
no rare case: on a grid, such as whole numbers, the middle between two values is often a third.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.tree_batch import Floats
from ensemble_lab.models.trees.nodes import CLOSE_ON_LEFT, CLOSE_ON_RIGHT, Trees

# Pairs of a feature and one of its values, as complex numbers, which sort by the one and the other.
Levels = NDArray[np.complex128]
# Of a larger table, a forest looks at evenly spaced rows with up to so many cells.
_SAMPLED_CELLS = 1 << 18


class Rounded(NamedTuple):
    trees: Trees
    lost: NDArray[np.bool_]
    """The nodes whose training rows float32 cannot part."""
    guessed: NDArray[np.bool_]
    """Those on whose threshold a new value may well lie, with nothing to say on which side."""


def levels_of(X: Any, only_repeating: bool = False) -> Levels:
    """Each feature's distinct values. Of a sparse table, those that it stores."""
    if hasattr(X, "toarray"):
        cells = X.tocoo()
        order = np.lexsort((cells.data, cells.col))
        features, values = cells.col[order], cells.data[order]
    else:
        features, values = np.arange(X.shape[1]).repeat(len(X)), np.sort(X.T).ravel()
    again = np.zeros(len(values), bool)
    again[1:] = (values[1:] == values[:-1]) & (features[1:] == features[:-1])
    wanted = np.full(X.shape[1], not only_repeating)
    wanted[features[again]] = True
    kept = wanted[features] & ~(again | np.isnan(values))
    return _pairs(features[kept], values[kept])


def grid_levels(X: Any) -> Levels:
    """What a forest keeps of its table: values of the features that may lie on a grid."""
    return levels_of(X[:: 1 + X.size // _SAMPLED_CELLS], only_repeating=True)


@np.errstate(all="ignore")
def rounded(trees: Trees, levels: Levels) -> Rounded:
    """A value in ``levels`` goes where it did. Any other is taken for a float32 or a decimal."""
    exact, single = trees.thresholds, trees.thresholds.astype(np.float32)
    scale = 10.0 ** (8 - np.floor(np.log10(np.abs(exact))))
    decimal, between_singles = np.rint(exact * scale) / scale, exact.view(np.int64) % 2**24 == 0
    is_decimal = np.abs(decimal - exact) <= 1e-14 * np.abs(exact)
    to_left = np.where(is_decimal & ~between_singles, decimal, single) <= exact
    close_left, close_right = (trees.sides & bit > 0 for bit in (CLOSE_ON_LEFT, CLOSE_ON_RIGHT))
    to_left = close_left | (to_left & ~close_right)

    levels = np.append(levels, np.inf)
    places = _pairs(levels.real, levels.imag.astype(np.float32)).searchsorted(
        _pairs(trees.features, single)
    )
    nearest, own = levels.imag[places], levels.real[places] == trees.features
    seen = own & (nearest.astype(np.float32) == single)
    to_left = np.where(seen, nearest <= exact, to_left)
    steps = (nearest - exact) / _least_steps(levels)[places]
    on_grid = own & (np.abs(steps - np.rint(steps)) < 1e-8) & (steps > 0.5) & (steps < 1e5)

    thresholds = np.where(to_left, single, np.nextafter(single, np.float32(-np.inf)))
    return Rounded(
        trees._replace(thresholds=thresholds.astype(np.float64)),
        lost=(close_left & close_right) | (np.isinf(single) & np.isfinite(exact)),
        guessed=on_grid & ~(seen | is_decimal | between_singles),
    )


def _least_steps(levels: Levels) -> Floats:
    """For each level, the least distance between any two of its feature."""
    firsts, owners = np.unique(levels.real, return_index=True, return_inverse=True)[1:]
    steps = np.append(np.inf, np.diff(levels.imag))
    steps[firsts] = np.inf
    return np.minimum.reduceat(steps, firsts)[owners]


def _pairs(features: Any, values: Any) -> Levels:
    pairs = np.empty(values.shape, np.complex128)
    pairs.real, pairs.imag = features, values
    return pairs
