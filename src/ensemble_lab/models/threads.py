"""Run calls of a kernel on threads, and stop them at Ctrl-C.

Ctrl-C inside ``ThreadPoolExecutor`` can leave one of its locks taken, and the program then hangs.
``SimpleQueue`` is safe to interrupt.
"""

from collections import deque
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def thread_count(n_jobs: int | None) -> int:
    """What scikit-learn's ``n_jobs`` stands for."""
    from joblib import effective_n_jobs, parallel_config

    # joblib would otherwise count processes, which a pool's worker may not start.
    with parallel_config(require="sharedmem"):
        return int(effective_n_jobs(n_jobs))


def in_threads(
    function: Callable[[Batch], Result],
    batches: Sequence[Batch],
    threads: int,
    *,
    done: Callable[[Batch], None] = lambda _: None,
    cancel: Callable[[], None] | None = None,
) -> list[Result]:
    """Each batch's result, in order.

    With ``cancel``, which cuts short the calls under way, even one thread is a worker. That
    leaves this one free to hear Ctrl-C.
    """
    results = {}
    if threads == 1 and not cancel:
        for number, batch in enumerate(batches):
            results[number] = function(batch)
            done(batch)
        return list(results.values())
    waiting = enumerate(batches)
    finished: SimpleQueue[tuple[int, Any] | BaseException] = SimpleQueue()

    def work() -> None:
        try:
            for number, batch in waiting:
                finished.put((number, function(batch)))
        except BaseException as error:
            finished.put(error)

    workers = [Thread(target=work, daemon=True) for _ in range(min(threads, len(batches)))]
    try:
        for worker in workers:
            worker.start()
        for _ in batches:
            if isinstance(outcome := finished.get(), BaseException):
                raise outcome
            number, result = outcome
            results[number] = result
            done(batches[number])
    finally:
        # Take what is left, so that no worker does.
        deque(waiting, maxlen=0)
        if cancel:
            cancel()
        for worker in filter(Thread.is_alive, workers):
            worker.join()
    return [results[number] for number in range(len(batches))]
