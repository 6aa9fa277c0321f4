"""Snakemake's log: hearing each record as it is made, and printing in step with it."""

import logging
import re
import threading
from logging.handlers import QueueHandler
from queue import Queue
from typing import TextIO, cast

from snakemake.logging import logger

from snakemake_logger_plugin_ensemble_lab import write

# The notes worth showing, by their first words.
NOTES = ("Nothing to be done", "This was a dry-run", "Complete log", "Creating conda", "Trying to")
# Complaints that add nothing to a failed job's own cause.
ECHOES = ("Cannot restore", "Restored previous", "Exiting because")
# What Snakemake says of every run, before it starts.
PREAMBLE = re.compile(r"Config file .* is extended by|Assuming unrestricted shared")
# Another logger plugin may have crashed, and then its queue never empties.
_SECONDS_TO_CATCH_UP = 5


def watch(watcher: logging.Filter) -> None:
    """Show each record to ``watcher`` before any handler, in place of an earlier one of its kind.

    The logger outlives a run, but its handlers do not.
    """
    filters = logger.handlers[0].filters
    filters[:] = [watcher, *(each for each in filters if type(each) is not type(watcher))]


def catch_up() -> None:
    """Wait for the logger plugins, which get their records in another thread."""
    for handler in logger.handlers:
        if isinstance(handler, QueueHandler):
            waiting = threading.Thread(target=cast(Queue, handler.queue).join, daemon=True)
            waiting.start()
            waiting.join(_SECONDS_TO_CATCH_UP)


def say(text: str, stream: TextIO) -> None:
    """Print, after all that has been logged. Unlike a record, it shows under any logger."""
    catch_up()
    write(text, stream)


def end_progress() -> None:
    logger.info("", extra={"ends_progress": True})
    catch_up()
