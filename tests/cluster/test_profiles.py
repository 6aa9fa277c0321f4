"""Both profiles on a real SLURM. slurm.sh starts one and runs these."""

import os
import signal
import subprocess

import pytest

from loopback import Server, write_catalogue
from project import ROOT, TABLES, Project, wait_until

OPTIONS = {
    # This SLURM has no accounting daemon, and no other users to spare its controller for.
    "slurm": [
        "--slurm-status-command=squeue",
        "--slurm-init-seconds-before-status-checks=2",
        *("--default-resources", "slurm_partition=short", "slurm_account=lab"),
    ],
    "generic": [],
}
SETTINGS = {
    "sources": ["upstream"],
    "methods": {"it's mine": {"estimator": "mine.Classifier", "grid": {"max_depth": [1, 3]}}},
    "datasets": {"flowers": {"predict": "flowers.csv"}},
    "comparison": {"methods": ["forest", "it's mine"], "tuning": "inner", "forest": {"repeats": 2}},
    "strength": {"datasets": ["tiny"], "forests": {"repeats": 0}},
}
MINE = "from sklearn.tree import DecisionTreeClassifier as Classifier"


def prepared_project(folder):
    """A project after `snakemake data`, whose publisher has since gone offline."""
    project = Project.create(folder, **SETTINGS).render_only()
    (folder / "mine.py").write_text(MINE)
    with Server() as server:
        project.environment = write_catalogue(folder, server)
        project.run("data")
    return project


def submit(project, profile, *more):
    options = [*OPTIONS[profile], *more, "--seconds-between-status-checks=1"]
    return project.start("--profile", str(ROOT / "profiles" / profile), *options, cores=4)


def queue(project, states):
    """The project's jobs, as id, megabytes and partition."""
    command = ["squeue", "--noheader", f"--states={states}", "--format=%i %m %P %Z", "--noconvert"]
    rows = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    return [(i, int(mb.rstrip("M")), part) for i, mb, part, at in rows if at == str(project.folder)]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    project = prepared_project(tmp_path_factory.mktemp("local"))
    project.run(*TABLES)
    return project


@pytest.mark.parametrize("profile", OPTIONS)
def test_a_cluster_run_with_a_cancelled_job_gives_the_local_numbers(profile, local, tmp_path):
    project = prepared_project(tmp_path)
    process = submit(project, profile)
    assert wait_until(lambda: queue(project, "RUNNING"), process), project.terminal()
    subprocess.run(["scancel", queue(project, "RUNNING")[0][0]], check=True)
    project.finish(process)

    assert project.numbers() == local.numbers()
    ((_, first_try, _),) = queue(project, "CANCELLED")
    completed = queue(project, "COMPLETED")
    # 3 kernels, 2 trainings, a forest, a search, 2 checks, a model, 2 aggregations and the labels.
    assert len(completed) == 13
    assert len((project.results / "predicted/flowers.csv").read_text().splitlines()) == 151
    assert 2 * first_try in [megabytes for _, megabytes, _ in completed]
    assert {partition for *_, partition in completed} == {"short" if OPTIONS[profile] else "main"}


@pytest.mark.parametrize("profile", OPTIONS)
def test_ctrl_c_cancels_the_runs_jobs_and_no_other(profile, tmp_path):
    project = Project.create(tmp_path)
    sbatch = ["sbatch", "--parsable", "--hold", "--mem=1", "--wrap=true"]
    anothers = subprocess.check_output(sbatch, cwd=tmp_path, text=True).strip()
    process = submit(project, profile)
    assert wait_until(lambda: len(queue(project, "all")) > 1, process), project.terminal()
    os.killpg(process.pid, signal.SIGINT)
    terminal = project.finish(process, succeeds=False)
    left = [job for job, *_ in queue(project, "PENDING,RUNNING")]
    subprocess.run(["scancel", anothers], check=True)
    assert left == [anothers]
    assert "The same command resumes the run." in terminal
    assert "may be left" not in terminal


@pytest.mark.parametrize(("command", "outcome"), [("true", "success"), ("false", "failed")])
def test_a_job_that_slurm_does_not_know_has_the_outcome_of_its_mark(command, outcome, tmp_path):
    generic, options = ROOT / "profiles/generic", {"cwd": tmp_path, "text": True}
    script = (generic / "job.sh").read_text().format(properties="{}", exec_job=command)
    sbatch = ["sbatch", "--parsable", "--wait"]
    job = subprocess.run(sbatch, input=script, stdout=subprocess.PIPE, **options).stdout.strip()
    # This SLURM remembers for an hour, so the mark moves to a number that it never gave out.
    status, marks = [generic / "status.sh", "999999"], tmp_path / ".snakemake/cluster"
    assert subprocess.check_output(status, **options) == "running\n"
    (marks / f"{job}.{outcome}").rename(marks / f"999999.{outcome}")
    assert subprocess.check_output(status, **options) == f"{outcome}\n"


@pytest.mark.parametrize("profile", OPTIONS)
def test_the_terminal_shows_why_a_cluster_job_failed(profile, local):
    spoilt = next(local.results.glob("subforests/*/*"))
    spoilt.write_bytes(b"")
    (local.results / "tables/regressions.csv").unlink(missing_ok=True)
    terminal = local.finish(submit(local, profile, *TABLES, "--retries=0"), succeeds=False)
    assert f"{spoilt.name} is cut short" in terminal
    assert (local.results / "tables/bound.csv").exists(), "the earlier tables stay"
