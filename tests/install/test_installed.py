"""The package as users install it, in an empty folder. Installing needs a package index."""

import os
import re
import shutil
import subprocess
import sys
import venv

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


def test_the_worked_page_runs_from_a_wheel_that_it_leaves_untouched(tmp_path, home):
    call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    shell = shell_in(tmp_path / "empty", home)
    shell(f"{INSTALL} '{next(tmp_path.glob('*.whl'))}'")
    installed = files(home)

    page = (ROOT / "docs/your-data.md").read_text()
    printed, has_latex = [], shutil.which("pdflatex", path=os.defpath)
    for name, language, text in re.findall(r"(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)```", page, re.DOTALL):
        if language != "bash":
            (tmp_path / "empty" / name).write_text(text)
        elif not text.startswith("pdflatex") or has_latex:
            printed.append(shell(text))

    assert "150 rows, 4 features, 3 classes" in printed[1]
    assert "100% done" in printed[1], "the wheel has the logger plugin"
    assert "beats always guessing the commonest class" in printed[1]
    one, many = (tmp_path / "empty/results" / run for run in ("iris", "tables"))
    errors = pd.read_csv(one / "tables/errors.csv").set_index("method").error
    assert errors.pop("majority") == pytest.approx(2 / 3)
    assert (len(errors), errors.between(0.01, 0.1).all()) == (8, True)
    assert pd.read_csv(one / "predicted/iris.csv").predicted.tolist() == [0, 0, 1, 1, 2]
    assert "Same labels: True\nSame probabilities: True" in printed[4]
    birds, labels = (
        pd.read_csv(tmp_path / f"empty/elsewhere/{n}.csv") for n in ("birds", "labels")
    )
    assert labels["Individual ID"].equals(birds["Individual ID"])
    assert (labels["predicted"] == birds["Species"]).mean() > 0.9
    assert birds["Sex"].isna().any(), "the new rows have gaps too"
    assert "too few sets" not in printed[5]
    tests = pd.read_csv(many / "tables/rank_tests.csv").query("test == 'wilcoxon'")
    assert (tests.baseline.tolist(), tests.p.notna().all()) == (["Centroids"] * 2, True)
    assert "Wins/ties/losses" in (many / "tables/scores.tex").read_text()
    assert files(home) == installed
    if not has_latex:
        pytest.skip("all but the last step passed, which needs pdflatex")
    assert "Output written on paper.pdf" in printed[6]
    assert "Overfull" not in printed[6]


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
    assert "100% done" in shell("ensemble-lab -c2 --configfile tiny.yaml -- data")
    made = {folder.name for folder in (tmp_path / "empty/results/tiny").iterdir()}
    assert made & {"scaling", "predictions"} == {"scaling"}
