"""Halvings of a set's rows for cross-fitting, and the tallies of many halves at once."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.deferred import scipy
from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.data.grouping import deal_groups
from ensemble_lab.data.splits import stratified_split
from ensemble_lab.stats.tallies import AREA_LINES, LOSS_LINES, Classes, Floats, Tally, count_lines

Masks = NDArray[np.bool_]

# For cross-fitting. On a small set, a single halving can move the fair error by a point.
HALVINGS = 50


def draw_halves(y: Classes, tested: Masks, groups: Classes | None, seed: int) -> Masks:
    """Halvings × rows: one half of each, by class, and of whole groups where there are any."""
    halves = np.zeros((HALVINGS, len(y)), bool)
    for index, half in enumerate(halves):
        own_seed = derive_seed(seed, index)
        if groups is None:
            half[:] = stratified_split(y, 0.5, own_seed)
        else:
            half[tested] = deal_groups(y[tested], groups[tested], [0.5, 0.5], own_seed) == 0
    return halves


def tally_parts(
    predictions: Classes,
    y: Classes,
    classes: int,
    parts: NDArray[np.float32],
    scores: Floats | None,
    models: Classes,
    losses: Floats | None = None,
) -> Tally:
    """Parts × settings of what ``tally`` gives on each part's rows alone.

    ``predictions`` is settings × rows of one repeat, and ``parts`` is rows × parts, 0 or 1.
    """
    settings, tested = len(predictions), np.flatnonzero(predictions[0] >= 0)

    def sums(setting: Classes, label: Classes, rows: Classes, count: int) -> Floats:
        places = setting * classes + label, rows
        marks = scipy.sparse.csr_array(
            (np.ones(len(rows), np.float32), places), shape=(count * classes, len(y))
        )
        return (marks @ parts).T.reshape(-1, count, classes)

    # Most predictions are right, so the wrong ones are the less work to count.
    setting, rows = np.nonzero((predictions >= 0) & (predictions != y))
    tallies = np.zeros((parts.shape[1], settings, count_lines(scores, losses), classes))
    tallies[:, :, 1] = sums(0 * tested, y[tested], tested, 1)
    tallies[:, :, 0] = tallies[:, :, 1] - sums(setting, y[rows], rows, settings)
    tallies[:, :, 2] = tallies[:, :, 0] + sums(setting, predictions[setting, rows], rows, settings)
    if scores is None:
        return tallies
    for label in range(classes) if losses is not None else ():
        rows = tested[y[tested] == label]
        own = np.asarray(losses)[:, rows]
        tallies[:, :, LOSS_LINES, label] = np.tensordot(parts[rows], own, (0, 1))
    for model in np.unique(models[tested]):
        rows = tested[models[tested] == model]
        for index, label in np.ndindex(settings, classes):
            score = scores[index, rows, label]
            # Of two classes only the second has a curve.
            if (label or classes > 2) and not np.isnan(score).any():
                tallies[:, index, AREA_LINES, label] += _areas(score, y[rows] == label, rows, parts)
    return tallies


def _areas(score: Floats, inside: Masks, rows: Classes, parts: NDArray[np.float32]) -> Floats:
    """Parts × 2: the area under the curve and 1, or zeros where a part lacks either side."""
    order = np.argsort(score[~inside])
    others, below = score[~inside][order], np.zeros((len(order) + 1, parts.shape[1]), np.float32)
    np.cumsum(parts[rows[~inside][order]], axis=0, out=below[1:])
    beaten = sum(below[others.searchsorted(score[inside], side)] for side in ("left", "right"))
    own = parts[rows[inside]]
    pairs = own.sum(axis=0, dtype=np.float64) * below[-1]
    won = (own * beaten).sum(axis=0, dtype=np.float64) / 2
    return np.column_stack([won / np.maximum(pairs, 1), pairs > 0])
