"""The interval of one score on new rows: Wilson's, for the number of rows that the score is worth.

Unlike a value ± a margin, it stays within the score's range, and has a width where no row is wrong.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_Z = 1.959963984540054


class Score(NamedTuple):
    """``variance`` is widened for its own uncertainty. ``units`` are the groups, or else rows.

    ``hidden`` is the share of one unit's variance that goes unseen, as a class that lies in few
    units is set against its own mean.
    """

    value: float
    variance: float
    rows: float
    units: float
    hidden: float = 0

    def interval(self, lowest: float = 0, highest: float = 1) -> tuple[float, float]:
        """For a measure with this range."""
        if np.isinf(span := highest - lowest):
            return self._of_a_loss()
        share = np.clip((self.value - lowest) / span, 0, 1)
        # With a row's worth added to both sides, a flawless score is worth its units.
        of_one = share * (1 - share)
        variance = self.variance / span**2 + self.hidden * of_one
        worth = (of_one + 1 / self.rows) / (variance + 1 / (self.rows * self.units))
        pull = _Z**2 / np.minimum(worth, self.rows)
        middle, reach = share + pull / 2, np.sqrt(pull * (of_one + pull / 4))
        low, high = lowest + span * np.clip([middle - reach, middle + reach] / (1 + pull), 0, 1)
        return float(min(low, self.value)), float(max(high, self.value))

    def _of_a_loss(self) -> tuple[float, float]:
        """Even in the logarithm, as a few rows carry it, and with room for a miss not yet met."""
        factor = np.exp(_Z * np.sqrt(self.variance) / self.value) if self.value else 1
        high = np.maximum(self.value * factor, self.value + _Z**2 / self.units)
        return float(self.value / factor), float(high)


def widened(variance: float, quantile: float) -> float:
    """The variance that gives, with the normal quantile, the reach that this one of t's would."""
    return variance * (quantile / _Z) ** 2


def mean_score(scores: Sequence[Score]) -> Score:
    """Of these very sets, whose rows are drawn independently."""
    values, variances, rows, units, hidden = np.array(scores).T
    scale = len(scores) ** 2
    counts = scale / np.sum(1 / rows), scale / np.sum(1 / units)
    return Score(values.mean(), variances.sum() / scale, *counts, hidden.sum() / scale)
