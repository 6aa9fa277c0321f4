"""A user's working folder with a tiny two-study config, and ways to run the workflow in it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import chdir, nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import yaml
from sklearn.datasets import load_iris, load_wine
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, DAGSettings, OutputSettings, ResourceSettings

from ensemble_lab.methods.training import span
from ensemble_lab.workflow.plans.comparison import ComparisonPlan
from ensemble_lab.workflow.plans.data import DataPlan
from ensemble_lab.workflow.plans.strength import StrengthPlan
from launch import Forked

ROOT = Path(__file__).parents[1]
TIMEOUT = 900
# Drawing takes most of a tiny run's time.
TABLES = ("--until", "aggregate_comparison", "aggregate_strength")

TINY = {
    "datasets": {"flowers": {"path": "flowers.csv", "label": "class"}},
    "comparison": {
        "datasets": ["flowers"],
        "repeats": 2,
        "forest": {"repeats": 3, "trees": [3, 6], "splits_per_job": 2},
        "ecoc": {"networks": 6, "hidden": [2], "epochs": [2, 8]},
    },
    "strength": {
        "datasets": ["flowers"],
        "trees": 20,
        "sizes": [5],
        "search": {"generations": 4, "population": 6},
        "fair": {"subforests": 20, "halvings": 1, "baseline": 5},
        "forests": {"repeats": 2, "trees": [3, 6]},
    },
}


def merged(base, changes):
    return base | {
        key: merged(base[key], value) if isinstance(base.get(key), dict) and value else value
        for key, value in changes.items()
    }


def planned(**config):
    """A run's plan without Snakemake. Its files have no keys."""

    def file(rule, **wildcards):
        return "/".join(["results", rule, *map(str, wildcards.values())])

    return DataPlan(ROOT, config, [], file, print)


def comparison_plan(**config):
    return ComparisonPlan(planned(**config), Path("results"))


def strength_plan(**config):
    return StrengthPlan(planned(**config), Path("results"))


def training_jobs(comparison):
    """The wildcards of each."""
    return [
        SimpleNamespace(dataset=dataset, method=method, repeats=span(batch))
        for dataset in comparison.sets
        for method in comparison.names
        for batch in comparison.batches(dataset, method)
    ]


def trained(jobs):
    """From a plan's jobs by rule: the params of ``train`` by file, whichever rule does the job."""
    found = {str(job.output[0]): dict(job.params.items()) for job in jobs.get("train", [])}
    for job in jobs.get("train_together", []):
        found |= job.params.other_jobs
    return found


def shipped_table(name):
    """A set that comes with scikit-learn, with its classes by name in a last column "class"."""
    bunch = {"iris": load_iris, "wine": load_wine}[name](as_frame=True)
    return bunch.data.assign(**{"class": bunch.target_names[bunch.target]})


class Project:
    def __init__(self, folder, root=ROOT):
        self.folder, self.root, self.environment = Path(folder), root, {}
        self.results, self.rendered = self.folder / "results/tiny", {}

    @classmethod
    def create(cls, folder, **changes):
        project = cls(folder)
        project.folder.mkdir(parents=True, exist_ok=True)
        shipped_table("iris").to_csv(project.folder / "flowers.csv", index=False)
        project.configure(**changes)
        return project

    def configure(self, **changes):
        (self.folder / "tiny.yaml").write_text(yaml.safe_dump(merged(TINY, changes)))

    def render_only(self, *stems):
        """From now on, other figures are built and laid out, but their files are placeholders."""
        self.rendered = {"RENDERED_FIGURES": " ".join(stems)}
        return self

    def variables(self):
        """The environment of a run."""
        path = os.pathsep.join(filter(None, [str(ROOT / "tests/startup"), os.getenv("PYTHONPATH")]))
        return os.environ | {"PYTHONPATH": path} | self.rendered | self.environment

    def start(self, *arguments, cores=2, configured=True, output=None, errors=None, before=()):
        """Start Snakemake as the leader of its own process group, with its output in a file.

        With another ``output``, or a command to go ``before`` it, it starts as from a shell.
        ``errors`` is a file for standard error, which otherwise joins the output.
        """
        options = [*arguments, "--cores", str(cores), "--snakefile", str(self.root / "Snakefile")]
        options += ["--configfile", "tiny.yaml"] if configured else []
        environment, file = self.variables(), self.folder / "terminal.txt"
        if not (output or before):
            return Forked(options, self.folder, environment, file, errors)
        with file.open("w") as terminal, errors.open("w") if errors else nullcontext() as apart:
            return subprocess.Popen(
                [*before, sys.executable, "-m", "snakemake", *options],
                cwd=self.folder,
                env=environment,
                stdout=output or terminal,
                stderr=apart or subprocess.STDOUT,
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

    def dry_run(self, *targets, settings=None, **dag_settings):
        """Snakemake's graph of jobs, through its Python API. ``settings`` replace tiny.yaml."""
        given = {"configfiles": [Path("tiny.yaml")]} if settings is None else {"config": settings}
        with (
            chdir(self.folder),
            mock.patch.dict(os.environ),
            mock.patch.object(sys, "path", sys.path.copy()),
            SnakemakeApi(OutputSettings(dryrun=True)) as api,
        ):
            workflow = api.workflow(
                ResourceSettings(cores=64),
                config_settings=ConfigSettings(**given),
                snakefile=self.root / "Snakefile",
            )
            workflow.dag(DAGSettings(set(targets), **dag_settings)).execute_workflow("dryrun")
            return workflow._workflow.dag

    def pending(self, *targets, **options):
        """The jobs that a run would start, counted by their output's folder, or else by rule.

        One that does other jobs counts as those whose files are missing.
        """
        found = Counter()
        for job in self.dry_run(*targets, **options).needrun_jobs(exclude_finished=False):
            others = job.params.get("other_jobs", [])
            files = [file for file in others if not (self.folder / file).exists()] or job.output
            if files and files[0].endswith(".npz"):
                found.update(str(Path(file).parent.relative_to("results/tiny")) for file in files)
            elif not job.is_norun:
                found[job.rule.name] += 1
        return found

    def listed(self, *arguments):
        """The jobs of each rule that ``--dry-run`` lists."""
        rows = re.findall(r"^(\w+) +(\d+)$", self.run(*arguments, "--dry-run"), re.MULTILINE)
        return {rule: int(count) for rule, count in rows if rule not in ("all", "total")}

    def copy_checkout(self, folder):
        """From now on, run a copy of the code, which a test may edit."""
        for part in ("src", "workflow", "profiles", "envs"):
            shutil.copytree(ROOT / part, folder / part, copy_function=shutil.copy)
        for file in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / file, folder)
        self.root = folder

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
        time.sleep(0.05)
    return True
