"""Which cells mean "no value"."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from ensemble_lab.user_tables.column import Column, Mask, as_mask
from ensemble_lab.user_tables.context import Context

# The only mark that is never a class or a category.
SURE_MARKS = frozenset({"?"})
# "None" is left out: it is an ordinary answer in a text column.
TEXT_MARKS = SURE_MARKS | {"na", "n/a", "#n/a", "<na>", "nan", "null"}
USUAL_MARKS = TEXT_MARKS | {"none"}


def marked_missing(column: Column, usual: Collection[str], context: Context) -> Mask:
    """The cells that hold one of the user's ``missing`` marks, or by default a ``usual`` one."""
    own = context.options.missing
    marks = list(usual) if own is None else [s for mark in own for s in _spellings(str(mark))]
    return as_mask(pc.is_in(pc.utf8_lower(column.cells), pa.array(marks, pa.string())))


def _spellings(mark: str) -> list[str]:
    """A mark such as −999 is saved as "-999.00" or "-999,0" in a column of decimals."""
    mark = mark.strip().lower().removesuffix(".0")
    if not mark.lstrip("-").replace(".", "", 1).isdecimal():
        return [mark]
    pointed = mark if "." in mark else f"{mark}."
    padded = [pointed + "0" * zeros for zeros in range(9)]
    return [mark, *padded, *(spelling.replace(".", ",") for spelling in padded)]
