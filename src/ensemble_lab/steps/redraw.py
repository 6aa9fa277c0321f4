"""Draw the published figures again from the published tables."""

from ensemble_lab.plan.layout import PUBLISHED
from ensemble_lab.steps.draw import draw
from ensemble_lab.steps.run_file import read_run
from ensemble_lab.steps.task import Task


def run(task: Task) -> None:
    published = read_run(PUBLISHED)
    for study in published["studies"]:
        draw(PUBLISHED, PUBLISHED, study, published["protocol"])
    print(f"Redrew {PUBLISHED}")
