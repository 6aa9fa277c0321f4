"""What the training file had in a feature's column: enough to read and check any other file's."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from ensemble_lab.data.user_tables.categories import Categories
from ensemble_lab.data.user_tables.column import Column
from ensemble_lab.data.user_tables.features import Feature, Values, cells_of, gaps, known_of
from ensemble_lab.data.user_tables.sentinels import Usual, usual_of


class Seen(NamedTuple):
    """It holds no row. ``low`` and ``high`` are the extremes of its numbers, or of its codes."""

    rows: int
    gaps: int
    distinct: int
    low: float
    high: float
    usual: Usual | None = None
    categories: tuple[str, ...] = ()
    spellings: tuple[tuple[str, int], ...] = ()
    """Each text of the column, with the index of its category, or −1 for a mark of a gap."""
    stored: bool = False
    """Whether the file held any of those as a number."""

    @classmethod
    def of(cls, column: Column, values: Values) -> Self:
        known, lacking = np.unique(known_of(values)), gaps(values)
        seen = cls(len(lacking), int(lacking.sum()), len(known), float(known[0]), float(known[-1]))
        if not isinstance(values, Categories):
            return seen._replace(usual=usual_of(values))
        encoded = column.cells.dictionary_encode()
        codes = np.empty(len(encoded.dictionary), np.int64)
        codes[np.asarray(encoded.indices)] = values.codes
        spellings = sorted(zip(encoded.dictionary.to_pylist(), codes.tolist(), strict=True))
        stored = bool(column.stored.any())
        return seen._replace(categories=values.names, spellings=tuple(spellings), stored=stored)

    @property
    def is_tick(self) -> bool:
        """One value or a gap says yes or no. Filling the gaps would make the column constant."""
        return self.gaps > 0 and self.distinct == 1

    def spelled(self) -> tuple[Column, Categories]:
        """A column with each of its texts once, and their categories."""
        cells, codes = zip(*self.spellings, strict=True)
        rows, stored = np.arange(len(cells)), np.full(len(cells), self.stored)
        column = Column("", pa.array(cells, pa.string()), rows, stored)
        return column, Categories(self.categories, np.array(codes))


def ticked(features: Mapping[str, Values], seen: Mapping[str, Seen]) -> dict[str, Feature]:
    return {
        name: cells_of(features[name]) == each.low if each.is_tick else features[name]
        for name, each in seen.items()
    }
