"""The package as users install it, in an empty folder. Installing needs a package index."""

import os
import re
import subprocess
import sys
import venv

import pandas as pd

from ensemble_lab import __version__
from project import ROOT, Project


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def install(package, tmp_path):
    """A shell in the empty folder ``tmp_path/empty``, whose Python has only ``package``."""
    home = tmp_path / "venv"
    venv.create(home, with_pip=True, symlinks=True)
    call(home / "bin/pip", "install", "--constraint", ROOT / "envs/requirements.txt", package)
    (tmp_path / "empty").mkdir()
    environment = os.environ | {"PATH": f"{home / 'bin'}:{os.defpath}", "PYTHONPATH": ""}
    return lambda line: call("bash", "-ec", line, cwd=tmp_path / "empty", env=environment)


def files(folder):
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in found if path.is_file()}


def test_the_worked_page_runs_from_a_wheel_that_it_leaves_untouched(tmp_path):
    call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    shell = install(next(tmp_path.glob("*.whl")), tmp_path)
    installed = files(tmp_path / "venv")

    page = (ROOT / "docs/your-data.md").read_text()
    printed = []
    for name, language, text in re.findall(r"(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "bash":
            printed.append(shell(text))
        else:
            (tmp_path / "empty" / name).write_text(text)

    _, first, second = printed
    assert "178 rows, 14 features, 3 classes" in first
    assert (first.count("rule train:"), second.count("rule train:")) == (30, 30)
    results = tmp_path / "empty/results/wines"
    table2 = pd.read_csv(results / "tables/table2.csv")
    own = ["Centroids", "ECOC-BW of trees", "SVM"]
    assert [*table2.method[:3], *sorted(table2.method[3:])] == ["forest", "ecoc", "ecoc-bw", *own]
    assert table2.error.between(0.001, 0.15).all()
    assert (results / "figures/fig2_errors.pdf").exists()
    assert (results / "figures/strength_200.png").exists()
    assert files(tmp_path / "venv") == installed


def test_an_install_from_git_has_the_command_and_the_profiles(tmp_path):
    shell = install(f"git+{ROOT.as_uri()}", tmp_path)
    assert shell("ensemble-lab --version") == f"ensemble-lab {__version__}\n"
    assert shell("ensemble-lab --help").startswith("usage: ensemble-lab")
    shell(f"pip install --constraint '{ROOT}/envs/requirements.txt' 'ensemble-lab[cluster]'")
    (status,) = tmp_path.glob("venv/lib/*/site-packages/ensemble_lab/pipeline/*/generic/status.sh")
    assert os.access(status, os.X_OK)
    Project.create(tmp_path / "empty")
    for profile in ("slurm", "generic"):
        assert "train" in shell(f"ensemble-lab --profile {profile} -n --configfile tiny.yaml")
    assert "results/tiny/figures" in shell("ensemble-lab --cores 2 --configfile tiny.yaml")
