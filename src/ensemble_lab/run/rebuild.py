"""Make tables, figures and the report outside their rules, from a run's record."""

import logging
from pathlib import Path
from typing import Any

from ensemble_lab.base.files import remove
from ensemble_lab.run.drawing import draw_study
from ensemble_lab.run.kind import view_of
from ensemble_lab.run.run_file import read_run
from ensemble_lab.run.summary import close_run, write_summary
from ensemble_lab.run.tables import StoredTables, write_tables
from ensemble_lab.studies.study import studies

log = logging.getLogger(__name__)


def reanalyse(folder: Path, style: dict[str, Any]) -> None:
    """Rebuild a finished run from its ``run.json`` and its stored files, with ``style`` on top."""
    run = read_run(folder)
    run["settings"]["style"] |= style
    for name in run["studies"]:
        _rebuild(folder, name, run)
    write_summary(folder, run)


def report_what_finished(
    folder: Path, run: dict[str, Any], unfinished: list[str]
) -> dict[str, str]:
    """Close a run in which jobs of the ``unfinished`` studies failed. Returns what each lacks."""
    records, missing = dict(run["studies"]), dict[str, str]()
    run = run | {"protocol": run["protocol"] | {"missing": missing}}
    for name in unfinished:
        finished_part = studies()[name].finished_part
        part, left_out = finished_part(records.pop(name), lambda file: (folder / file).exists())
        missing[name] = ", ".join(left_out)
        try:
            if part["datasets"] and left_out:
                _rebuild(folder, name, run | {"studies": {name: part}})
                records[name] = part
        # Such as a damaged file, which the job that would have read it will name.
        except (ValueError, OSError) as error:
            log.warning("No tables for the %s study: %s", name, error)
        if name not in records:
            missing[name] = f"the whole {name} study"
    if records:
        ordered = {name: records[name] for name in run["studies"] if name in records}
        remove(folder.glob("stamps/summary-*"))
        close_run(folder, run | {"studies": ordered})
    return missing if records else {}


def _rebuild(folder: Path, name: str, run: dict[str, Any]) -> None:
    results = studies()[name].read(folder, run["studies"][name])
    # The stamps vouch for other settings than these.
    remove([*folder.glob(f"stamps/{name}-*"), *folder.glob("stamps/summary-*")])
    write_tables(folder, studies()[name], results)
    draw_study(name, view_of(run, name), StoredTables(folder), folder / "figures")
