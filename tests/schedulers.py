"""Stand-ins for the commands of SLURM, PBS Pro, SGE and LSF, which give those schedulers' replies.

A job waits until the test runs or cancels it. This file is also the program behind each command.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

FIRST_JOB = 2848143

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
        return self

    def noted(self, kind):
        """What was "submitted", "asked" or "cancelled", or the "seconds" that passed, in order."""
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

    def pass_seconds(self, seconds):
        self.note("seconds", seconds)

    def enqueue(self, script, folder, options=()):
        job = self.manner["id"].format(FIRST_JOB + len(self.jobs()))
        self.set_state("queued", job)
        self.note("submitted", {"id": job, "script": script, "at": str(folder), "options": options})
        return job

    def run(self, job):
        """Run the job's script as a node would, and give its exit code."""
        (submitted,) = (each for each in self.noted("submitted") if each["id"] == job)
        environment, start = os.environ | {self.manner["variable"]: job}, submitted["at"]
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
            job = arguments[-1].removeprefix("--jobs=")
            state = dict(self.noted("states")).get(job, "forgotten")
            self.note("asked", job)
            self._reply(state, job)
        elif command == cancel:
            for job in arguments:
                self.note("cancelled", job)
        else:
            print(1_800_000_000 + sum(self.noted("seconds")))

    def _submit(self, options):
        if self.noted("refusing"):
            self._reply("refused", None)
        on_input = not Path(options[-1]).is_file()
        script = sys.stdin.read() if on_input else Path(options.pop()).read_text()
        self._reply("submitted", self.enqueue(script, Path.cwd(), options))

    def _reply(self, kind, job):
        code, text = self.manner[kind]
        print(text.format(id=job), file=sys.stderr if code else sys.stdout)
        sys.exit(code)


if __name__ == "__main__":
    Scheduler(*sys.argv[1:3]).serve(*sys.argv[3:])
