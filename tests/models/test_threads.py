import multiprocessing
import threading

import pytest
from joblib import cpu_count

from ensemble_lab.models.threads import in_threads, thread_count


def test_results_come_in_the_batches_order_when_the_first_ends_last():
    others_done, reported = threading.Event(), []

    def square(number):
        if number == 0:
            others_done.wait()
        return number**2

    def report(number):
        reported.append(number)
        if number == 3:
            others_done.set()

    assert in_threads(square, range(4), 2, done=report) == [0, 1, 4, 9]
    assert reported == [1, 2, 3, 0]


def test_a_failure_cancels_the_calls_under_way_and_starts_no_more():
    second_started, cancelled, ended = threading.Event(), threading.Event(), []

    def call(number):
        if number == 0:
            second_started.wait()
            raise MemoryError
        second_started.set()
        cancelled.wait()
        ended.append(number)

    with pytest.raises(MemoryError):
        in_threads(call, range(100), 2, cancel=cancelled.set)
    assert ended == [1]


def test_one_thread_with_nothing_to_cancel_is_the_callers_own():
    reported, caller = [], threading.get_ident()
    assert in_threads(lambda _: threading.get_ident(), "ab", 1, done=reported.append) == 2 * [
        caller
    ]
    assert reported == ["a", "b"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("in_a_pool", [False, True])
def test_n_jobs_counts_threads_in_any_process(monkeypatch, in_a_pool):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", in_a_pool)
    counts = [thread_count(n_jobs) for n_jobs in (None, 4, 2.0, -1)]
    assert counts == [1, 4, 2, cpu_count()]
    assert all(type(count) is int for count in counts)
