"""What a study hands on to the stages that read its stored files."""

from dataclasses import dataclass
from typing import Any

from ensemble_lab.plan.costs import Cost
from ensemble_lab.plan.jobs import Job


@dataclass(frozen=True)
class Study:
    """``record`` lists the stored files, and goes into ``run.json``; ``stored`` makes them."""

    record: dict[str, Any]
    stored: list[Job]
    aggregate_cost: Cost
