"""The interval of one score on new rows: Wilson's, for the number of rows that the score is worth.

Unlike a value ± a margin, it stays within the score's range, and has a width where no row is wrong.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_Z = 1.959963984540054


class Score(NamedTuple):
    """``variance`` is widened for its own uncertainty. ``units`` are the groups, or else rows."""

    value: float
    variance: float
    rows: float
    units: float

    def interval(self, lowest: float = 0) -> tuple[float, float]:
        """For a measure that lies between ``lowest`` and 1."""
        span = 1 - lowest
        share = np.clip((self.value - lowest) / span, 0, 1)
        # With a row's worth added to both sides, a flawless score is worth its units.
        worth = (share * (1 - share) + 1 / self.rows) / (
            self.variance / span**2 + 1 / (self.rows * self.units)
        )
        pull = _Z**2 / np.minimum(worth, self.rows)
        middle, reach = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
        low, high = lowest + span * np.clip([middle - reach, middle + reach] / (1 + pull), 0, 1)
        return float(min(low, self.value)), float(max(high, self.value))


def widened(variance: float, quantile: float) -> float:
    """The variance that gives, with the normal quantile, the reach that this one of t's would."""
    return variance * (quantile / _Z) ** 2


def mean_score(scores: Sequence[Score]) -> Score:
    """Of these very sets, whose rows are drawn independently."""
    values, variances, rows, units = np.array(scores).T
    scale = len(scores) ** 2
    return Score(
        values.mean(), variances.sum() / scale, scale / np.sum(1 / rows), scale / np.sum(1 / units)
    )
