"""What a run is expected to take, told before its first job."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ensemble_lab.base.costs import Cost, Priority

_LONG_SECONDS = 4 * 3600
# For Python and the libraries to load.
_START_SECONDS = 1


def forecast(jobs: Iterable[Any]) -> str:
    """For Snakemake's jobs. It is empty if they only prepare data or draw."""
    costs: list[tuple[str, Cost]] = [
        (job.rule.name, job.rule.priority.cost(job.wildcards))
        for job in jobs
        if isinstance(job.rule.priority, Priority)
    ]
    by_advice: dict[str, float] = defaultdict(float)
    for _, cost in costs:
        by_advice[cost.advice] += _START_SECONDS + cost.seconds
    if not any(by_advice):
        return ""
    seconds = sum(by_advice.values())
    rule, largest = max(costs, key=lambda each: each[1].peak)
    lines = [
        f"Expected: about {duration(seconds)} of processor time, and {largest.peak / 1000:.1f} GB "
        f"of memory for the largest job ({rule})."
    ]
    if guessed := sum(cost.seconds for _, cost in costs if cost.guesses):
        lines.append(f"Of that time, {duration(guessed)} is only a guess for your own methods.")
    if seconds > _LONG_SECONDS:
        lines.append("Warning: this is a long run. These changes to the protocol would cut it:")
        lines += [
            f"  {duration(part)} for {advice}."
            for advice, part in sorted(by_advice.items(), key=lambda each: -each[1])
            if advice and part > seconds / 20
        ]
    return "\n".join(lines) + "\n"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    if seconds < 7200:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:,.{int(seconds < 36_000)}f} h"
