"""What happens as a run starts and ends."""

import fcntl
import os
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from ensemble_lab.atomic import PARTIAL_SUFFIX
from ensemble_lab.errors import InputError, did_you_mean
from ensemble_lab.plan.layout import RESULTS, STUDIES
from ensemble_lab.plan.run import Plan


def check_targets(targets: Collection[str], rules: Collection[str]) -> None:
    """A target is a rule, or a path under ``results/``."""
    for target in targets:
        if target not in rules and RESULTS.name not in Path(target).parts:
            hint = " To run on a table, use ensemble-lab --data." if Path(target).is_file() else ""
            raise InputError(f'There is no target "{target}".{hint or did_you_mean(target, rules)}')


def describe_own_data(plan: Plan) -> None:
    for dataset in plan.datasets.values():
        if dataset.description:
            print(f"{dataset.description}\n", file=sys.stderr)
    settings = plan.settings
    listed = [name for study in STUDIES for name in settings[study]["datasets"]]
    for section, used, lists in (
        ("datasets", listed + settings["exclude"], "comparison.datasets or strength.datasets"),
        ("methods", settings["comparison"]["methods"], "comparison.methods"),
    ):
        for name in settings[section]:
            if name not in used:
                print(f'Warning: "{name}" is not in {lists}, so it is not run.', file=sys.stderr)


def claim_folder(plan: Plan) -> None:
    """Keep a second run out of the folder, and sweep up after one that was killed.

    Snakemake's own lock outlives a killed run and covers all runs; this one does neither.
    """
    if not (plan.summary or plan.folder.is_dir()):
        return
    plan.folder.mkdir(parents=True, exist_ok=True)
    # Never closed: the lock lasts as long as the process.
    lock = os.open(plan.folder / ".lock", os.O_WRONLY | os.O_CREAT, 0o666)
    # Some cluster file systems have no locks. Atomic writes keep the files whole there too.
    with suppress(OSError):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(
                f"Error: another run is writing to {plan.folder}. Wait for it, or give this one"
                " another name with --config run=NAME."
            )
        for leftover in plan.folder.rglob(f".*{PARTIAL_SUFFIX}"):
            leftover.unlink(missing_ok=True)


def drop_default_rate_limit(scheduler: Any) -> None:
    """Snakemake 9.27's limiter starts an endless timer for every job that ends.

    After a few hundred jobs they keep a whole core busy. No option turns the limiter off, and a
    limit that the user chose stays.
    """
    limiter = getattr(scheduler, "job_rate_limiter", None)
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        scheduler.job_rate_limiter = None


def show_results(plan: Plan) -> None:
    """Print Table 2 and where the figures are, if the folder holds this plan's results."""
    if not (plan.summary and (plan.folder / plan.summary.job.output).exists()):
        return
    if "comparison" in plan.reported:
        print("\n" + (plan.folder / "tables/table2.md").read_text("utf-8"))
    print(f"Figures: {plan.folder / 'figures'}")
    print(f"Tables:  {plan.folder / 'tables'}")
    print(f"Report:  {plan.folder / 'report.html'}")
