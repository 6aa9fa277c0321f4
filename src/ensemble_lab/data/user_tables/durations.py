"""Lengths of time, such as 26:03:04 or 1 days 02:03:04, as seconds."""

from datetime import timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_lab.data.user_tables.column import Column

UNIT = "h:mm:ss"

_DURATION = (
    r"(?:(?P<days>-?\d+) days?,? \+?)?(?P<minus>-?)"
    r"(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?)"
)
_NO_TIME_OF_DAY = r".*day.*|(?:-\d+|2[5-9]|[3-9]\d|[1-9]\d\d+):.*"


def duration_text(duration: timedelta) -> str:
    """With its days, so that it is not taken for a time of day."""
    return f"{duration.days} days {duration % timedelta(days=1)}"


def seconds_of(column: Column, *, expected: bool) -> pa.Array | None:
    """As text, if most cells are durations. Unless numbers are ``expected``, one must show that."""
    if not pc.any(pc.match_substring(column.cells, ":")).as_py():
        return None
    fits = column.matches(_DURATION)
    if not (column.mostly(fits) and (expected or column.matches(_NO_TIME_OF_DAY)[fits].any())):
        return None
    parts = pc.extract_regex(column.plain, f"(?i)^{_DURATION}$")
    days, hours, minutes, seconds = (
        np.asarray(pc.if_else(pc.equal(part, ""), "0", part).cast(pa.float64()))
        for part in map(parts.field, ("days", "hours", "minutes", "seconds"))
    )
    sign = np.where(np.asarray(pc.equal(parts.field("minus"), "-")), -1, 1)
    total = 86400 * days + sign * (3600 * hours + 60 * minutes + seconds)
    # Among them, even a bare number has no known unit, and so is none.
    return pc.if_else(fits, pa.array(total.round(9)).cast(pa.string()), "")
