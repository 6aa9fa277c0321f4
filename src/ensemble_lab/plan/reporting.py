"""The jobs whose outputs have fixed names: tables, figures and the summary.

Each also writes a stamp named by its key, which targets ask for and which replaces older stamps.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ensemble_lab.digests import PACKAGE, digest
from ensemble_lab.plan import costs, layout
from ensemble_lab.plan.datasets import Dataset
from ensemble_lab.plan.jobs import Job, Jobs
from ensemble_lab.plan.settings import Settings
from ensemble_lab.plan.study import Study
from ensemble_lab.report.contents import figure_captions


@dataclass(frozen=True)
class Stage:
    """A rule's one job, the fixed names that it writes and reads, and its place in a report."""

    rule: str
    job: Job
    files: tuple[str, ...]
    category: str
    reads: tuple[str, ...] = ()
    local: bool = True


def plan_tables(jobs: Jobs, name: str, study: Study) -> Stage:
    job = jobs.add(
        f"aggregate_{name}",
        layout.STAMP,
        {"stage": f"{name}-tables"},
        {"record": study.record},
        needs=study.stored,
        cost=study.aggregate_cost,
    )
    files = tuple(f"tables/{table}" for table in layout.STUDY_TABLES[name])
    return Stage(f"aggregate_{name}", job, files, f"{name.title()} tables", local=False)


def plan_figures(
    jobs: Jobs, name: str, settings: Settings, protocol: Mapping[str, Any], tables: Stage
) -> Stage:
    # The other study's settings must not redraw this one.
    own = [n for n in protocol["own_datasets"] if n in settings[name]["datasets"]]
    lists = {key: [name] * (name in protocol[key]) for key in ("paper_protocol", "custom_settings")}
    job = jobs.add(
        "draw",
        layout.STAMP,
        {"stage": f"{name}-figures"},
        {"study": name, "protocol": {**protocol, **lists, "own_datasets": own}},
        needs=[tables.job],
        cost=costs.DRAW,
    )
    figures = [
        f"figures/{stem}.{kind}" for stem in captions(name, settings) for kind in ("pdf", "png")
    ]
    files = (*figures, *(f"tables/{file}" for file in layout.FORMATTED_TABLES[name]))
    return Stage(f"draw_{name}", job, files, f"{name.title()} figures", reads=tables.files)


def plan_summary(
    jobs: Jobs,
    settings: Settings,
    protocol: Mapping[str, Any],
    datasets: Mapping[str, Dataset],
    studies: Mapping[str, Study],
    stages: list[Stage],
) -> Stage:
    used = {entry["name"] for study in studies.values() for entry in study.record["datasets"]}
    facts = ("rows", "features", "classes", "fingerprint", "credit")
    run = {
        "settings": settings,
        "protocol": protocol,
        "datasets": {
            name: {fact: getattr(dataset, fact) for fact in facts}
            for name, dataset in datasets.items()
            if name in used
        },
        "studies": {name: study.record for name, study in studies.items()},
    }

    job = jobs.add(
        "summarise",
        layout.STAMP,
        {"stage": "summary"},
        {"run": run},
        needs=[stage.job for stage in stages],
        also=_templates_digest(),
        cost=costs.DRAW,
    )
    reads = tuple(file for stage in stages for file in stage.files)
    return Stage("summarise", job, layout.SUMMARY, "Claims", reads=reads)


def captions(study: str, settings: Settings) -> dict[str, str]:
    return figure_captions(study, settings["comparison"]["methods"], settings["strength"]["sizes"])


def _templates_digest() -> str:
    """The report page's templates are code too, though nothing imports them."""
    files = sorted(path for path in (PACKAGE / "report").rglob("*") if path.is_file())
    return digest([f.read_text("utf-8") for f in files if f.suffix in (".html", ".css", ".jinja")])
