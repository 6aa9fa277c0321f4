"""The package as users install it, in an empty folder. Installing needs a package index."""

import os
import re
import subprocess
import sys
import time
import venv
from collections import Counter

import pandas as pd
import pytest

from ensemble_lab import __version__
from project import ROOT, Project

INSTALL = "pip uninstall --yes ensemble-lab; pip install --no-compile"
# They share an environment, so they take turns.
pytestmark = pytest.mark.xdist_group("installed")


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def shell_in(folder, home):
    """A shell in a new, empty folder, whose Python is that of the environment ``home``."""
    folder.mkdir()
    environment = os.environ | {"PATH": f"{home / 'bin'}:{os.defpath}", "PYTHONPATH": ""}
    # Compiling only what is imported is quicker than having pip compile everything.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment |= {"PIP_CONSTRAINT": str(ROOT / "envs/requirements.txt")}
    return lambda line: call("bash", "-ec", line, cwd=folder, env=environment)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """An environment into which only the package is installed. Each test installs it anew."""
    home = tmp_path_factory.mktemp("venv")
    venv.create(home, with_pip=True, symlinks=True)
    return home


def files(folder):
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in found if path.is_file()}


def repeats_trained(folder, since):
    """By method, as the jobs' logs have it."""
    logs = [log for log in folder.glob("results/*/logs/train/*/*/*") if log.stat().st_mtime > since]
    return Counter(
        log.parent.name for log in logs for _ in range(log.read_text().count("Training"))
    )


def test_the_worked_page_runs_from_a_wheel_that_it_leaves_untouched(tmp_path, home):
    call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    shell = shell_in(tmp_path / "empty", home)
    shell(f"{INSTALL} '{next(tmp_path.glob('*.whl'))}'")
    installed = files(home)

    page = (ROOT / "docs/your-data.md").read_text()
    printed, trained = [], []
    for name, language, text in re.findall(r"(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "bash":
            started = time.time()
            printed.append(shell(text))
            trained.append(repeats_trained(tmp_path / "empty", since=started))
        else:
            (tmp_path / "empty" / name).write_text(text)

    assert "178 rows, 14 features, 3 classes" in printed[1]
    results = tmp_path / "empty/results/wines"
    assert trained[1] == {"forest": 100, "ecoc": 10, "ecoc-bw": 10}
    assert sorted(trained[2].values()) == [10, 10, 10]
    assert not trained[2].keys() & trained[1].keys()
    table2 = pd.read_csv(results / "tables/table2.csv")
    own = ["Centroids", "ECOC-BW of trees", "SVM"]
    assert [*table2.method[:3], *sorted(table2.method[3:])] == ["forest", "ecoc", "ecoc-bw", *own]
    assert table2.error.between(0.001, 0.15).all()
    assert (results / "figures/fig2_errors.pdf").exists()
    assert (results / "figures/strength_200.png").exists()
    assert files(home) == installed


def test_an_install_from_git_has_the_command_and_the_profiles(tmp_path, home):
    shell = shell_in(tmp_path / "empty", home)
    shell(f"{INSTALL} 'git+{ROOT.as_uri()}'")
    assert shell("ensemble-lab --version") == f"ensemble-lab {__version__}\n"
    assert shell("ensemble-lab --help").startswith("usage: ensemble-lab")
    shell("pip install --no-compile 'ensemble-lab[cluster]'")
    (status,) = home.glob("lib/*/site-packages/ensemble_lab/pipeline/*/generic/status.sh")
    assert os.access(status, os.X_OK)
    Project.create(tmp_path / "empty")
    for profile in ("slurm", "generic"):
        assert "train" in shell(f"ensemble-lab --profile {profile} -n --configfile tiny.yaml")
    assert "results/tiny/figures" in shell("ensemble-lab -c2 --configfile tiny.yaml -- strength")
