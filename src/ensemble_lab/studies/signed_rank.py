"""Wilcoxon's signed-rank test of one value per data set against zero."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import stats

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
    """The two-sided test. NaN is left out altogether, and zeros are left out of the ranking."""
    # Rounded, so that errors which differ only by the order of a sum count as equal.
    defined = np.round([value for value in values if not np.isnan(value)], 14)
    signed = defined[defined != 0]
    enough = len(signed) >= fewest
    too_few = f"too few sets: needs {fewest} with a value other than 0, has {len(signed)}"
    statistic, p = stats.wilcoxon(signed) if enough else (np.nan, np.nan)
    return SignedRankTest(
        sets=len(defined),
        median=float(np.median(defined)) if len(defined) else np.nan,
        mean=float(np.mean(defined)) if len(defined) else np.nan,
        positive=int(np.sum(signed > 0)),
        statistic=float(statistic),
        p=float(p),
        direction=int(np.sign(np.sum(np.sign(signed) * stats.rankdata(np.abs(signed))))),
        note="" if enough else too_few,
    )
