"""``--logger ensemble-lab``: a short view of Snakemake's log. The log's file keeps everything.

Snakemake imports this at every start, before the Snakefile has chosen which copy of
``ensemble_lab`` runs. So it imports none, and learns all from three attributes of the records:

- ``minor``: the short view leaves the record out.
- ``plan``: the arguments of a ``Progress``, on the record that counts the jobs.
- ``ends_progress``: no more jobs will finish.
"""

import logging
import os
import signal
import sys
import threading
import time
from typing import TextIO

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_ensemble_lab.progress import Progress

# Snakemake's own.
_COLOURS = {"DEBUG": 34, "INFO": 32, "WARNING": 33, "ERROR": 31, "CRITICAL": 35}
_LIKE_WARNINGS = (None, LogEvent.RUN_INFO, LogEvent.SHELLCMD, LogEvent.JOB_STARTED)
# Records and ticks come in different threads.
_SHOWING = threading.Lock()


def write(text: str, stream: TextIO) -> None:
    """Print. If the reader has gone, as after ``| head``, end the run as SIGTERM does."""
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        os.kill(os.getpid(), signal.SIGTERM)


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False
    _progress: Progress | None = None

    def emit(self, record: logging.LogRecord) -> None:
        try:
            with _SHOWING:
                self._show(record)
        except Exception:
            # It would end the thread that shows the log.
            self.handleError(record)

    def close(self) -> None:
        with _SHOWING:
            self._end_progress()
        super().close()

    @property
    def _stream(self) -> TextIO:
        # Looked up each time: while there are bars, these stand-ins print above them.
        return sys.stdout if self.common_settings.stdout else sys.stderr

    def _show(self, record: logging.LogRecord) -> None:
        settings, facts = self.common_settings, vars(record)
        brief = not (settings.verbose or settings.printshellcmds)
        event = facts.get("event")
        if self._progress and event == LogEvent.JOB_STARTED:
            self._progress.start(facts["jobs"])
        elif self._progress and event == LogEvent.JOB_ERROR:
            self._progress.fail(facts["jobid"])
        if brief and "plan" in facts and not (settings.dryrun or settings.quiet):
            self._progress = Progress(**facts["plan"], stream=self._stream)
            threading.Thread(target=self._keep_ticking, args=[self._progress], daemon=True).start()
        elif self._progress and event == LogEvent.JOB_FINISHED:
            self._write(self._progress.finish(facts["job_id"]))
        elif "ends_progress" in facts:
            self._end_progress()
        elif not (brief and facts.get("minor")):
            self._write(self.format(record), _colour(record))

    def _keep_ticking(self, progress: Progress) -> None:
        """No record comes while a long job runs."""
        while self._progress is progress:
            time.sleep(1)
            with _SHOWING:
                if self._progress is progress:
                    self._write(progress.tick())

    def _write(self, text: str, colour: int | None = None) -> None:
        # The queue turns a record's missing message into "None".
        if text.strip() in ("", "None"):
            return
        plain = self.common_settings.nocolor or os.getenv("TERM") == "dumb"
        if colour and self._stream.isatty() and not plain:
            text = f"\033[{colour}m{text}\033[0m"
        write(text, self._stream)

    def _end_progress(self) -> None:
        if self._progress:
            self._progress.close()
            self._progress = None


def _colour(record: logging.LogRecord) -> int | None:
    if record.levelno == logging.INFO and getattr(record, "event", None) in _LIKE_WARNINGS:
        return _COLOURS["WARNING"]
    return _COLOURS.get(record.levelname)
