"""Names and numbers as a reader sees them."""

import math
from collections.abc import Callable, Iterable
from itertools import count

from ensemble_lab.base.words import capitalised
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.verdicts import SIGNIFICANCE, exceeds

MEASURE_NAMES = {"error": "Error", "bias2": "Bias²", "variance": "Variance"}
MISSING = "–"


def metric_title(metric: str) -> str:
    """As it heads a column or an axis."""
    return capitalised(METRICS[metric].label) + (" (%)" if METRICS[metric].in_percent else "")


def metric_value(metric: str, value: float, more: int = 0) -> str:
    """Or a difference of two. It has no unit."""
    in_percent = METRICS[metric].in_percent
    return percent(value, 1 + more) if in_percent else decimal(value, 3 + more)


def decimal(value: float, places: int) -> str:
    """With a true minus sign, and none on a value that rounds to zero."""
    return MISSING if math.isnan(value) else f"{value:z.{places}f}".replace("-", "−")


def percent(fraction: float, places: int = 1) -> str:
    """A fraction in percent or percentage points, without the sign for either."""
    return decimal(100 * fraction, places)


def more_places(show: Callable[[float, int], str], values: Iterable[float], *marks: float) -> int:
    """How many more ``show`` needs for no value to read as a mark that it is judged against."""
    apart = [(value, mark) for value in values for mark in marks if exceeds(abs(value - mark), 0)]
    return next(n for n in count() if all(show(value, n) != show(mark, n) for value, mark in apart))


def p_digits(p: float) -> str:
    more = more_places(lambda value, more: decimal(value, 3 + more), [p], SIGNIFICANCE)
    return decimal(p, 3 + more)


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_digits(p)}"
