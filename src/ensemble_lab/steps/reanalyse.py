"""Rebuild a finished run's tables and figures from its ``run.json`` and its stored files."""

from ensemble_lab.steps import aggregate_comparison, aggregate_strength
from ensemble_lab.steps.draw import draw
from ensemble_lab.steps.run_file import read_run
from ensemble_lab.steps.summarise import summarise
from ensemble_lab.steps.task import Task

_AGGREGATE = {
    "comparison": aggregate_comparison.aggregate,
    "strength": aggregate_strength.aggregate,
}


def run(task: Task) -> None:
    folder = task.folder
    finished = read_run(folder)
    # The stamps may stand for other settings than those in run.json.
    for stage in ("*-tables", "*-figures", "summary"):
        for stamp in folder.glob(f"stamps/{stage}-*"):
            stamp.unlink()
    for study, record in finished["studies"].items():
        _AGGREGATE[study](folder, record)
        draw(folder, folder / "figures", study, finished["protocol"])
    summarise(folder, finished)
    print(f"Rebuilt the tables, the figures and the report in {folder}")
