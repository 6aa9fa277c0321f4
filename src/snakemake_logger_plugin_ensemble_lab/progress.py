"""Progress by rule, with the time left: bars on a terminal, and a few lines in a pipe."""

import time
from collections import Counter
from collections.abc import Mapping
from typing import Any, TextIO

from snakemake_logger_plugin_ensemble_lab.estimate import Estimate


class Progress:
    """Each of the ``jobs`` has its ``rule``, and what an ``Estimate`` needs.

    ``finish`` and ``tick`` give the line to print, if one is due.
    """

    def __init__(self, jobs: Mapping[int, Mapping[str, Any]], workers: int, stream: TextIO) -> None:
        self._estimate = Estimate(jobs, workers)
        self._rules = {number: job["rule"] for number, job in jobs.items()}
        self._totals, self._done = Counter(self._rules.values()), Counter[str]()
        self._latest = next(iter(self._totals), "")
        self._ticked, self._share, self._tenths = time.monotonic(), 0.0, 0
        self._bars: Any = None
        if stream.isatty():
            from rich import console, progress

            columns = "{task.description}", progress.BarColumn(), "{task.fields[note]}"
            # What is printed above the bars keeps its lines, so that a path can be copied.
            screen = console.Console(file=stream, soft_wrap=True)
            self._bars = progress.Progress(*columns, console=screen, refresh_per_second=2)
            self._tasks = {
                rule: self._bars.add_task(rule, total=total, note=self._count(rule))
                for rule, total in self._totals.items()
            }
            self._whole = self._bars.add_task("[bold]whole run", total=1, note="")
            self._bars.start()

    def start(self, numbers: list[int]) -> None:
        for number in numbers:
            self._estimate.start(number, time.monotonic())
            self._latest = self._rules.get(number, self._latest)

    def fail(self, number: int) -> None:
        self._estimate.fail(number)

    def finish(self, number: int) -> str:
        if (rule := self._rules.pop(number, None)) is None:
            return ""
        self._estimate.finish(number, time.monotonic())
        self._done[rule] += 1
        if self._bars:
            self._bars.update(self._tasks[rule], advance=1, note=self._count(rule))
        return self.tick(rule if self._done[rule] == self._totals[rule] else "")

    def tick(self, finished_rule: str = "") -> str:
        now = time.monotonic()
        passed, left, self._ticked = now - self._ticked, self._estimate.seconds_left(now), now
        # Of what was still to do, so that the share never goes back when the estimate grows.
        self._share = self._share + (1 - self._share) * passed / (passed + left) if left else 1
        whole = f"{int(100 * self._share)}% done"
        whole += f", about {_finely(left)} left" if left else ""
        if self._bars:
            self._bars.update(self._whole, completed=self._share, note=whole)
        elif finished_rule or int(10 * self._share) > self._tenths:
            self._tenths, rule = int(10 * self._share), finished_rule or self._latest
            return rule and f"{rule}: {self._count(rule)}; {whole}"
        return ""

    def close(self) -> None:
        if self._bars:
            self._bars.stop()

    def _count(self, rule: str) -> str:
        return f"{self._done[rule]} of {self._totals[rule]}"


def _finely(seconds: float) -> str:
    """In steps that can be seen to pass."""
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    if seconds < 600:
        return "{} min {} s".format(*divmod(10 * round(seconds / 10), 60)).removesuffix(" 0 s")
    return duration(seconds)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    if seconds < 7200:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:,.{int(seconds < 36_000)}f} h"
