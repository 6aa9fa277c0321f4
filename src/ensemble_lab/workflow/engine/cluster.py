"""Cancelling a run's jobs on a cluster."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ensemble_lab.workflow.engine.log import catch_up, say

_SECONDS_TO_CANCEL = 60
# The resources with which the SLURM executor sends a job to another cluster.
_CLUSTER_RESOURCES = ("cluster", "clusters", "slurm_cluster")


class Cluster:
    """Takes over cancelling from a remote executor.

    The executor cancels only the jobs in a list that is empty during each status check, and that
    lacks the jobs which are being submitted.
    """

    @classmethod
    def of(cls, scheduler: Any, end_local_jobs: Callable[[], None]) -> "Cluster | None":
        remote = hasattr(scheduler._executor, "cancel_jobs")
        return cls(scheduler, end_local_jobs) if remote else None

    def __init__(self, scheduler: Any, end_local_jobs: Callable[[], None]) -> None:
        self._scheduler, self._end_local_jobs = scheduler, end_local_jobs
        self._executor = executor = scheduler._executor
        self._kind = scheduler.workflow.executor_plugin.name
        self._submitted: dict[Any, Any] = {}
        self._interrupted = self._submitting = self.cancelling = False
        executor.run_jobs = partial(self._submit_all, executor.run_jobs)
        executor.run_job = partial(self._submit, executor.run_job)
        executor.report_job_submission = partial(self._note, executor.report_job_submission)
        executor.cancel = self.cancel
        if self._kind == "cluster-generic":
            # A terminal signals these too, and a killed submit command never tells its job's id.
            for name in ("submit_cmd", "status_cmd"):
                if command := getattr(executor.executor_settings, name):
                    setattr(executor.executor_settings, name, f"trap '' INT TERM; {command}")

    def interrupt(self) -> None:
        """Have Snakemake call ``cancel``, but never cut a submission or the cancelling short."""
        self._interrupted = True
        about_to_cancel = isinstance(sys.exception(), KeyboardInterrupt)
        if not (self._submitting or about_to_cancel or self.cancelling):
            raise KeyboardInterrupt

    def cancel(self) -> None:
        if self.cancelling:
            return
        self.cancelling = True
        say("Cancelling the jobs on the cluster.", sys.stderr)
        # Shutting down waits for submissions, but need not wait minutes for the next status check.
        checker = self._executor.wait_thread
        checker.join = partial(checker.join, timeout=1)
        try:
            self._executor.shutdown()
        finally:
            self._cancel_submitted()
            self._end_local_jobs()

    def cancel_if_abandoned(self) -> None:
        """When a status command fails, Snakemake gives up without cancelling."""
        meant_to_stay = self._scheduler.workflow.remote_execution_settings.immediate_submit
        if self._scheduler.running and not meant_to_stay:
            self.cancel()

    def _submit_all(self, run_jobs: Callable[[Any], None], jobs: Any) -> None:
        self._submitting = True
        try:
            run_jobs(jobs)
        finally:
            self._submitting = False
        if self._interrupted:
            raise KeyboardInterrupt

    def _submit(self, run_job: Callable[[Any], None], job: Any) -> None:
        # Showing the last job's id may have found the terminal's pipe closed.
        catch_up()
        if not (self._interrupted or self.cancelling):
            run_job(job)

    def _note(self, report: Callable[..., None], submission: Any, **options: Any) -> None:
        self._submitted[submission.job] = submission
        report(submission, **options)

    def _cancel_submitted(self) -> None:
        jobs = [job for job in self._scheduler.running if not job.is_local]
        submissions = [each for job, each in self._submitted.copy().items() if job in jobs]
        settings = self._executor.executor_settings
        if self._kind == "slurm":
            # By name, since a killed sbatch tells no id, and ids repeat from cluster to cluster.
            for cluster in {_cluster_of(job) for job in jobs}:
                where = [f"--clusters={cluster}"] if cluster else []
                _run_to_its_end(["scancel", *where, f"--name={self._executor.run_uuid}"])
        elif self._kind == "cluster-generic" and settings.cancel_cmd:
            # The executor would give the command two seconds.
            ids = [each.external_jobid for each in submissions if each.external_jobid]
            most = settings.cancel_nargs or sys.maxsize
            for first in range(0, len(ids), most):
                _run_to_its_end([settings.cancel_cmd, *ids[first : first + most]])
        else:
            self._executor.cancel_jobs(submissions)


def _cluster_of(job: Any) -> str | None:
    named = filter(None, map(job.resources.get, _CLUSTER_RESOURCES))
    return next(named, os.getenv("SBATCH_CLUSTERS"))


def _run_to_its_end(command: list[str]) -> None:
    """Run a cancelling command out of the reach of a second Ctrl-C, and of a closed pipe."""
    try:
        subprocess.run(
            command,
            check=True,
            capture_output=True,
            start_new_session=True,
            timeout=_SECONDS_TO_CANCEL,
        )
    except (OSError, subprocess.SubprocessError) as error:
        reply = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()
        say(f"Look at the queue, as some jobs may be left: {reply or error}", sys.stderr)
