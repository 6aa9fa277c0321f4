"""Close a run: its claims, its report page and ``run.json``."""

import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import llvmlite.binding

from ensemble_lab import __version__
from ensemble_lab.files import remove, write
from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.metrics import METRICS
from ensemble_lab.report.claims import claims_markdown, claims_table
from ensemble_lab.report.page import report_page
from ensemble_lab.report.run_file import Context, write_run
from ensemble_lab.report.table_files import read_tables, to_csv
from ensemble_lab.studies.study import studies

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "matplotlib")


def close_run(folder: Path, run: dict[str, Any]) -> None:
    versions = {"ensemble-lab": __version__, "python": platform.python_version()}
    versions |= {library: version(library) for library in _LIBRARIES}
    processor = f"{platform.machine()} {llvmlite.binding.get_host_cpu_name()}"
    run = {"versions": versions, "processor": processor, **run}
    write_summary(folder, run)
    write_run(folder, run)
    _remove_outdated(folder, run)


def write_summary(folder: Path, run: dict[str, Any]) -> None:
    context = Context.of(run["protocol"])
    figures = {name: studies()[name].figures(record) for name, record in run["studies"].items()}
    tables = read_tables(folder, (t.name for name in figures for t in studies()[name].tables))
    tables["claims"] = claims_table(tables, context)
    images = {
        name: [(each, (folder / f"figures/{each.stem}.png").read_bytes()) for each in shown]
        for name, shown in figures.items()
    }
    page = report_page(tables, images, context, run)
    write(folder / "tables/claims.csv", to_csv(tables["claims"]))
    write(folder / "tables/claims.md", claims_markdown(tables["claims"], context))
    write(folder / "report.html", page)


def _remove_outdated(folder: Path, run: dict[str, Any]) -> None:
    """Tables and figures that earlier settings made and these do not. Users' own files stay."""
    anything = {"methods": list(built_in_methods()), "metrics": list(METRICS), "sizes": [0]}
    for name, study in studies().items():
        record = run["studies"].get(name)
        if record is None and name in run["protocol"].get("missing", {}):
            # It failed, and keeps what it had.
            continue
        if record is None:
            remove(folder.glob(f"stamps/{name}-*"))
            files = [table.file for table in study.tables] + [text.file for text in study.texts]
            remove(folder / "tables" / file for file in files)
        current = {figure.stem for figure in study.figures(record)} if record else set()
        ours = {figure.stem for figure in study.figures(anything)}
        remove(
            path
            for kind in ("pdf", "png")
            for path in folder.glob(f"figures/*.{kind}")
            if path.stem not in current and re.sub(r"_\d+$", "_0", path.stem) in ours
        )
