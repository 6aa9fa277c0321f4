"""Names and numbers as a reader sees them."""

import math

from ensemble_lab.methods.method import built_in_methods

MEASURE_NAMES = {"error": "Error", "bias2": "Bias²", "variance": "Variance"}
MISSING = "–"


def method_name(method: str) -> str:
    return built_in_methods()[method].label if method in built_in_methods() else method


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
    return text and f"{text[0].upper()}{text[1:].removesuffix('.')}."


def joined(*sentences: str) -> str:
    """Each sentence once, without the empty ones."""
    return " ".join(dict.fromkeys(filter(None, sentences)))
