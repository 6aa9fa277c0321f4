"""The generic profile's own lines, on stand-ins for its four schedulers."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import ExitStack

import pytest
import yaml

from project import ROOT, Project, kill, wait_until
from schedulers import SCHEDULERS, Scheduler

GENERIC = ROOT / "profiles/generic"
LATENCY = yaml.safe_load((GENERIC / "config.yaml").read_text())["latency-wait"]
SNAKEFILE = """
import signal

# A suite that runs in the background starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

rule all:
    input: "a.txt", "b.txt", "c.txt"

rule work:
    output: "{name}.txt"
    threads: 3
    resources: mem_mb=800, runtime=90
    shell: "touch {output}"
"""
REQUESTS = {
    "slurm": "--parsable --job-name=work --output=.snakemake/cluster/%j.log"
    " --cpus-per-task=3 --mem=800 --time=90",
    "pbs": "-V -N work -j oe -o .snakemake/cluster/ -l select=1:ncpus=3:mem=800mb -l walltime=5400",
    "sge": "-terse -V -cwd -S /bin/sh -N work -j y -o .snakemake/cluster/"
    " -pe smp 3 -l mem_free=267M -l h_rt=5400",
    "lsf": "-J work -o .snakemake/cluster/%J.log -n 3 -W 90 -M 800MB"
    " -R 'span[hosts=1] rusage[mem=800MB]'",
}
every_scheduler = pytest.mark.parametrize("name", SCHEDULERS)


def profile_for(name, folder):
    """The profile as it ships, or a copy that is changed as its first lines say."""
    if name == "slurm":
        return GENERIC
    shutil.copytree(GENERIC, folder)
    config, status = folder / "config.yaml", folder / "status.sh"
    (block,) = re.findall(rf"^# {name}\b.*\n((?:#.*\n)+)", config.read_text(), re.M | re.I)
    swapped = yaml.safe_load(config.read_text()) | yaml.safe_load(re.sub("(?m)^# ", "", block))
    config.write_text(yaml.safe_dump(swapped))
    status.write_text(status.read_text().replace("scheduler=slurm", f"scheduler={name}"))
    return folder


@pytest.fixture
def scheduler(name, tmp_path):
    return Scheduler(name, tmp_path / "scheduler").install()


@pytest.fixture
def profile(name, tmp_path):
    return profile_for(name, tmp_path / "profile")


@pytest.fixture
def project(tmp_path, scheduler):
    """A workflow of three quick jobs."""
    project = Project(tmp_path / "my work", root=tmp_path / "my work")
    project.folder.mkdir()
    (project.folder / "Snakefile").write_text(SNAKEFILE)
    project.environment = scheduler.environment
    return project


@pytest.fixture
def start(project, profile):
    def start(*options, pause=1):
        options += (f"--profile={profile}", f"--seconds-between-status-checks={pause}")
        process = project.start(*options, cores=4, configured=False)
        started.callback(kill, process)
        return process

    with ExitStack() as started:
        yield start


@pytest.fixture
def status(project, scheduler, profile):
    def status(job):
        command, environment = [profile / "status.sh", job], os.environ | scheduler.environment
        reply = subprocess.check_output(command, cwd=project.folder, env=environment, text=True)
        return reply.removesuffix("\n")

    return status


@pytest.fixture
def enqueue(project, scheduler, profile):
    """Queue a job that runs a shell command in place of Snakemake."""

    def enqueue(command="true"):
        body = f"cd / && {command} && exit 0 || exit 1"
        script = (profile / "job.sh").read_text().format(properties="{}", exec_job=body)
        return scheduler.enqueue(script, project.folder)

    return enqueue


@every_scheduler
def test_a_job_asks_for_its_resources_and_ctrl_c_cancels_it(name, scheduler, start):
    process = start(pause=600)
    assert wait_until(lambda: len(scheduler.jobs()) == 3, process)
    assert scheduler.noted("submitted")[0]["options"] == shlex.split(REQUESTS[name])
    os.kill(process.pid, signal.SIGINT)
    # The third may not have reached Snakemake yet.
    assert wait_until(lambda: len(scheduler.noted("cancelled")) >= 2, process)
    assert scheduler.noted("cancelled")[:2] == scheduler.jobs()[:2]


@every_scheduler
def test_a_refused_job_fails_the_run_with_the_schedulers_reason(name, scheduler, project, start):
    scheduler.refuse_jobs()
    terminal = project.finish(start("--retries=0"), succeeds=False)
    assert SCHEDULERS[name]["refused"][1] in terminal
    assert "Error submitting jobscript" in terminal
    assert scheduler.noted("asked") == []


@every_scheduler
def test_of_forgotten_jobs_the_cancelled_are_retried_after_one_wait(scheduler, project, start):
    process = start()
    assert wait_until(lambda: len(scheduler.jobs()) == 3, process)
    finished, *cancelled = scheduler.jobs()
    assert scheduler.run(finished) == 0
    scheduler.set_state("forgotten", finished, *cancelled)
    # By the second round from now, each has been missed.
    before = len(scheduler.noted("asked"))

    def missed():
        return all(scheduler.noted("asked")[before:].count(job) > 1 for job in cancelled)

    assert wait_until(lambda: missed() or "Waiting at most" in project.terminal(), process)
    assert "Waiting at most" not in project.terminal()
    assert len(scheduler.jobs()) == 3

    scheduler.pass_seconds(LATENCY)
    assert wait_until(lambda: len(scheduler.jobs()) == 5, process)
    assert project.terminal().count("Finished jobid") == 1
    assert project.terminal().count("Trying to restart") == 2
    assert "Waiting at most" not in project.terminal()


@pytest.mark.parametrize("name", ["slurm"])
def test_a_killed_run_submits_its_forgotten_jobs_again_at_once(scheduler, project, start):
    Project.create(project.folder)
    project.root = ROOT
    options = ("--until", "compile_kernels", "--configfile", "tiny.yaml")
    process = start(*options)
    assert wait_until(lambda: len(set(scheduler.noted("asked"))) == 3, process), project.terminal()
    kill(process)
    old, before = scheduler.jobs(), len(scheduler.noted("asked"))
    scheduler.set_state("forgotten", *old)

    process = start(*options)
    assert wait_until(lambda: len(set(scheduler.noted("asked")[before:])) == 3, process)
    assert set(scheduler.noted("asked")[before:]) == set(scheduler.jobs()) - set(old)
    assert all("--attempt 1 " in job["script"] for job in scheduler.noted("submitted"))


@pytest.mark.parametrize(
    ("name", "state"),
    [*((name, "forgotten") for name in SCHEDULERS), ("slurm", "purged"), ("pbs", "archived")],
)
@pytest.mark.parametrize(
    ("command", "code", "outcome"), [("true", 0, "success"), ("false", 1, "failed")]
)
def test_a_forgotten_job_has_its_own_outcome_even_if_its_files_show_late(
    scheduler, project, enqueue, status, state, command, code, outcome
):
    job = enqueue(command)
    scheduler.set_state(state, job)
    assert status(job) == "running"
    scheduler.pass_seconds(LATENCY - 1)
    assert status(job) == "running"
    assert scheduler.run(job) == code
    assert status(job) == outcome
    assert not list((project.folder / ".snakemake/cluster").iterdir())


@every_scheduler
def test_a_job_that_is_killed_is_no_success(scheduler, enqueue, status):
    job = enqueue("kill $$")
    assert scheduler.run(job) == -signal.SIGTERM
    scheduler.set_state("forgotten", job)
    status(job)
    scheduler.pass_seconds(LATENCY)
    assert status(job) == "failed"


@every_scheduler
@pytest.mark.parametrize("state", ["queued", "down"])
def test_a_job_runs_on_while_it_is_listed_or_the_scheduler_is_down(
    scheduler, enqueue, status, state
):
    job = enqueue()
    # A scheduler that is starting up may deny a job for a moment.
    for each in ("forgotten", state, state, "forgotten"):
        scheduler.set_state(each, job)
        assert status(job) == "running"
        scheduler.pass_seconds(LATENCY)


@pytest.mark.parametrize("name", ["slurm", "lsf"])
@pytest.mark.parametrize(("state", "outcome"), [("completed", "success"), ("cancelled", "failed")])
def test_a_scheduler_that_remembers_is_believed_at_once(scheduler, enqueue, status, state, outcome):
    job = enqueue()
    scheduler.set_state(state, job)
    assert status(job) == outcome


@pytest.mark.parametrize("name", ["sge"])
def test_a_job_that_sge_holds_in_error_is_deleted_and_fails(scheduler, enqueue, status):
    job = enqueue()
    scheduler.set_state("stuck", job)
    assert (status(job), scheduler.noted("cancelled")) == ("failed", [job])


@every_scheduler
def test_the_status_of_a_scheduler_that_is_not_there_is_an_error(profile, tmp_path):
    environment = {"PATH": str(tmp_path)}
    result = subprocess.run([profile / "status.sh", "1"], env=environment, capture_output=True)
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"scheduler=" in result.stderr
