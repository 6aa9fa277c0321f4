"""How far a fair number would move on a rerun, and on new rows from the same source.

On new rows its variance is V_rows + S² (1/R + f). V_rows is the luck of the rows as test rows.
S² is the variance among the R splits, beyond what single predictions explain. Its share f, that of
the rows that a split trains on, is their luck as training rows, which no repeat averages out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.report.means import t_bounds, t_interval
from ensemble_lab.studies.comparison.influence import Linear
from ensemble_lab.tallies import Classes, Floats


class Estimate(NamedTuple):
    """``parts`` holds the independent parts of its variance on new rows, as size and freedom."""

    value: float
    by_repeat: Floats
    parts: Floats

    def on_rerun(self) -> tuple[float, float]:
        return t_interval(self.by_repeat)

    def on_new_rows(self) -> tuple[float, float]:
        """With Satterthwaite's degrees of freedom."""
        sizes, freedoms = self.parts.T
        variance = sizes.sum()
        freedom = 1 / np.sum((sizes / variance) ** 2 / freedoms) if variance > 0 else 1
        return t_bounds(self.value, variance, freedom)


def mean_over_sets(estimates: Sequence[Estimate]) -> Estimate:
    """Of these very sets, whose rows are drawn independently."""
    values, by_repeat, parts = zip(*estimates, strict=True)
    scale = [len(estimates) ** 2, 1]
    return Estimate(float(np.mean(values)), np.mean(by_repeat, axis=0), np.vstack(parts) / scale)


class Design:
    """Which split tested which row: ``splits`` is repeats × rows, −1 where none did.

    The *units* that were drawn independently are the groups, or else the rows.
    """

    def __init__(self, splits: Classes, groups: Classes | None = None) -> None:
        self._tested = splits >= 0
        repeats, self._rows = np.nonzero(self._tested)
        self._units = _numbered(self._rows if groups is None else groups[self._rows])
        in_split = _numbered(repeats * (int(splits.max()) + 1) + splits[self._tested])
        self._splits, self._tests = int(in_split.max()) + 1, self._tested.sum(axis=0)
        # A piece is the rows of one unit in one split.
        self._pieces = _numbered(self._units * self._splits + in_split)
        self._split_of_piece = np.zeros(self._pieces.max() + 1, np.int64)
        self._split_of_piece[self._pieces] = in_split
        per_split = len(self._rows) / self._splits
        self._training_share = 1 - per_split / splits.shape[1]
        # Taking out a row's own mean takes some of the splits' variance with it.
        tests, together = self._tests[self._rows], per_split / np.count_nonzero(self._tests)
        kept = (1 - 1 / tests) * (1 - (1 - together) / tests)
        self._repeated = bool(kept.any())
        if not self._repeated:
            kept = np.full(len(tests), 1 - 1 / self._splits)
        self._pairs = self._products(np.sqrt(kept))

    def estimate(self, measure: Linear, *, of_pairs: bool = False) -> Estimate:
        """A measure ``of_pairs`` of repeats needs three of them to show how it varies."""
        value, cells = measure.value, measure.cells.astype(np.float64)
        by_repeat = value + len(cells) * (cells.sum(axis=1) - cells.sum() / len(cells))
        if of_pairs and len(cells) < 3:
            by_repeat[:] = np.nan
        of_splits = self._among_splits(cells) * (1 / self._splits + self._training_share)
        parts = [self._among_units(cells), (of_splits, max(1, self._splits - 1))]
        return Estimate(value, by_repeat, np.array(parts))

    def _among_units(self, cells: Floats) -> tuple[float, float]:
        """V_rows. Its degrees of freedom are few if a few units make up most of it."""
        squares = np.bincount(self._units, cells[self._tested]) ** 2
        units, total = len(squares), squares.sum()
        # One group tells nothing of how groups vary.
        if units == 1:
            return np.nan, 1
        carrying = 1 / np.sum((squares / total) ** 2) if total > 0 else 1
        return total * units / (units - 1), min(units - 1, carrying)

    def _among_splits(self, cells: Floats) -> float:
        """S², from what different units have in common within a split."""
        if self._pairs <= 1e-9 * len(self._rows):
            return 0
        if self._repeated:
            cells = cells - cells.sum(axis=0) / np.maximum(self._tests, 1)
        return max(0, self._products(len(self._rows) * cells[self._tested]) / self._pairs)

    def _products(self, values: Floats) -> float:
        """Their sum over all pairs of cells that share a split and no unit."""
        pieces = np.bincount(self._pieces, values)
        return float(np.sum(np.bincount(self._split_of_piece, pieces) ** 2) - np.sum(pieces**2))


def _numbered(labels: NDArray[np.integer]) -> NDArray[np.intp]:
    return np.unique(labels, return_inverse=True)[1]
