"""What the plans of all studies share."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from ensemble_lab.base.costs import Cost
from ensemble_lab.base.store import leaves, relative
from ensemble_lab.studies.study import studies
from ensemble_lab.workflow.plans.data import DataPlan, Wildcards


class StudyPlan(ABC):
    """``folder`` is the run's."""

    name: str

    def __init__(self, data: DataPlan, folder: Path) -> None:
        self.data, self.folder, self.file = data, folder, data.file
        self.study, self.view = studies()[self.name], data.views[self.name]
        self.settings, self.sets = data.settings[self.name], data.datasets_of(self.name)

    @abstractmethod
    def files(self, dataset: str) -> dict[str, Any]:
        """The stored files of one set that the tables come from, by kind."""

    @abstractmethod
    def blocks(self, dataset: str) -> range:
        """Of the stored splits that the study uses."""

    @abstractmethod
    def record(self, w: Wildcards) -> dict[str, Any]:
        """The study's part of ``run.json``."""

    @abstractmethod
    def aggregating_cost(self, w: Wildcards) -> Cost: ...

    @abstractmethod
    def drawing_cost(self, w: Wildcards) -> Cost: ...

    def stored_files(self) -> dict[str, list[str]]:
        sets = [self.files(name) for name in self.sets]
        return {kind: leaves([each[kind] for each in sets]) for each in sets[:1] for kind in each}

    def awaited_files(self, w: Wildcards) -> dict[str, list[str]]:
        """The outputs of the jobs that make the stored files."""
        return self.stored_files()

    def prepared_files(self, w: Wildcards) -> list[str]:
        blocks = [(name, self.name, block) for name in self.sets for block in self.blocks(name)]
        return leaves([self.data.block_files(*each) for each in blocks])

    def _recorded_sets(self) -> list[dict[str, Any]]:
        # With the table even where none is made from it, for whoever fits a model again.
        return [
            {"name": self.data.names[name]}
            | relative({"table": self.file("fetch", dataset=name)} | self.files(name), self.folder)
            for name in self.sets
        ]
