"""One failure does not cost the rest, and a run that is told to end does."""

import fcntl
import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest

from ensemble_lab.base.files import write
from project import TIMEOUT, Project, kill, wait_until

METHODS = """
import multiprocessing, os, pathlib, sys, time

class Quitter:
    def fit(self, X, y):
        sys.exit(0)
    def predict(self, X):
        pass

class Roamer:
    def fit(self, X, y):
        sys.path.insert(0, "lib")
        import roamer_helper
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            self.answer = pool.apply(int, [pathlib.Path("answer").read_text()])
        os.chdir("/")
    def predict(self, X):
        return [self.answer] * len(X)

class Sleeper(Quitter):
    def fit(self, X, y):
        pathlib.Path("asleep").write_text(str(os.getpid()))
        time.sleep(600)
"""


def add_method(project, name, **changes):
    (project.folder / "odd.py").write_text(METHODS)
    project.configure(methods={name: {"estimator": f"odd.{name}"}}, **changes)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_keep_going_reports_all_but_the_method_and_the_set_that_fail(finished, undisturbed):
    # With no mirror, no source has this set.
    sets = {"comparison": {"datasets": ["iris", "flowers"]}, "sources": ["mirror"]}
    add_method(finished, "Quitter", **sets)
    finished.environment = {"ENSEMBLE_LAB_MIRROR": ""}
    (finished.results / "figures/fig2_errors.png").unlink()
    terminal = finished.run("--keep-going", succeeds=False)

    assert "called sys.exit(0)" in terminal
    assert 'No source has the data set "iris"' in terminal
    assert "Traceback" not in terminal
    # The method that failed might have won, so there is no model.
    numbers = undisturbed.numbers()
    of_model = (
        f"{name}.csv" for name in ("models", "importance", "stand_ins", "calibration", "roc")
    )
    headers = {name: numbers[name].splitlines(keepends=True)[0] for name in of_model}
    assert finished.numbers() == numbers | headers
    assert "No model was saved for flowers, since a job failed" in terminal
    assert [file.parts[-4] for file in finished.results.rglob("*.joblib")] == ["earlier"]
    assert (finished.results / "figures/fig2_errors.png").exists()
    files = ("report.html", "tables/table2.md", "tables/claims.md", "run.json")
    for text in (terminal, *((finished.results / file).read_text() for file in files)):
        assert "the method Quitter, the data set iris" in text
    assert "aggregate_comparison" in finished.pending(), "they are not taken for whole results"


def test_keep_going_names_a_study_that_fails_whole_and_leaves_its_tables(finished):
    add_method(finished, "Quitter", comparison={"methods": ["Quitter"]})
    finished.run("--keep-going", succeeds=False)
    assert list(json.loads((finished.results / "run.json").read_text())["studies"]) == ["strength"]
    assert "the whole comparison study" in (finished.results / "report.html").read_text()
    assert len(pd.read_csv(finished.results / "tables/errors.csv")) == 3


def test_a_failed_run_does_not_leave_earlier_labels_to_pass_for_its_own(finished):
    write(finished.results / "predicted/flowers.csv", "earlier labels")
    predicting = {"flowers": {"predict": "flowers.csv"}}
    add_method(finished, "Quitter", comparison={"methods": ["Quitter"]}, datasets=predicting)
    assert "The earlier labels are in results/tiny/earlier/" in finished.run(succeeds=False)
    assert [file.parts[-4] for file in finished.results.rglob("flowers.csv")] == ["earlier"]


def test_a_roaming_method_trains_and_once_forced_copies_nothing(finished):
    (finished.folder / "lib").mkdir()
    (finished.folder / "lib/roamer_helper.py").touch()
    for repeats, forced in ((1, []), (2, ["-R", "train"])):
        (finished.folder / "answer").write_text(str(repeats))
        add_method(finished, "Roamer", comparison={"methods": ["Roamer"], "repeats": repeats})
        finished.run("--until", "train", *forced)
    (batch,) = finished.results.glob("predictions/flowers/roamer*/*")
    assert np.load(batch)["predictions"].max(axis=2).tolist() == [[2], [2]]


def test_the_cause_is_shown_whatever_the_run_is_called(finished):
    finished.results.rename(finished.results.with_name("tiny (1)"))
    add_method(finished, "Quitter", run="tiny (1)")
    assert "called sys.exit(0)" in finished.run(succeeds=False)


def test_sigterm_ends_the_jobs_too(finished):
    add_method(finished, "Sleeper")
    process, asleep = finished.start("--keep-going"), finished.folder / "asleep"
    assert wait_until(lambda: asleep.exists() and asleep.read_text(), process)
    os.kill(process.pid, signal.SIGTERM)
    assert "The same command resumes" in finished.finish(process, succeeds=False)
    assert has_ended(int(asleep.read_text()))


@pytest.mark.parametrize("options", [[], ["-p"]])
def test_a_closed_pipe_ends_the_run_and_frees_the_folder(finished, options):
    add_method(finished, "Sleeper", strength={"fair": {"subforests": 21}})
    process, asleep = finished.start(*options, output=subprocess.PIPE), finished.folder / "asleep"
    try:
        assert wait_until(lambda: asleep.exists() and asleep.read_text(), process)
        process.stdout.close()
        assert process.wait(TIMEOUT) != 0
    finally:
        kill(process)
    assert has_ended(int(asleep.read_text()))
    with (finished.results / ".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


@pytest.mark.parametrize("folder", [".", "results/tiny"])
def test_a_read_only_folder_gets_a_plain_message(finished, folder):
    finished.configure(seed=1)
    (finished.folder / folder).chmod(0o555)
    # Root may write anywhere, unless it gives that right up.
    before = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    terminal = finished.finish(finished.start(before=before), succeeds=False)
    assert f"{finished.folder / folder} is read-only" in terminal
    assert "Traceback" not in terminal


@pytest.mark.skipif(sys.platform != "linux", reason="reads a closed terminal as Linux does")
def test_a_terminal_gets_a_bar_for_each_rule(tmp_path):
    project = Project.create(tmp_path)
    project.environment = {"TERM": "xterm", "COLUMNS": "100"}
    ours, theirs = pty.openpty()
    process, screen = project.start("data", output=theirs), b""
    os.close(theirs)
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
    project.finish(process)
    text = re.sub(r"\x1b\[[\d;?]*\w", "", screen.decode())
    assert re.search(r"normalize +━+ 2 of 2", text)
    assert re.search(r"whole run .* about \d+ s left", text)
