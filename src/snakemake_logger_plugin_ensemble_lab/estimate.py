"""The time that a run has left, which goes down while jobs run and not only when they end."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

# What a job takes beyond its expected cost, to start.
_START_SECONDS = 0.5
# The expected pace counts for as much as this share of the work does once it is measured.
_TRUST = 0.1
# A job that is overdue is taken to need this much of its time again.
_OVERDUE = 0.2


class Estimate:
    """``jobs`` has, by id, the expected ``seconds``, the ``stage``, and whether it is ``typical``.

    A stage waits for those before it. Only typical jobs tell this machine's pace.
    """

    def __init__(self, jobs: Mapping[int, Mapping[str, Any]], workers: int) -> None:
        self._jobs, self._workers = jobs, workers
        self._unfinished = {number: _START_SECONDS + job["seconds"] for number, job in jobs.items()}
        self._started: dict[int, float] = {}
        self._took = self._expected = _TRUST * sum(self._unfinished.values())

    def start(self, number: int, now: float) -> None:
        if number in self._unfinished:
            self._started[number] = now

    def fail(self, number: int) -> None:
        self._started.pop(number, None)

    def finish(self, number: int, now: float) -> None:
        expected, started = self._unfinished.pop(number), self._started.pop(number, None)
        if started is not None and self._jobs[number]["typical"]:
            self._took += now - started
            self._expected += expected

    def seconds_left(self, now: float) -> float:
        pace, stages = self._pace(now), defaultdict(list)
        for number, expected in self._unfinished.items():
            spent = now - self._started.get(number, now)
            stages[self._jobs[number]["stage"]].append(
                max(pace * expected - spent, _OVERDUE * spent)
            )
        return sum(max(sum(left) / self._workers, *left) for left in stages.values())

    def _pace(self, now: float) -> float:
        """Seconds for each expected one. A job that is overdue need not end to show it."""
        took, expected = self._took, self._expected
        for number, started in self._started.items():
            due = self._unfinished[number] * self._took / self._expected
            if self._jobs[number]["typical"] and now - started > due:
                took, expected = took + now - started, expected + self._unfinished[number]
        return took / expected if expected else 1
