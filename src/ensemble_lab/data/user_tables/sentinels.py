"""Far values made of nines, such as −999, which stand for a gap."""

from collections.abc import Callable, Mapping

import numpy as np

from ensemble_lab.base.words import listed, quoted
from ensemble_lab.data.user_tables.column import Floats, Mask
from ensemble_lab.data.user_tables.context import Context, setting
from ensemble_lab.data.user_tables.telling_names import names_id

_NINES = [float(f"{'9' * whole}.{'9' * places}") for whole in range(1, 17) for places in range(5)]
# A 9 among small counts is a count.
_CODES = [-each for each in _NINES] + [each for each in _NINES if each >= 99]
# How far beyond the other values it must lie, in their range.
_FAR = 3
_FEWEST_OTHERS = 5


# The lowest and the highest of a column's other values, and whether they are prices.
Usual = tuple[float, float, bool]


def usual_of(values: Floats) -> Usual | None:
    """None if they are too few to tell what is far."""
    others = values[~np.isnan(values) & ~_is_code(values)]
    if len(others) < _FEWEST_OTHERS or others.min() == others.max():
        return None
    are_prices = np.mean(np.isclose(np.abs(others) % 1, 0.99)) > 0.5
    return float(others.min()), float(others.max()), bool(are_prices)


def without_sentinels(
    columns: Mapping[str, Floats], usual: Callable[[str], Usual | None], context: Context
) -> dict[str, Floats]:
    """What is far is judged by what is ``usual`` in the training file, in a second file too."""
    # Patient 999 is a patient.
    coded = (name for name in columns if not names_id(name) and _is_code(columns[name]).any())
    found = {name: _far(columns[name], *known) for name in coded if (known := usual(name))}
    found = {name: far for name, far in found.items() if far.any()}
    if found:
        cells = [
            f"{' and '.join(f'{value:.15g}' for value in np.unique(columns[name][far]))} in "
            f"{quoted(name)} ({far.sum():,})"
            for name, far in found.items()
        ]
        context.warn(
            f"far values made of nines are taken as missing: {listed(cells)}. "
            f"If they are real, set {setting('numeric', [*found][:20])}."
        )
    return {name: np.where(far, np.nan, columns[name]) for name, far in found.items()}


def _far(values: Floats, low: float, high: float, are_prices: bool) -> Mask:
    coded = _is_code(values)
    if are_prices:
        # Among prices, 99.99 is one more.
        coded &= values % 1 == 0
    # Halved, so that nothing overflows.
    low, high, half = low / 2, high / 2, values / 2
    far = np.maximum(low - half, half - high) / _FAR > high - low
    return coded & (far | ((values <= -99) & (low >= 0)))


def _is_code(values: Floats) -> Mask:
    coded = np.abs(values) >= 9
    coded[coded] = np.isin(values[coded], _CODES)
    return coded
