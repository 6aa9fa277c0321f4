"""Progress by rule, with the time left: bars on a terminal, and a few lines in a pipe."""

import time
from collections import Counter
from collections.abc import Mapping
from typing import Any, TextIO

# What a job takes beyond its expected cost, to start.
_START_SECONDS = 0.5


class Progress:
    """The jobs' ``rules`` and expected ``seconds`` are by id; ``workers`` jobs run at once."""

    def __init__(
        self, rules: Mapping[int, str], seconds: Mapping[int, float], workers: int, stream: TextIO
    ) -> None:
        self._rules = rules
        self._waiting = {number: _START_SECONDS + each for number, each in seconds.items()}
        self._seconds, self._workers = sum(self._waiting.values()), workers
        self._totals, self._done = Counter(self._rules.values()), Counter[str]()
        self._started, self._tenths = time.monotonic(), 0
        self._bars: Any = None
        if stream.isatty():
            from rich import console, progress

            columns = "{task.description}", progress.BarColumn(), "{task.fields[note]}"
            # What is printed above the bars keeps its lines, so that a path can be copied.
            screen = console.Console(file=stream, soft_wrap=True)
            self._bars = progress.Progress(*columns, console=screen)
            self._tasks = {
                rule: self._bars.add_task(rule, total=total, note=f"0 of {total}")
                for rule, total in self._totals.items()
            }
            self._whole = self._bars.add_task("[bold]whole run", total=1, note="")
            self._bars.start()

    def finish(self, number: int) -> str:
        """The line to print, if one is due."""
        if self._waiting.pop(number, None) is None:
            return ""
        rule = self._rules[number]
        self._done[rule] += 1
        share = 1 - sum(self._waiting.values()) / self._seconds
        count = f"{self._done[rule]} of {self._totals[rule]}"
        whole = f"{share:.0%} done" + (f", {self._time_left(share)} left" if self._waiting else "")
        if self._bars:
            self._bars.update(self._tasks[rule], advance=1, note=count)
            self._bars.update(self._whole, completed=share, note=whole)
        elif self._done[rule] == self._totals[rule] or int(10 * share) > self._tenths:
            self._tenths = int(10 * share)
            return f"{rule}: {count}; {whole}"
        return ""

    def close(self) -> None:
        if self._bars:
            self._bars.stop()

    def _time_left(self, share: float) -> str:
        # Until a fair share is done, the expected pace counts for more than the measured one.
        elapsed, expected = time.monotonic() - self._started, self._seconds / self._workers
        seconds = (1 - share) * (elapsed + 0.1 * expected) / (share + 0.1)
        return f"about {duration(seconds)}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    if seconds < 7200:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:,.{int(seconds < 36_000)}f} h"
