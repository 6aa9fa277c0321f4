"""A column as the numbers of its distinct values, which is all that the checks on a table need."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.numbering import numbered_rows
from ensemble_lab.data.user_tables.categories import Categories
from ensemble_lab.data.user_tables.features import Feature, cells_of, gaps

Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Levels:
    """``codes`` number the values from 0, in their order if they are numbers. A gap is −1."""

    codes: Codes
    ordered: bool = False
    whole: bool = True
    """Whether the values could be names: text, or whole numbers."""

    @classmethod
    def of(cls, feature: Feature) -> Self:
        is_text, values = isinstance(feature, Categories), cells_of(feature)
        known, codes = ~gaps(feature), np.full(len(values), -1)
        distinct, codes[known] = np.unique(values[known], return_inverse=True)
        return cls(codes, not is_text, bool((distinct == np.floor(distinct)).all()))

    @cached_property
    def counts(self) -> Codes:
        return np.bincount(self.codes[self.codes >= 0])

    def as_groups(self) -> Codes:
        """Each row with a gap is a group of its own."""
        lacking = self.codes < 0
        return np.where(lacking, len(self.counts) - 1 + lacking.cumsum(), self.codes)


def levels_of(features: Mapping[str, Feature]) -> dict[str, Levels]:
    return {name: Levels.of(feature) for name, feature in features.items()}


def equal_rows(columns: Mapping[str, Levels]) -> Codes:
    """A number for each row, which it shares with those that have the same value throughout."""
    cells = np.column_stack([each.codes.astype(np.int32) for each in columns.values()])
    return numbered_rows(cells)
