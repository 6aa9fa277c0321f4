"""Numbers as people write them, with a decimal point or a decimal comma."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ensemble_lab.user_tables.column import Column, Mask, as_mask

_GROUPING = " \xa0\u2009\u202f'’"
_UNITS = "%$€£¥"


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}{_GROUPING}]\d{{3}})+"
    return rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?"


_OTHER = {".": ",", ",": "."}
_PATTERNS = {mark: _pattern(mark, other) for mark, other in _OTHER.items()}


@dataclass(frozen=True)
class Numerals:
    """``fits[mark]`` marks the cells of ``column`` that are numbers with that decimal mark."""

    column: Column
    fits: dict[str, Mask]

    @classmethod
    def of(cls, column: Column) -> Self:
        column = _undecorated(column)
        point = column.matches(_PATTERNS["."])
        comma = np.where(column.stored, point, column.matches(_PATTERNS[","]))
        return cls(column, {".": point, ",": comma})

    @cached_property
    def numbers(self) -> Mask:
        return self.fits["."] | self.fits[","]

    def proof(self, mark: str) -> Mask:
        """The cells that are numbers with this decimal mark only, as 1.5 is."""
        return self.fits[mark] & ~self.fits[_OTHER[mark]]

    def two_way(self, sign: str) -> Mask:
        """The cells where ``sign`` may mark decimals or thousands, as in 1,234."""
        both = self.fits["."] & self.fits[","] & ~self.column.stored
        return both & as_mask(pc.match_substring(self.column.cells, sign)) if both.any() else both

    def values(self, mark: str) -> NDArray[np.float64]:
        """Correctly rounded; NaN where a cell is not a number."""
        cells = self.column.cells
        plain = pc.replace_substring(pc.replace_substring(cells, _OTHER[mark], ""), mark, ".")
        plain = pc.if_else(self.fits[mark], pc.if_else(self.column.stored, cells, plain), "nan")
        if pc.any(pc.match_substring_regex(plain, f"[{_GROUPING}]")).as_py():
            plain = pc.replace_substring_regex(plain, f"[{_GROUPING}]", "")
        # Adding 0 turns −0 into 0.
        return np.asarray(plain.cast(pa.float64())) + 0.0


def _undecorated(column: Column) -> Column:
    """Undo a spreadsheet's display: a typeset minus, and a unit that every cell has."""
    cells = pc.replace_substring(column.cells, "−", "-")
    written = column.filled & ~column.stored
    for unit in _UNITS:
        if unit in column.first(written)[1] and (
            as_mask(pc.match_substring(cells, unit))[written].all()
        ):
            # A spreadsheet holds 12% as 0.12, so that is what its CSV file must give too.
            meaning = "e-2" if unit == "%" else ""
            cells = pc.replace_substring_regex(cells, f"[ \xa0\u202f]?[{unit}][ \xa0]?", meaning)
    return replace(column, cells=cells)
