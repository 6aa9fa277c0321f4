"""Comparing methods across data sets by rank (Demšar, 2006).

``errors`` is sets × methods, of any metric turned so that lower is better. A set on which any
method's value is undefined is left out, and named in the ``note``.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ensemble_lab.base.deferred import pd, scipy
from ensemble_lab.base.words import joined, sentence
from ensemble_lab.stats.means import comparable
from ensemble_lab.stats.pairs import fewest_sets, tested_pairs
from ensemble_lab.stats.signed_rank import signed_rank_test
from ensemble_lab.stats.ties import levelled


def mean_ranks(errors: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean rank, 1 being the lowest error; ties share their ranks."""
    errors, note = comparable(errors, "The ranking")
    ranks = _ranks(errors.dropna()).mean()
    return pd.DataFrame(
        {"method": errors.columns, "rank": ranks.to_numpy(np.float64), "note": note}
    )


def rank_tests(errors: pd.DataFrame, control: str | None = None) -> pd.DataFrame:
    """Friedman's test, then two-sided Wilcoxon tests of each pair, or of the control's pairs.

    Holm's correction, in ``p``, covers the pairs that are tested.
    """
    errors, note = comparable(errors, "The ranking")
    errors = errors.dropna()
    rows = [{"test": "friedman", "method": "", "baseline": ""} | _friedman(_ranks(errors))]
    pairs = tested_pairs(list(errors.columns), control)
    for (baseline, method), result in zip(pairs, _wilcoxon_holm(errors, pairs), strict=True):
        rows.append({"test": "wilcoxon", "method": method, "baseline": baseline} | result)
    if note:
        rows = [row | {"note": joined(sentence(row["note"]), note)} for row in rows]
    return pd.DataFrame(rows).assign(sets=len(errors))


def _ranks(errors: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(levelled(errors)).rank(axis=1)


def _friedman(ranks: pd.DataFrame) -> dict[str, Any]:
    sets, methods = ranks.shape
    if methods < 3:
        return _skipped(f"too few methods: needs 3, has {methods}")
    # Its χ² approximation is poor on so few sets, and no pair could be told apart afterwards.
    if sets < fewest_sets(1):
        return _skipped(f"too few sets: needs {fewest_sets(1)}, has {sets}")
    if (ranks.nunique(axis=1) == 1).all():
        return _skipped("the methods tie on every set")
    statistic, p = scipy.stats.friedmanchisquare(*ranks.to_numpy().T)
    return {"statistic": statistic, "p": p, "p_raw": p, "note": ""}


def _wilcoxon_holm(errors: pd.DataFrame, pairs: list[tuple[str, str]]) -> list[dict[str, Any]]:
    if not pairs:
        return []
    if len(errors) < (needed := fewest_sets(len(pairs))):
        return [_skipped(f"too few sets: needs {needed}, has {len(errors)}")] * len(pairs)
    tests = [signed_rank_test(errors[b] - errors[a], fewest=2) for a, b in pairs]
    # A pair that ties on all sets, or all but one, does not differ.
    raw = [1.0 if test.note else test.p for test in tests]
    corrected = holm(raw)
    return [
        {"statistic": 0.0 if test.note else test.statistic, "p": p, "p_raw": p_raw, "note": ""}
        for test, p, p_raw in zip(tests, corrected, raw, strict=True)
    ]


def holm(p: list[float]) -> list[float]:
    """Of m p-values, the i-th smallest is taken m − i + 1 times, and none overtakes a larger."""
    order = np.argsort(p)
    stepped = np.maximum.accumulate(np.sort(p) * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[order.argsort()].tolist()


def _skipped(note: str) -> dict[str, Any]:
    return {"statistic": np.nan, "p": np.nan, "p_raw": np.nan, "note": note}
