"""One column as text: the form that every file format is brought into."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

# Spaces of every width, a byte-order mark left by joining files, and DOS's end-of-file mark.
BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff\x1a"


class StoredNumber(str):
    """The text of a cell that the file holds as a number, so that its point is a decimal point."""


@dataclass(frozen=True)
class Column:
    """``cells`` are trimmed, and "" where empty; ``rows`` are their numbers as the user sees them.

    ``stored`` marks the cells that the file holds as numbers. ``declared`` is what the file says
    of the whole column.
    """

    name: str
    cells: pa.Array
    rows: NDArray[np.int64]
    stored: Mask
    declared: Literal["categories", "index", "nested"] | None = None

    @cached_property
    def filled(self) -> Mask:
        return as_mask(pc.not_equal(self.cells, ""))

    def matches(self, pattern: str) -> Mask:
        """Which cells match as a whole, in any letter case."""
        return as_mask(pc.match_substring_regex(self.cells, f"(?i)^(?:{pattern})$"))

    def mostly(self, mask: Mask) -> bool:
        return bool(2 * mask.sum() > self.filled.sum())

    def distinct(self, mask: Mask) -> int:
        return len(self.cells.filter(mask).unique())

    def first(self, mask: Mask) -> tuple[int, str]:
        """The row and the text of the first marked cell."""
        position = int(mask.argmax())
        return int(self.rows[position]), self.cells[position].as_py()

    def only(self, mask: Mask) -> Self:
        cells = self.cells.filter(mask)
        return replace(self, cells=cells, rows=self.rows[mask], stored=self.stored[mask])

    def emptied(self, mask: Mask) -> Self:
        return replace(self, cells=pc.if_else(mask, "", self.cells)) if mask.any() else self


def as_mask(flags: pa.Array) -> Mask:
    return np.asarray(flags.to_numpy(zero_copy_only=False), dtype=bool)


def trimmed(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim(cells.fill_null(""), BLANKS)
