"""The time left, on a clock that the tests set."""

import io
import re
from itertools import pairwise
from types import SimpleNamespace

import pytest

from snakemake_logger_plugin_ensemble_lab import progress
from snakemake_logger_plugin_ensemble_lab.estimate import Estimate


def job(seconds, stage=0, typical=True):
    return {"rule": "train", "seconds": seconds - 0.5, "stage": stage, "typical": typical}


def test_it_goes_down_while_a_job_runs_and_up_once_that_is_overdue():
    estimate = Estimate({1: job(100), 2: job(10, stage=1)}, workers=2)
    estimate.start(1, 0)
    assert [estimate.seconds_left(now) for now in (0, 30, 60)] == [110, 80, 50]
    assert all(a < b for a, b in pairwise(map(estimate.seconds_left, range(110, 500, 10))))


def test_only_the_jobs_of_one_stage_share_the_workers():
    jobs = {number: job(10) for number in range(4)} | {4: job(30, stage=1), 5: job(2, stage=1)}
    assert Estimate(jobs, workers=2).seconds_left(0) == 20 + 30


@pytest.mark.parametrize(("typical", "left"), [(True, 100 * 40 / 120), (False, 100)])
def test_a_typical_job_sets_the_pace_and_kernels_that_were_compiled_do_not(typical, left):
    estimate = Estimate({1: job(100, typical=typical), 2: job(100, stage=1)}, workers=1)
    estimate.start(1, 0)
    estimate.finish(1, 20)
    assert estimate.seconds_left(20) == pytest.approx(left)


def test_a_job_that_failed_is_not_overdue():
    estimate = Estimate({1: job(10)}, workers=1)
    estimate.start(1, 0)
    estimate.fail(1)
    assert estimate.seconds_left(1000) == 10


def test_a_pipe_gets_a_line_for_each_tenth_of_one_long_job(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(progress, "time", clock)
    now, lines = 0, []
    shown = progress.Progress({1: job(200)}, 1, io.StringIO())
    shown.start([1])
    while (now := now + 1) < 170:
        lines += filter(None, [shown.tick()])
    assert [re.findall(r"(\d)\d% done", line)[0] for line in lines] == list("12345678")
    assert lines[1].endswith("about 2 min 40 s left")
    assert shown.finish(1) == "train: 1 of 1; 100% done"
