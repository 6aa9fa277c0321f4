"""Wilcoxon's signed-rank test of one value per data set against zero."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.deferred import pd
from ensemble_lab.stats.ties import NOISE, levelled

# The smallest two-sided p from n non-zero values is 2 / 2ⁿ, which is below 5% from here on.
FEWEST_SETS = 6


class SignedRankTest(NamedTuple):
    """``direction`` is the sign of the signed-rank sum; ``note`` says why ``p`` is NaN."""

    sets: int
    median: float
    mean: float
    positive: int
    statistic: float
    p: float
    direction: int
    note: str


def signed_rank_test(values: Iterable[float], fewest: int = FEWEST_SETS) -> SignedRankTest:
    """The exact two-sided test. NaN is left out altogether, and zeros are not ranked."""
    defined = np.array([each if abs(each) > NOISE else 0 for each in values if not np.isnan(each)])
    signed = defined[defined != 0]
    # Not SciPy's rankdata, whose import takes longer than writing a report.
    ranks = np.asarray(pd.Series(levelled(np.abs(signed))).rank(), np.float64)
    above, below = ranks[signed > 0].sum(), ranks[signed < 0].sum()
    enough = len(signed) >= fewest
    too_few = f"too few sets: needs {fewest} with a value other than 0, has {len(signed)}"
    statistic = min(above, below) if enough else np.nan
    return SignedRankTest(
        sets=len(defined),
        median=float(np.median(defined)) if len(defined) else np.nan,
        mean=float(np.mean(defined)) if len(defined) else np.nan,
        positive=int(np.sum(signed > 0)),
        statistic=float(statistic),
        p=_exact_p(ranks, statistic) if enough else np.nan,
        direction=int(np.sign(above - below)),
        note="" if enough else too_few,
    )


def _exact_p(ranks: NDArray[np.float64], statistic: float) -> float:
    """Twice the chance that ranks with random signs have a positive sum of at most this.

    With ties, SciPy's p is an approximation, and which one depends on its version.
    """
    # Of each sum, counted in halves, as tied ranks need.
    chances = np.zeros(round(2 * statistic) + 1)
    chances[0] = 1
    for halves in (2 * ranks).astype(int):
        chances[halves:] += chances[:-halves].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))
