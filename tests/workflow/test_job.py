"""The context that every script runs in."""

import subprocess
import sys

import pytest

from ensemble_lab.base.keys import job_key

SCRIPT = """
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import joblib

from ensemble_lab.workflow.job import do_each, running

snakemake = SimpleNamespace(
    rule="r", threads=1, input=[], output=["out"], log=["log"], params={},
    wildcards={"key": sys.argv[1]},
)
with running():
    print("chatter", os.environ["NUMBA_NUM_THREADS"], joblib.cpu_count(only_physical_cores=True))
    Path("out").touch()
    if sys.argv[2] == "edit":
        Path(__file__).write_text("VALUE = 2")
    do_each(dict.fromkeys(sys.argv[3:]), lambda path, _: path.touch())
"""


@pytest.mark.parametrize("fault", ["none", "edit", "stale key"])
def test_an_output_stands_only_under_its_true_key(tmp_path, fault):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    key = "0" * 12 if fault == "stale key" else job_key(script, [], {})
    done = subprocess.run([sys.executable, script, key, fault], cwd=tmp_path, capture_output=True)
    log = (tmp_path / "log").read_text()
    assert (done.stdout, done.stderr) == (b"", b"")
    assert (tmp_path / "out").exists() == (done.returncode == 0) == (fault == "none")
    assert ("chatter" in log) == (fault != "stale key")
    assert ("changed while this run was under way" in log) == (fault != "none")


@pytest.mark.parametrize("fault", ["none", "edit"])
def test_so_does_the_file_of_another_job_that_it_does(tmp_path, fault):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    subprocess.run([sys.executable, script, job_key(script, [], {}), fault, "other"], cwd=tmp_path)
    assert (tmp_path / "other").exists() == (fault == "none")


def test_a_library_that_counts_the_cores_finds_the_jobs_threads(tmp_path):
    """LightGBM asks joblib in this way, whatever OMP_NUM_THREADS says."""
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    key = job_key(script, [], {})
    subprocess.run([sys.executable, script, key, "none"], cwd=tmp_path, check=True)
    assert "chatter 1 1\n" in (tmp_path / "log").read_text()
