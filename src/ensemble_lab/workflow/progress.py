"""Progress by rule, with the time left: bars on a terminal, and a few lines in a pipe."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, TextIO

from ensemble_lab.base.costs import URGENT
from ensemble_lab.workflow.forecast import duration

# What a job takes beyond its expected cost, to start.
_START_SECONDS = 0.5


class Progress:
    """``jobs`` are Snakemake's, by id; ``workers`` of them run at once."""

    def __init__(
        self, jobs: Mapping[int, Any], workers: int, stream: TextIO, say: Callable[[str], None]
    ) -> None:
        self._rules = {number: job.rule.name for number, job in jobs.items()}
        # Our rules' priorities are their expected seconds.
        self._waiting = {n: _START_SECONDS + abs(job.priority) % URGENT for n, job in jobs.items()}
        self._seconds, self._workers = sum(self._waiting.values()), workers
        self._totals, self._done = Counter(self._rules.values()), Counter[str]()
        self._started, self._tenths, self._say = time.monotonic(), 0, say
        self.bars: Any = None
        if stream.isatty():
            from rich import console, progress

            columns = "{task.description}", progress.BarColumn(), "{task.fields[note]}"
            self.bars = progress.Progress(*columns, console=console.Console(file=stream))
            self._tasks = {
                rule: self.bars.add_task(rule, total=total, note=f"0 of {total}")
                for rule, total in self._totals.items()
            }
            self._whole = self.bars.add_task("[bold]whole run", total=1, note="")
            self.bars.start()

    def finish(self, number: int) -> None:
        if self._waiting.pop(number, None) is None:
            return
        rule = self._rules[number]
        self._done[rule] += 1
        share = 1 - sum(self._waiting.values()) / self._seconds
        count = f"{self._done[rule]} of {self._totals[rule]}"
        whole = f"{share:.0%} done" + (f", {self._time_left(share)} left" if self._waiting else "")
        if self.bars:
            self.bars.update(self._tasks[rule], advance=1, note=count)
            self.bars.update(self._whole, completed=share, note=whole)
        elif self._done[rule] == self._totals[rule] or int(10 * share) > self._tenths:
            self._tenths = int(10 * share)
            self._say(f"{rule}: {count}; {whole}")

    def close(self) -> None:
        if self.bars:
            self.bars.stop()

    def _time_left(self, share: float) -> str:
        # Until a fair share is done, the expected pace counts for more than the measured one.
        elapsed, expected = time.monotonic() - self._started, self._seconds / self._workers
        seconds = (1 - share) * (elapsed + 0.1 * expected) / (share + 0.1)
        return f"about {duration(seconds)}"
