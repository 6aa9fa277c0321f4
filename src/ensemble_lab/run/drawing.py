"""The one way from tables to figures, for the rules, ``reanalyse`` and ``redraw`` alike."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ensemble_lab.base.files import write
from ensemble_lab.display.rendering import laid_out, rendered
from ensemble_lab.display.style import house_style
from ensemble_lab.display.table_files import read_frame
from ensemble_lab.run.tables import StoredTables
from ensemble_lab.run.verdict_figure import verdict_figures
from ensemble_lab.studies.study import Figure, Tables, studies
from ensemble_lab.studies.view import View


def draw_study(
    name: str, view: View, tables: StoredTables, into: Path, wanted: Callable[[str], bool] = bool
) -> None:
    """Draw the figures ``into`` a folder, and set the Markdown and LaTeX beside the tables."""
    study = studies()[name]
    for figure in study.figures(view):
        if wanted(figure.stem):
            # That results are missing is more than a footnote.
            caveat = view.caveat(remarked=figure.remarked) if view.style["notes"] else view.lack
            draw_figure(figure, tables, view.style, caveat, into)
    for text in study.texts(view):
        if wanted(text.file):
            write(tables.folder / text.file, text.write(tables))


def draw_verdicts(folder: Path, run: Mapping[str, Any], into: Path) -> None:
    for figure in verdict_figures(run):
        tables = {"claims": read_frame(folder / "tables/claims.csv")}
        draw_figure(figure, tables, run["settings"]["style"], "", into)


def draw_figure(
    figure: Figure, tables: Tables, style: Mapping[str, Any], caveat: str, into: Path
) -> None:
    with house_style(style["width"]):
        contents = rendered(laid_out(figure.draw(tables), caveat, notes=style["notes"]))
    for file, content in zip(figure.files, contents, strict=True):
        write(into / file, content)
