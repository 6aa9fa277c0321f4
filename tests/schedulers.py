"""Stand-ins for the commands of SLURM, PBS Pro, SGE and LSF, which give those schedulers' replies.

A job waits until the test runs or cancels it. This file is also the program behind each command.
"""

import fcntl
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

FIRST_JOB = 2848143
# What Snakemake's SLURM executor asks besides, and enough of an answer.
SLURM_FACTS = {"scontrol": "MinJobAge = 300 sec", "sinfo": "main*", "sacct": "", "sacctmgr": ""}

# The commands are those to submit, ask and cancel. A reply is an exit code and a text.
SCHEDULERS = {
    "slurm": {
        "commands": ("sbatch", "squeue", "scancel"),
        "id": "{}",
        "variable": "SLURM_JOB_ID",
        "submitted": (0, "{id}"),
        "refused": (1, "sbatch: error: Batch job submission failed: Invalid partition name"),
        "queued": (0, "PENDING"),
        "completed": (0, "COMPLETED"),
        "cancelled": (0, "CANCELLED"),
        "purged": (0, ""),
        "forgotten": (1, "slurm_load_jobs error: Invalid job id specified"),
        "down": (1, "slurm_load_jobs error: Unable to contact slurm controller (connect failure)"),
    },
    "pbs": {
        "commands": ("qsub", "qstat", "qdel"),
        "id": "{}.pbs01",
        "variable": "PBS_JOBID",
        "submitted": (0, "{id}"),
        "refused": (170, "qsub: Unknown queue"),
        "queued": (0, "Job id Name User Time Use S Queue\n{id} work ada 0 Q workq"),
        "archived": (
            35,
            "qstat: {id} Job has finished, use -x or -H to obtain historical job information",
        ),
        "forgotten": (153, "qstat: Unknown Job Id {id}"),
        "down": (255, "Connection refused\nqstat: cannot connect to server pbs01 (errno=111)"),
    },
    "sge": {
        "commands": ("qsub", "qstat", "qdel"),
        "id": "{}",
        "variable": "JOB_ID",
        "submitted": (0, "{id}"),
        "refused": (1, "Unable to run job: job rejected: the parallel environment does not exist."),
        "queued": (0, "job_number:                 {id}\nenv_list:  NOTE=no error reason here"),
        "stuck": (0, "job_number:                 {id}\nerror reason    1:          can't chdir"),
        "forgotten": (1, "Following jobs do not exist: \n{id}"),
        "down": (1, "error: commlib error: got select error (Connection refused)"),
    },
    "lsf": {
        "commands": ("bsub", "bjobs", "bkill"),
        "id": "{}",
        "variable": "LSB_JOBID",
        "submitted": (0, "Job <{id}> is submitted to default queue <research-rh74>."),
        "refused": (255, "short: No such queue. Job not submitted."),
        "queued": (0, "PEND"),
        "completed": (0, "DONE"),
        "cancelled": (0, "EXIT"),
        "forgotten": (255, "Job <{id}> is not found"),
        "down": (255, "LSF is down. Please wait ..."),
    },
}


def option(name, words):
    """The value of ``--name=value`` or ``--name value``, if it is there."""
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word == name:
            return following
        if word.startswith(f"{name}="):
            return word.partition("=")[2]
    return None


def on_cluster(number, cluster):
    return f"{number};{cluster}" if cluster else number


class Scheduler:
    """Keeps its commands, its jobs and a clock that stands still in ``folder``."""

    def __init__(self, name, folder):
        self.name, self.folder, self.manner = name, Path(folder), SCHEDULERS[name]
        self.environment = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    def install(self):
        self.folder.mkdir()
        for command in (*self.manner["commands"], "date"):
            words = [sys.executable, "-IS", __file__, self.name, str(self.folder), command]
            (self.folder / command).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
            (self.folder / command).chmod(0o755)
        for command, fact in SLURM_FACTS.items():
            (self.folder / command).write_text(f"#!/bin/sh\necho '{fact}'\n")
            (self.folder / command).chmod(0o755)
        return self

    def noted(self, kind):
        """What was "submitted", "asked", "cancelled" or "held", or the "seconds" that passed."""
        file = self.folder / f"{kind}.jsonl"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [json.loads(line) for line in lines]

    def note(self, kind, value):
        with (self.folder / f"{kind}.jsonl").open("a") as file:
            file.write(json.dumps(value) + "\n")

    def jobs(self):
        return [job["id"] for job in self.noted("submitted")]

    def set_state(self, state, *jobs):
        for job in jobs:
            self.note("states", [job, state])

    def refuse_jobs(self):
        self.note("refusing", True)

    def print_notices(self, before, after):
        """Surround the reply to each submission, as a site's wrapper does."""
        self.note("notices", [before, after])

    def hold(self, *steps):
        """Keep the commands that "submit", "ask" or "cancel" waiting, and let the others go."""
        self.note("holding", steps)

    def pass_seconds(self, seconds):
        self.note("seconds", seconds)

    def enqueue(self, script, folder, options=()):
        """The new job's id, which is "number;cluster" if SLURM's options name a cluster."""
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            job = self.manner["id"].format(FIRST_JOB + len(self.jobs()))
            job = on_cluster(job, option("--clusters", options) or os.getenv("SBATCH_CLUSTERS"))
            self.set_state("queued", job)
            facts = {"id": job, "script": script, "at": str(folder), "options": options}
            self.note("submitted", facts)
        return job

    def run(self, job):
        """Run the job's script as a node would, and give its exit code."""
        (submitted,) = (each for each in self.noted("submitted") if each["id"] == job)
        environment = os.environ | {self.manner["variable"]: job.partition(";")[0]}
        start = submitted["at"]
        if self.name == "pbs":
            # Its jobs start at home.
            environment["PBS_O_WORKDIR"], start = start, self.folder
        command = ["sh", "-c", submitted["script"]]
        return subprocess.run(command, cwd=start, env=environment, check=False).returncode

    def serve(self, command, *arguments):
        submit, ask, cancel = self.manner["commands"]
        if command == submit:
            self._submit(list(arguments))
        elif command == ask:
            self._wait_while_held("ask")
            self._answer(arguments)
        elif command == cancel:
            self._wait_while_held("cancel")
            self._cancel(arguments)
        else:
            print(1_800_000_000 + sum(self.noted("seconds")))

    def _wait_while_held(self, step):
        def held():
            return any(step in steps for steps in self.noted("holding")[-1:])

        if held():
            self.note("held", step)
        while held():
            time.sleep(0.02)

    def _submit(self, options):
        before, after = (self.noted("notices") or [("", "")])[-1]
        print(before, end="")
        if self.noted("refusing"):
            self._reply("refused", None)
        if not (script := option("--wrap", options)):
            on_input = not Path(options[-1]).is_file()
            script = sys.stdin.read() if on_input else Path(options.pop()).read_text()
        job = self.enqueue(script, Path.cwd(), options)
        # The job is in the queue before its id is told.
        self._wait_while_held("submit")
        print(self.manner["submitted"][1].format(id=job), after, sep="\n", end="")

    def _answer(self, arguments):
        if option("--name", arguments):
            for job in self._named(arguments):
                self.note("asked", job)
                print(f"{job.partition(';')[0]}|PENDING")
            return
        if cluster := option("--clusters", arguments):
            # Some versions of squeue print this in spite of --noheader.
            print(f"CLUSTER: {cluster}")
        job = on_cluster(arguments[-1].removeprefix("--jobs="), cluster)
        self.note("asked", job)
        self._reply(dict(self.noted("states")).get(job, "forgotten"), job)

    def _cancel(self, arguments):
        if self.noted("refusing"):
            self._reply("down", None)
        cluster = option("--clusters", arguments)
        ids = [word for word in arguments if not word.startswith("-")]
        if any(";" in job for job in ids):
            sys.exit("scancel: error: Invalid job id")
        for job in [on_cluster(job, cluster) for job in ids] or self._named(arguments):
            self.note("cancelled", job)

    def _named(self, arguments):
        name, cluster = option("--name", arguments), option("--clusters", arguments)
        return [
            job["id"]
            for job in self.noted("submitted")
            if option("--job-name", job["options"]) == name
            and job["id"].partition(";")[2] == (cluster or "")
        ]

    def _reply(self, kind, job):
        code, text = self.manner[kind]
        print(text.format(id=job), file=sys.stderr if code else sys.stdout)
        sys.exit(code)


if __name__ == "__main__":
    Scheduler(*sys.argv[1:3]).serve(*sys.argv[3:])
