"""What ``publish`` keeps of a preset's run, and how ``redraw`` draws it again."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ensemble_lab.base.files import write
from ensemble_lab.run.context import Context
from ensemble_lab.run.older_formats import upgraded
from ensemble_lab.run.protocol import BRIEF_PRESETS
from ensemble_lab.run.run_file import read_run, write_run
from ensemble_lab.studies.study import studies

# The figures and tables that are kept of the brief presets.
_BRIEF = {
    *("differences", "critical_difference", "choice"),
    *("errors", "table2_fair", "left_out", "matched", "ranks", "rank_tests"),
}


def publish(folder: Path, files: Iterable[Path], destination: Path) -> None:
    """Copy the figures and tables among a run's ``files``, and its record."""
    run = read_run(folder)
    preset = run["settings"]["preset"]
    if brief := preset in BRIEF_PRESETS:
        destination /= preset
    for file in files:
        if file.parent != folder and (file.stem in _BRIEF or not brief):
            name = file.relative_to(folder).as_posix().removeprefix("figures/")
            write(destination / name, file.read_bytes())
    # A path on this machine, and nothing that a number depends on.
    run["settings"]["mirror"] = None
    write_run(destination, run)


def redraw(folder: Path, destination: Path, style: Mapping[str, Any]) -> None:
    """Draw published figures again, from the tables beside them."""
    from ensemble_lab.display.rendering import write_figures
    from ensemble_lab.run.verdict_figure import write_verdicts

    run = upgraded(read_run(folder))
    protocol = {**run["protocol"], **style}
    context = Context.of(protocol)
    for name, record in run["studies"].items():
        study = studies()[name]
        figures, texts = study.figures(record, context), study.texts(record)
        if context.preset in BRIEF_PRESETS:
            figures, texts = [each for each in figures if each.stem in _BRIEF], []
        if run["format"] < 4:
            figures = [each for each in figures if each.stem not in ("choice", "search_null")]
        if run["format"] == 1:
            # It has no intervals in its scores, and at first had no scores.
            texts = [each for each in texts if "scores" not in each.tables]
        if destination != folder:
            texts = []
        write_figures(folder, destination, name, figures, texts, protocol)
    if context.paper_protocol:
        write_verdicts(folder, destination, context)
