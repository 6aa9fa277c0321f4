"""Close a run: its claims, its report page and ``run.json``."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import llvmlite.binding

from ensemble_lab import __version__
from ensemble_lab.atomic import write_text
from ensemble_lab.plan.layout import FORMATTED_TABLES, STUDIES, STUDY_TABLES
from ensemble_lab.report.claims import claims_markdown, claims_table
from ensemble_lab.report.contents import figure_captions
from ensemble_lab.report.csv_text import to_csv
from ensemble_lab.report.page import report_page
from ensemble_lab.report.wording import METHOD_NAMES
from ensemble_lab.steps.run_file import context_of, write_run
from ensemble_lab.steps.stamps import stamping
from ensemble_lab.steps.table_files import read_tables
from ensemble_lab.steps.task import Task

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "matplotlib")


def run(task: Task, run: dict[str, Any]) -> None:
    versions = {"ensemble-lab": __version__, "python": platform.python_version()}
    versions |= {library: version(library) for library in _LIBRARIES}
    processor = f"{platform.machine()} {llvmlite.binding.get_host_cpu_name()}"
    run = {"versions": versions, "processor": processor, **run}
    with stamping(task.destination):
        _remove_outdated(task.folder, run)
        summarise(task.folder, run)
        write_run(task.folder, run)


def summarise(folder: Path, run: dict[str, Any]) -> None:
    context = context_of(run["protocol"])
    tables: dict[str, Any] = {}
    for study in run["studies"]:
        tables |= read_tables(folder, study)
    tables["claims"] = claims_table(tables, context)
    figures = {stem: (folder / f"figures/{stem}.png").read_bytes() for stem in figure_stems(run)}
    provenance = {key: run[key] for key in ("settings", "versions", "processor", "datasets")}
    write_text(folder / "tables/claims.csv", to_csv(tables["claims"]))
    write_text(folder / "tables/claims.md", claims_markdown(tables["claims"], context))
    write_text(folder / "report.html", report_page(tables, figures, context, provenance))


def figure_stems(run: dict[str, Any]) -> list[str]:
    methods, sizes = run["settings"]["comparison"]["methods"], run["settings"]["strength"]["sizes"]
    return [stem for study in run["studies"] for stem in figure_captions(study, methods, sizes)]


def _remove_outdated(folder: Path, run: dict[str, Any]) -> None:
    """Tables and figures that earlier settings made and these do not. Users' own files stay."""
    outdated: list[Path] = []
    for study in set(STUDIES) - set(run["studies"]):
        outdated += folder.glob(f"stamps/{study}-*")
        outdated += [folder / "tables" / f for f in STUDY_TABLES[study] + FORMATTED_TABLES[study]]
    current = figure_stems(run)
    for path in folder.glob("figures/*"):
        size = path.stem.rpartition("_")[2]
        sizes = [int(size)] if size.isdecimal() else [1]
        ours = any(
            path.stem in figure_captions(study, list(METHOD_NAMES), sizes) for study in STUDIES
        )
        if ours and path.stem not in current and path.suffix in (".pdf", ".png"):
            outdated.append(path)
    for path in outdated:
        path.unlink(missing_ok=True)
