"""Ctrl-C and SIGTERM end a run's jobs, on this host and on a cluster."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil

from ensemble_lab.workflow.engine.workflow import Engine
from ensemble_lab.workflow.terminal import Terminal


@contextmanager
def ending_jobs_on_signals(engine: Engine, terminal: Terminal) -> Iterator[None]:
    """On SIGTERM, Snakemake would wait for its jobs, and on Ctrl-C it misses some on a cluster."""
    others, over = set(psutil.Process().children(recursive=True)), threading.Event()

    def end_children() -> None:
        for child in set(psutil.Process().children(recursive=True)) - others:
            with suppress(psutil.Error):
                child.terminate()

    def end_late_children() -> None:
        while not over.wait(0.2):
            end_children()

    def end_local_jobs() -> None:
        end_children()
        # One may be about to start.
        threading.Thread(target=end_late_children, daemon=True).start()

    def interrupt(number: int, _: object) -> None:
        terminal.stopping = True
        if not cluster:
            end_local_jobs()
            raise KeyboardInterrupt
        if number == signal.SIGINT and not cluster.cancelling:
            # The terminal has signalled them already, and they would print tracebacks.
            end_children()
        cluster.interrupt()

    cluster = engine.take_over_cancelling(end_local_jobs)
    with ExitStack() as held:
        held.callback(over.set)
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGINT):
                held.callback(signal.signal, number, signal.signal(number, interrupt))
        if cluster:
            held.callback(cluster.cancel_if_abandoned)
        yield
