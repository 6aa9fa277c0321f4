"""Draw a study's figures, and set Table 2, from its tables alone."""

from pathlib import Path
from typing import Any

from ensemble_lab.atomic import atomic_write, write_text
from ensemble_lab.report.figures import draw_figures
from ensemble_lab.report.table2 import table2_latex, table2_markdown
from ensemble_lab.steps.run_file import context_of
from ensemble_lab.steps.stamps import stamping
from ensemble_lab.steps.table_files import read_tables
from ensemble_lab.steps.task import Task


def run(task: Task, study: str, protocol: dict[str, Any]) -> None:
    with stamping(task.destination):
        draw(task.folder, task.folder / "figures", study, protocol)


def draw(folder: Path, figures: Path, study: str, protocol: dict[str, Any]) -> None:
    """``folder`` holds ``tables/``."""
    tables, context = read_tables(folder, study), context_of(protocol)
    for name, content in draw_figures(study, tables, context):
        with atomic_write(figures / name) as file:
            file.write(content)
    if study == "comparison":
        write_text(folder / "tables/table2.md", table2_markdown(tables, context))
        write_text(folder / "tables/table2.tex", table2_latex(tables, context))
