"""A user's working folder with a tiny two-study config, and ways to run the workflow in it."""

import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import yaml
from sklearn.datasets import load_iris, load_wine

ROOT = Path(__file__).parents[1]
TIMEOUT = 900

TINY = {
    "datasets": {"flowers": {"path": "flowers.csv", "label": "class"}},
    "comparison": {
        "datasets": ["flowers"],
        "repeats": 2,
        "forest": {"repeats": 3, "trees": [3, 6], "splits_per_job": 2},
        "ecoc": {"networks": 6, "hidden": [2], "epochs": [2, 8]},
        "fair": {"resamples": 40},
    },
    "strength": {
        "datasets": ["flowers"],
        "trees": 20,
        "sizes": [5],
        "search": {"generations": 4, "population": 6},
        "fair": {"subforests": 20, "halvings": 1, "baseline": 5},
    },
}


def merged(base, changes):
    return base | {
        key: merged(base[key], value) if isinstance(base.get(key), dict) and value else value
        for key, value in changes.items()
    }


def shipped_table(name):
    """A set that comes with scikit-learn, with its classes by name in a last column "class"."""
    bunch = {"iris": load_iris, "wine": load_wine}[name](as_frame=True)
    return bunch.data.assign(**{"class": bunch.target_names[bunch.target]})


class Project:
    def __init__(self, folder, root=ROOT):
        self.folder, self.root, self.environment = Path(folder), root, {}
        self.results = self.folder / "results/tiny"

    @classmethod
    def create(cls, folder, **changes):
        project = cls(folder)
        project.folder.mkdir(parents=True, exist_ok=True)
        shipped_table("iris").to_csv(project.folder / "flowers.csv", index=False)
        project.configure(**changes)
        return project

    def configure(self, **changes):
        (self.folder / "tiny.yaml").write_text(yaml.safe_dump(merged(TINY, changes)))

    def start(self, *arguments, cores=2, configured=True):
        """Start Snakemake as the leader of its own process group, with its output in a file."""
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores)]
        command += ["--snakefile", str(self.root / "Snakefile")]
        command += ["--configfile", "tiny.yaml"] if configured else []
        with (self.folder / "terminal.txt").open("w") as terminal:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                env=os.environ | self.environment,
                stdout=terminal,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def terminal(self):
        return (self.folder / "terminal.txt").read_text()

    def finish(self, process, succeeds=True):
        try:
            code = process.wait(TIMEOUT)
        finally:
            kill(process)
        assert (code == 0) == succeeds, self.terminal()
        return self.terminal()

    def run(self, *arguments, succeeds=True, **options):
        return self.finish(self.start(*arguments, **options), succeeds)

    def pending(self, *arguments):
        """The outputs that a run would make, counted by the folder that they would be in."""
        lines = re.findall(r"^ +output: (.*)", self.run(*arguments, "--dry-run"), re.MULTILINE)
        last = [Path(line.split(", ")[-1]).relative_to("results/tiny") for line in lines]
        return Counter(
            path.name.rpartition("-")[0] if path.parent.name == "stamps" else str(path.parent)
            for path in last
        )

    def numbers(self):
        """Every table but those that hold timings."""
        tables = sorted((self.results / "tables").glob("*.csv"))
        assert len(tables) > 10
        return {t.name: t.read_text() for t in tables if t.stem not in ("timings", "claims")}

    def stored(self):
        """Each stored file's inode, which changes if the file is made again."""
        return {path: path.stat().st_ino for path in self.results.rglob("*.npz")}


def kill(process):
    """SIGKILL a started run and its jobs."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until(condition, process):
    """Whether ``condition`` came true while the process ran."""
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if process.poll() is not None or time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
