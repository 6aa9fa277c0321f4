"""A short view of Snakemake's log. The log's file keeps everything."""

import logging
import os
import re
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from snakemake_interface_logger_plugins.common import LogEvent

from ensemble_lab.base.errors import did_you_mean
from ensemble_lab.workflow.forecast import forecast
from ensemble_lab.workflow.progress import Progress

# The notes worth showing, by their first words.
_NOTES = ("Nothing to be done", "This was a dry-run", "Complete log", "Creating conda", "Trying to")
# Complaints that add nothing to a failed job's own cause.
_ECHOES = ("Cannot restore", "Restored previous", "Exiting because")
# What Snakemake says of every run, before it starts.
_PREAMBLE = re.compile(r"Config file .* is extended by|Assuming unrestricted shared")
_MOST_LOG_LINES = 15


def say(text: str, stream: TextIO) -> None:
    """Print. If the reader has gone, as after ``| head``, end the run as SIGTERM does."""
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        os.kill(os.getpid(), signal.SIGTERM)


class Terminal(logging.Handler):
    """Stands in for Snakemake's own stream handler, ``full``, unless a logger plugin does."""

    def __init__(self, workflow: Any, scripts: Path) -> None:
        super().__init__()
        self._workflow, self._scripts = workflow, scripts
        self._executing = self._listed = self._foretold = False
        self._progress: Progress | None = None
        self._failed: set[tuple[int, str]] = set()
        self.stopping = self.succeeded = False
        logger = workflow.logger_manager.logger
        # A workflow that imports this one keeps its own terminal.
        in_charge = workflow.is_main_process and workflow.modifier.is_main_snakefile()
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler" and in_charge:
                self._full = handler
                logger.removeHandler(handler)
                logger.addHandler(self)
                break

    def emit(self, record: logging.LogRecord) -> None:
        settings, event = self._workflow.output_settings, getattr(record, "event", None)
        self._executing |= event == LogEvent.WORKFLOW_STARTED
        whole = settings.verbose or settings.printshellcmds
        if not whole and _PREAMBLE.match(str(record.msg)):
            return
        brief = self._executing and not whole
        if event == LogEvent.RUN_INFO and not self._foretold:
            self._foretold = True
            self._say(forecast(self._workflow.dag.needrun_jobs()))
        if event == LogEvent.JOB_ERROR and (failure := self._failure(record)) is not None:
            self._say(failure)
            if brief:
                return
        if getattr(record, "exception", "") == "MissingRuleException":
            self._say(self._unknown_targets())
        elif brief and event == LogEvent.RUN_INFO and not settings.dryrun and not settings.quiet:
            self._start_progress()
        elif brief and event == LogEvent.JOB_FINISHED and self._progress:
            self._progress.finish(vars(record)["job_id"])
        elif (not brief or self._matters(record)) and self._full.filter(record):
            self._say(self._full.decorate(record, self._full.format(record)))

    def close(self) -> None:
        if self._progress:
            self._progress.close()
            self._progress = None
        super().close()

    def _say(self, text: str) -> None:
        if not text.strip():
            return
        if self._progress and self._progress.bars:
            from rich.text import Text

            self._progress.bars.console.print(Text.from_ansi(text), soft_wrap=True)
        else:
            say(text, self._full.stream)

    def _start_progress(self) -> None:
        workflow, dag = self._workflow, self._workflow.dag
        order = [job for level in dag.toposorted() for job in level if dag.needrun(job)]
        jobs = {dag.jobid(job): job for job in order if not job.is_norun}
        workers = workflow.cores if workflow.local_exec else min(workflow.nodes, len(order))
        self._progress = Progress(jobs, workers, self._full.stream, self._say)

    def _matters(self, record: logging.LogRecord) -> bool:
        message = str(record.msg)
        if getattr(record, "event", None) == LogEvent.RUN_INFO:
            # A dry run lists its jobs twice.
            first, self._listed = not self._listed, True
            return first
        if record.levelno < logging.WARNING:
            # Nothing follows the results.
            return message.startswith(_NOTES) and not self.succeeded
        of_our_script = "CalledProcessError" in message and self._ran_here(message)
        return not (self.stopping or of_our_script or message.startswith(_ECHOES))

    def _ran_here(self, message: str) -> bool:
        return any(f".{script.name}" in message for script in self._scripts.glob("*.py"))

    def _failure(self, record: Any) -> str | None:
        """What a job of ours says of its failure; None for a job of the user's."""
        rule = self._workflow.get_rule(record.rule_name)
        if not (rule.script and (self._scripts / Path(rule.script).name).is_file() and record.log):
            return None
        log, lines = record.log[0].rpartition(".log")[0] + ".log", [""]
        with suppress(OSError):
            lines += Path(log).read_text("utf-8", "replace").splitlines()
        causes = [index for index, line in enumerate(lines) if line.startswith("Error: ")]
        cause = "\n".join(lines[causes[-1] if causes else -_MOST_LOG_LINES :]).strip()
        if not causes:
            cause += f"\n{record.rule_msg or 'It gave no cause. Was it short of memory or disk?'}"
        # Snakemake lists the failed jobs again as it ends.
        if self.stopping or (record.jobid, cause) in self._failed:
            return ""
        self._failed.add((record.jobid, cause))
        return f"A job of {record.rule_name} failed. Its log is {log}\n{cause.strip()}"

    def _unknown_targets(self) -> str:
        rules = [rule.name for rule in self._workflow.rules]
        lines = []
        for target in sorted(self._workflow.dag.targetfiles):
            if not any(rule.is_producer(target) for rule in self._workflow.rules):
                hint = " To run on a table, use ensemble-lab --data." * Path(target).is_file()
                lines.append(
                    f'Error: There is no target "{target}".{hint or did_you_mean(target, rules)}'
                )
        return "\n".join(lines)
