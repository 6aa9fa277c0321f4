"""The generic profile's own lines, and interrupted runs, on stand-ins for four schedulers."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import ExitStack

import pytest
import yaml

from project import ROOT, TIMEOUT, Project, kill, wait_until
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
HOOKS = """
from contextlib import ExitStack
from types import SimpleNamespace

from ensemble_lab.workflow.engine.workflow import Engine
from ensemble_lab.workflow.interrupts import ending_jobs_on_signals

held, terminal = ExitStack(), SimpleNamespace(stopping=False)

onstart:
    held.enter_context(ending_jobs_on_signals(Engine(workflow, rules), terminal))

onerror:
    held.close()
"""
LOCAL_RULE = """
rule doze:
    localrule: True
    shell: "touch asleep && sleep 60 && touch woken"
"""
EXECUTORS = {
    "generic": [f"--profile={GENERIC}", "--seconds-between-status-checks=1"],
    "slurm": [
        f"--profile={ROOT / 'profiles/slurm'}",
        "--slurm-status-command=squeue",
        "--slurm-init-seconds-before-status-checks=1",
    ],
}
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
on_slurm = pytest.mark.parametrize("name", ["slurm"])
both_executors = pytest.mark.parametrize("executor", EXECUTORS)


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
def start_with_hooks(project, scheduler, executor):
    """Start under either profile, with the pipeline's handling of signals."""
    (project.folder / "Snakefile").write_text(SNAKEFILE + HOOKS)

    def start(*options, **manner):
        process = project.start(*EXECUTORS[executor], *options, cores=4, configured=False, **manner)
        started.callback(kill, process)
        return process

    with ExitStack() as started:
        started.callback(scheduler.hold)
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

    def enqueue(command="true", options=()):
        body = f"cd / && {command} && exit 0 || exit 1"
        script = (profile / "job.sh").read_text().format(properties="{}", exec_job=body)
        return scheduler.enqueue(script, project.folder, options)

    return enqueue


@every_scheduler
def test_a_job_asks_for_its_resources_and_is_cancelled_by_its_id_among_notices(
    name, scheduler, start
):
    scheduler.print_notices("\nWelcome! Your quota in GB is\n500\n", "2 jobs are ahead of it.\n")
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
    scheduler.print_notices("Your allocation has run out.\n", "")
    terminal = project.finish(start("--retries=0"), succeeds=False)
    assert SCHEDULERS[name]["refused"][1] in terminal
    assert "Your allocation has run out." in terminal or name == "lsf"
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


@on_slurm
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


@on_slurm
@pytest.mark.parametrize(
    ("state", "outcome"),
    [
        ("queued", "running"),
        ("down", "running"),
        ("completed", "success"),
        ("cancelled", "failed"),
        ("purged", "failed"),
        ("forgotten", "failed"),
    ],
)
def test_a_jobs_own_cluster_is_asked_about_it(scheduler, enqueue, status, state, outcome):
    job = enqueue(options=["--clusters=north"])
    scheduler.set_state(state, job)
    status(job)
    scheduler.pass_seconds(LATENCY)
    assert status(job) == outcome
    assert scheduler.noted("asked") == [job, job]


@on_slurm
def test_a_job_that_another_cluster_forgot_has_its_own_outcome(scheduler, enqueue, status):
    job = enqueue(options=["--clusters=north"])
    scheduler.run(job)
    scheduler.set_state("purged", job)
    assert status(job) == "success"


@on_slurm
def test_each_job_is_cancelled_on_its_own_cluster(scheduler):
    jobs = ["7;north", "8", "7;north-2", "9;north"]
    subprocess.run([GENERIC / "cancel.sh", *jobs], env=scheduler.environment, check=True)
    assert sorted(scheduler.noted("cancelled")) == sorted(jobs)


def press_ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def terminate(process):
    os.kill(process.pid, signal.SIGTERM)


def held(scheduler, step):
    return lambda: step in scheduler.noted("held")


def assert_all_cancelled(scheduler, but=()):
    assert sorted(scheduler.noted("cancelled")) == sorted(set(scheduler.jobs()) - set(but))


@on_slurm
@both_executors
@pytest.mark.parametrize("interrupt", [press_ctrl_c, terminate])
def test_interrupts_in_a_status_check_and_in_cancelling_leave_only_others_jobs(
    scheduler, project, start_with_hooks, interrupt
):
    anothers = scheduler.enqueue("true", project.folder, ["--job-name=work"])
    scheduler.hold("ask", "cancel")
    process = start_with_hooks()
    assert wait_until(held(scheduler, "ask"), process), project.terminal()
    assert wait_until(lambda: len(scheduler.jobs()) == 4, process)
    interrupt(process)
    assert wait_until(held(scheduler, "cancel"), process), project.terminal()
    interrupt(process)
    scheduler.hold()
    terminal = project.finish(process, succeeds=False)
    assert_all_cancelled(scheduler, but=[anothers])
    assert len(scheduler.jobs()) == 4
    assert "Traceback" not in terminal
    assert "Trying to restart" not in terminal


@on_slurm
@both_executors
@pytest.mark.parametrize("interrupt", [press_ctrl_c, terminate])
def test_a_job_that_is_being_submitted_is_cancelled_on_its_cluster_and_no_more_follow(
    executor, scheduler, project, start_with_hooks, interrupt
):
    project.environment = project.environment | {"SBATCH_CLUSTERS": "north"}
    at_once = {"generic": 1, "slurm": 2}[executor]
    scheduler.hold("submit")
    process = start_with_hooks()
    assert wait_until(lambda: len(scheduler.noted("held")) == at_once, process), project.terminal()
    interrupt(process)
    if executor == "slurm":
        # Its threads would go on submitting until the signal has been heard.
        assert wait_until(lambda: "Cancelling" in project.terminal(), process)
    scheduler.hold()
    project.finish(process, succeeds=False)
    assert_all_cancelled(scheduler)
    # A thread whose sbatch Ctrl-C has killed may start the next before the signal is heard.
    assert len(scheduler.jobs()) == at_once or (executor, interrupt) == ("slurm", press_ctrl_c)


@on_slurm
@pytest.mark.parametrize("executor", ["generic"])
def test_a_job_on_the_submit_host_ends_too(scheduler, project, start_with_hooks):
    with (project.folder / "Snakefile").open("a") as file:
        file.write(LOCAL_RULE)
    process = start_with_hooks("--local-cores=2", "doze", "a.txt")
    assert wait_until((project.folder / "asleep").exists, process), project.terminal()
    assert wait_until(scheduler.jobs, process)
    terminate(process)
    project.finish(process, succeeds=False)
    assert not (project.folder / "woken").exists()
    assert_all_cancelled(scheduler)


@on_slurm
@pytest.mark.parametrize("executor", ["slurm"])
def test_jobs_are_cancelled_on_the_cluster_that_their_resources_name(
    scheduler, project, start_with_hooks
):
    process = start_with_hooks("--set-resources", "work:slurm_cluster=north")
    assert wait_until(lambda: len(scheduler.jobs()) == 3, process), project.terminal()
    terminate(process)
    project.finish(process, succeeds=False)
    assert all(job.endswith(";north") for job in scheduler.jobs())
    assert_all_cancelled(scheduler)


@on_slurm
@pytest.mark.parametrize("executor", ["generic"])
def test_a_run_that_a_broken_status_command_ends_cancels_its_jobs(
    scheduler, project, start_with_hooks
):
    project.finish(start_with_hooks("--cluster-generic-status-cmd=false"), succeeds=False)
    assert scheduler.jobs()
    assert_all_cancelled(scheduler)


@on_slurm
@both_executors
def test_jobs_that_cannot_be_cancelled_are_not_passed_over(scheduler, project, start_with_hooks):
    process = start_with_hooks()
    assert wait_until(lambda: len(scheduler.jobs()) == 3, process), project.terminal()
    scheduler.refuse_jobs()
    terminate(process)
    terminal = project.finish(process, succeeds=False)
    assert f"some jobs may be left: {SCHEDULERS['slurm']['down'][1]}" in terminal


@on_slurm
@pytest.mark.parametrize("executor", ["generic"])
def test_a_closed_pipe_cancels_the_pipelines_jobs(scheduler, project, start_with_hooks):
    Project.create(project.folder)
    project.root = ROOT
    scheduler.hold("submit")
    options = ("-p", "--until", "compile_kernels", "--configfile", "tiny.yaml")
    process = start_with_hooks(*options, output=subprocess.PIPE)
    assert wait_until(held(scheduler, "submit"), process)
    # The next thing that it prints is the job's id.
    process.stdout.close()
    scheduler.hold()
    assert process.wait(TIMEOUT) != 0
    assert len(scheduler.jobs()) == 1
    assert_all_cancelled(scheduler)
