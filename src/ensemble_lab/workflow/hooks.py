"""What happens as a run starts and ends."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import snakemake
from packaging.specifiers import SpecifierSet

from ensemble_lab.base.errors import InputError, refusing_plainly
from ensemble_lab.base.files import PARTIALS, locked, remove, require_writable, write
from ensemble_lab.methods.training import overlapping
from ensemble_lab.run.earlier import set_aside
from ensemble_lab.studies.study import studies
from ensemble_lab.workflow.interrupts import ending_jobs_on_signals
from ensemble_lab.workflow.terminal import Terminal, say

_TIMERS_MULTIPLY_IN = SpecifierSet(">=9.27,<10")


def drop_default_rate_limit(scheduler: Any) -> None:
    """Snakemake's limiter starts an endless timer for every job that ends.

    After a few hundred jobs they keep a whole core busy. No option turns the limiter off, and a
    limit that the user chose stays.
    """
    if snakemake.__version__ in _TIMERS_MULTIPLY_IN:
        limiter = getattr(scheduler, "job_rate_limiter", None)
        if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
            scheduler.job_rate_limiter = None


class Hooks:
    """The Snakefile's ``onstart``, ``onsuccess`` and ``onerror``, for the run in ``folder``."""

    def __init__(self, workflow: Any, rules: Any, folder: Path, terminal: Terminal) -> None:
        self._workflow, self._rules, self._folder = workflow, rules, folder
        self._terminal, self._held = terminal, ExitStack()
        self._earlier: dict[Path, bytes] = {}

    @refusing_plainly()
    def start(self) -> None:
        drop_default_rate_limit(self._workflow.scheduler)
        self._held.enter_context(ending_jobs_on_signals(self._workflow, self._terminal))
        products = (file for job in self._workflow.dag.needrun_jobs() for file in job.products())
        if any(Path(file).is_relative_to(self._folder) for file in products):
            require_writable(self._folder)
            busy = (
                f"another run is writing to {self._folder}. Wait for it, or give this one another"
                " name with --config run=NAME."
            )
            # Snakemake's own lock outlives a killed run and covers all runs; this does neither.
            lock = locked(self._folder / ".lock", sweep=f"**/{PARTIALS}", refusal=busy)
            self._held.enter_context(lock)
        for job in self._jobs("train"):
            # A forced job must not copy from the batches that it is meant to replace.
            batch = Path(job.output.predictions)
            if job.rule in self._workflow.dag.forcerules or batch.exists():
                remove(overlapping(batch))
        if not self._workflow.local_exec:
            # A failed cluster job restores its update() outputs, but the submit host deletes them.
            tables = (
                f for s in studies() for job in self._jobs(f"aggregate_{s}") for f in job.output
            )
            self._earlier = {path: path.read_bytes() for path in map(Path, tables) if path.exists()}

    def succeed(self) -> None:
        self._terminal.close()
        self._terminal.succeeded = True
        self._held.close()
        if drawn := self._jobs("publish") or self._jobs("redraw"):
            say(f"Wrote the figures in {drawn[0].params.destination}/", sys.stdout)
        elif self._jobs("summarise") or self._jobs("reanalyse"):
            self._show_results()

    def fail(self) -> None:
        self._terminal.close()
        advice = "Put the cause right and give the same command again: finished jobs are kept."
        with self._held:
            for path, content in self._earlier.items():
                if not path.exists():
                    write(path, content)
            self._set_stale_labels_aside()
            waiting = self._jobs("summarise", unfinished=True)
            if self._terminal.stopping:
                advice = "Interrupted. The same command resumes the run."
            elif waiting and self._workflow.execution_settings.keep_going:
                self._report_what_finished(waiting[0].params.run)
            elif waiting:
                advice += " Add --keep-going to get the results of all that does not fail."
        say(advice, sys.stderr)

    def _jobs(self, name: str, *, unfinished: bool = False) -> list[Any]:
        rule = getattr(self._rules, name).rule
        return [job for job in self._workflow.dag.needrun_jobs(unfinished) if job.rule is rule]

    def _set_stale_labels_aside(self) -> None:
        jobs = self._jobs("label_new_rows", unfinished=True)
        if stale := [Path(file) for job in jobs for file in job.output if Path(file).exists()]:
            place = set_aside(self._folder, stale)
            say(f"No new rows were labelled. The earlier labels are in {place}.", sys.stderr)

    def _report_what_finished(self, run: dict[str, Any]) -> None:
        from ensemble_lab.run.rebuild import report_what_finished

        unfinished = [s for s in run["studies"] if self._jobs(f"draw_{s}", unfinished=True)]
        try:
            missing = unfinished and report_what_finished(self._folder, run, unfinished)
        except (InputError, OSError) as error:
            say(f"Error: {error}", sys.stderr)
        else:
            if missing:
                self._show_results()
                say(f"These leave out {', '.join(missing.values())}.", sys.stderr)

    def _show_results(self) -> None:
        for title, file in (
            ("Figures", "figures"),
            ("Tables", "tables"),
            ("Report", "report.html"),
        ):
            say(f"{title + ':':8} {self._folder / file}", sys.stdout)
        if summary := (self._folder / "summary.md").read_text("utf-8").strip():
            say(f"\n{summary}", sys.stdout)
