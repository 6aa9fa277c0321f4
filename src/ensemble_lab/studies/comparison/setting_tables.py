"""How much the choice of setting decides, from the error of every setting on every set."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from ensemble_lab.stats.tallies import Floats
from ensemble_lab.stats.ties import are_lowest
from ensemble_lab.stats.verdicts import win
from ensemble_lab.studies.comparison.analysis import Outcome

Sets = list[dict[str, Outcome]]
Rows = Iterator[dict[str, Any]]


def choice(sets: Sets) -> Rows:
    """Each column chooses on the splits that it is scored on."""
    for method, first in sets[0].items() if sets else ():
        outcomes = [each[method] for each in sets]
        own = _by_choice(np.array([each.setting_errors for each in outcomes]))
        shared = _by_choice(np.array([each.shared_setting_errors for each in outcomes]))
        fair = "inner-tuned" if first.tuned else "cross-fitted"
        own[fair] = np.mean([each.fair_error for each in outcomes])
        shared[fair] = np.mean([each.values["error"] for each in outcomes])
        for way, error in own.items():
            yield {"method": method, "choice": way, "error": error, "shared_error": shared[way]}


def _by_choice(errors: Floats) -> dict[str, Any]:
    """The mean error over sets, from sets × settings."""
    on_others = are_lowest(errors.sum(axis=0) - errors).argmax(axis=1)
    elsewhere = errors[np.arange(len(errors)), on_others].mean() if len(errors) > 1 else np.nan
    return {
        "per set": errors.min(axis=1).mean(),
        "one for all sets": errors.mean(axis=0).min(),
        "on the other sets": elsewhere,
    }


def matched(sets: Sets) -> Rows:
    """For each pair of methods that have the same grid."""
    for baseline, method in combinations(sets[0].values() if sets else (), 2):
        if method.settings != baseline.settings or len(method.settings) == 1:
            continue
        ours, theirs = (
            np.array([each[one.method].shared_setting_errors for each in sets]).T
            for one in (method, baseline)
        )
        for index, (errors, others) in enumerate(zip(ours, theirs, strict=True)):
            yield {
                "method": method.method,
                "baseline": baseline.method,
                "setting": method.describe(index),
                "error": errors.mean(),
                "difference": errors.mean() - others.mean(),
                "sets_lower": sum(map(win, others - errors)),
            }
