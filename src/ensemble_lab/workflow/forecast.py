"""From each job's cost: its priority, what it asks for, and the forecast of the whole run."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ensemble_lab.base.costs import Cost
from ensemble_lab.workflow.engine.workflow import Job
from snakemake_logger_plugin_ensemble_lab.progress import duration

_LONG_SECONDS = 4 * 3600
# For Python and the libraries to load.
_START_SECONDS = 1


@dataclass(frozen=True)
class Priority:
    """A rule's ``priority``, from which the forecast also gets each job's cost."""

    cost: Callable[[Any], Cost]

    def __call__(self, wildcards: Any) -> int:
        return self.cost(wildcards).priority


def requests(cost: Callable[[Any], Cost]) -> dict[str, Callable[[Any, int], int]]:
    """A rule's ``resources``."""
    return {
        "mem_mb": lambda wildcards, attempt: cost(wildcards).memory(attempt),
        "runtime": lambda wildcards, attempt: cost(wildcards).minutes(attempt),
    }


def forecast(jobs: Iterable[Job]) -> str:
    """It is empty if the jobs only prepare data or draw."""
    costs = [
        (job.rule, job.rule_priority.cost(job.wildcards))
        for job in jobs
        if isinstance(job.rule_priority, Priority)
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
