"""Which methods are tested against each other across sets, and how many sets that takes."""

import math
from collections.abc import Sequence
from itertools import combinations

from ensemble_lab.base.words import counted
from ensemble_lab.stats.verdicts import SIGNIFICANCE


def tested_pairs(methods: Sequence[str], control: str | None) -> list[tuple[str, str]]:
    """Each is the baseline, then the method."""
    if control and control in methods:
        return [(control, method) for method in methods if method != control]
    return list(combinations(methods, 2))


def fewest_sets(pairs: int) -> int:
    """With fewer, a method that won everywhere would still miss 5%: its p is pairs × 2 / 2ⁿ."""
    return int(math.log2(pairs * 2 / SIGNIFICANCE)) + 1


def too_few_sets(sets: int, methods: Sequence[str], control: str | None) -> str:
    """What to say before training; empty if there are enough, or nothing to compare."""
    pairs = len(tested_pairs(methods, control))
    if not pairs or sets >= fewest_sets(pairs):
        return ""
    fewer = fewest_sets(len(methods) - 1)
    way_out = f" With comparison.control, {fewer} would do." if fewer <= sets else ""
    return (
        f"Note: tests across sets need {fewest_sets(pairs)} sets for {counted(pairs, 'pair')} of "
        f"methods, and this run has {sets}, so the ranks will not be tested.{way_out} Each set "
        "still gets its intervals."
    )


def bars_mean(control: str | None) -> str:
    """For the rank diagram's caption."""
    tests = (
        f"Wilcoxon's signed-rank tests across sets, with Holm's correction, at {SIGNIFICANCE:.0%}"
    )
    if control:
        return (
            f"A star marks a method that differs from the control by {tests}. The bar joins the "
            "control to those next to it that do not."
        )
    return f"A bar joins neighbouring methods of which no two differ by {tests}."
