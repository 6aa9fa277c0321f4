"""Names and numbers as a reader sees them."""

import math
from collections.abc import Sequence

from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.metrics import METRICS
from ensemble_lab.report.context import shown_run

MEASURE_NAMES = {"error": "Error", "bias2": "Bias²", "variance": "Variance"}
MISSING = "–"


def method_name(method: str) -> str:
    """A built-in method's label, unless the user has a method of that name or that label."""
    own, built_in = shown_run().own_methods, built_in_methods().get(method)
    if built_in is None or method in own:
        return method
    return method if built_in.label.casefold() in map(str.casefold, own) else built_in.label


def metric_title(metric: str) -> str:
    """As it heads a column or an axis."""
    return capitalised(METRICS[metric].label) + " (%)" * METRICS[metric].in_percent


def metric_value(metric: str, value: float, more_places: int = 0) -> str:
    """Or a difference of two. It has no unit."""
    in_percent = METRICS[metric].in_percent
    return percent(value, 1 + more_places) if in_percent else decimal(value, 3 + more_places)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def series(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def decimal(value: float, places: int) -> str:
    """With a true minus sign, and none on a value that rounds to zero."""
    return MISSING if math.isnan(value) else f"{value:z.{places}f}".replace("-", "−")


def percent(fraction: float, places: int = 1) -> str:
    """A fraction in percent or percentage points, without the sign for either."""
    return decimal(100 * fraction, places)


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {decimal(p, 3)}"


def sentence(text: str) -> str:
    """Text with a capital and a full stop; empty text stays empty."""
    return text and f"{capitalised(text).removesuffix('.')}."


def joined(*sentences: str) -> str:
    """Each sentence once, without the empty ones."""
    return " ".join(dict.fromkeys(filter(None, sentences)))
