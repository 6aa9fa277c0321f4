"""Everything that a run will do, worked out from its settings before any job starts."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ensemble_lab.data.catalogue import catalogue
from ensemble_lab.errors import InputError, did_you_mean
from ensemble_lab.plan import layout
from ensemble_lab.plan.comparison import plan_comparison
from ensemble_lab.plan.datasets import Dataset, catalogue_dataset, own_dataset
from ensemble_lab.plan.jobs import Jobs
from ensemble_lab.plan.protocol import describe_protocol, require_full_paper_preset
from ensemble_lab.plan.reporting import Stage, plan_figures, plan_summary, plan_tables
from ensemble_lab.plan.settings import Settings
from ensemble_lab.plan.strength import plan_strength
from ensemble_lab.plan.study import Study

# These read a finished run, so its data and its user's code need not be at hand.
_WITHOUT_JOBS = {"redraw", "reanalyse"}


class Plan:
    """``tables`` and ``figures`` hold the stages of each study that is turned on."""

    def __init__(
        self,
        settings: Settings,
        preset: Mapping[str, Any],
        *,
        targets: Collection[str] = (),
        code_folders: Sequence[Path] = (),
        version_of: Callable[[str], str],
    ) -> None:
        self.settings = settings
        self.folder = layout.RESULTS / settings["run"]
        self.jobs = Jobs(version_of)
        self.datasets: dict[str, Dataset] = {}
        self.tables: dict[str, Stage] = {}
        self.figures: dict[str, Stage] = {}
        self.summary: Stage | None = None
        self.reported: list[str] = []
        if "publish" in targets:
            require_full_paper_preset(settings)
        if "reanalyse" in targets:
            _require_finished_run(self.folder)
        if "redraw" in targets and not (layout.PUBLISHED / "run.json").is_file():
            raise InputError(
                f"There is nothing to redraw: {layout.PUBLISHED}/run.json is missing. `publish`"
                " writes it; for a run in results/, use `reanalyse`."
            )
        if targets and set(targets) <= _WITHOUT_JOBS:
            return

        studies = self._plan_studies(code_folders)
        protocol = describe_protocol(settings, preset)
        for name, study in studies.items():
            self.tables[name] = plan_tables(self.jobs, name, study)
            self.figures[name] = plan_figures(
                self.jobs, name, settings, protocol, self.tables[name]
            )
        self.reported = self._reported_studies(targets)
        reported = {name: studies[name] for name in self.reported}
        self.summary = plan_summary(
            self.jobs, settings, protocol, self.datasets, reported, self._study_stages()
        )

    def stages(self) -> list[Stage]:
        """The stages that the targets need, in order."""
        return [*self._study_stages(), self.summary] if self.summary else []

    def files(self) -> list[str]:
        return [file for stage in self.stages() for file in stage.files]

    def _study_stages(self) -> list[Stage]:
        return [stage[name] for name in self.reported for stage in (self.tables, self.figures)]

    def _plan_studies(self, code_folders: Sequence[Path]) -> dict[str, Study]:
        studies = {}
        if datasets := self._available("comparison"):
            studies["comparison"] = plan_comparison(
                self.jobs, self.settings, datasets, code_folders
            )
        if datasets := self._available("strength"):
            studies["strength"] = plan_strength(self.jobs, self.settings, datasets)
        if not studies:
            raise InputError(
                "There is nothing to run: comparison.datasets and strength.datasets are both"
                " empty, once `exclude` is taken out."
            )
        return studies

    def _available(self, study: str) -> list[Dataset]:
        own, names = self.settings["datasets"], self.settings[study]["datasets"]
        absent = [name for name in names if name not in own and not catalogue()[name].public]
        if absent and (study == "comparison" or absent == names):
            raise InputError(
                f'{study}.datasets: "{absent[0]}" is not public. Supply it as a table under'
                " `datasets:`, or leave it out."
            )
        for name in names:
            if name not in absent and name not in self.datasets:
                self.datasets[name] = (
                    own_dataset(name, own[name]) if name in own else catalogue_dataset(name)
                )
        return [self.datasets[name] for name in names if name not in absent]

    def _reported_studies(self, targets: Collection[str]) -> list[str]:
        """The studies asked for, and any other that is already trained with these settings."""
        asked = [study for study in layout.STUDIES if study in targets]
        for study in asked:
            if study not in self.figures:
                raise InputError(f"The {study} study is turned off: {study}.datasets is empty.")
        if not asked or not set(targets) <= {*layout.STUDIES, "data"}:
            return list(self.figures)
        return [
            study
            for study, tables in self.tables.items()
            if study in asked or all((self.folder / file).exists() for file in tables.job.needs)
        ]


def _require_finished_run(folder: Path) -> None:
    if not (folder / "run.json").is_file():
        finished = [path.parent.name for path in layout.RESULTS.glob("*/run.json")]
        raise InputError(
            f"{folder} holds no finished run.{did_you_mean(folder.name, finished)}"
            " Name one with --config run=NAME."
        )
