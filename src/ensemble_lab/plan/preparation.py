"""The jobs that both studies start with: fetch, split and normalize."""

from dataclasses import dataclass

from ensemble_lab.plan import costs, layout
from ensemble_lab.plan.datasets import Dataset
from ensemble_lab.plan.jobs import Job, Jobs
from ensemble_lab.plan.settings import Settings

# Blocks have a fixed size, so that raising the repeats changes no key of those already trained.
SPLITS_PER_BLOCK = 100


@dataclass(frozen=True)
class Prepared:
    """A set's table, and its splits and their scaling, block by block."""

    table: Job
    splits: list[Job]
    scaling: list[Job]

    def for_repeats(self, repeats: range) -> tuple[dict[str, object], list[Job]]:
        """The arguments of a step that trains on ``repeats``, and the jobs that it needs."""
        blocks = slice(repeats[0] // SPLITS_PER_BLOCK, repeats[-1] // SPLITS_PER_BLOCK + 1)
        splits, scaling = self.splits[blocks], self.scaling[blocks]
        files = {
            "table": self.table.output,
            "splits": [job.output for job in splits],
            "scaling": [job.output for job in scaling],
        }
        return {"files": files}, [self.table, *splits, *scaling]


def prepare(jobs: Jobs, settings: Settings, dataset: Dataset, study: str, repeats: int) -> Prepared:
    prepared = Prepared(_fetch(jobs, settings, dataset), [], [])
    table = prepared.table
    per_block = SPLITS_PER_BLOCK if study == "comparison" else 1
    cost = costs.handling(dataset)
    for block, first in enumerate(range(0, repeats, per_block)):
        names = {"dataset": dataset.name, "study": study, "block": block}
        arguments = {
            "table": table.output,
            "first": first,
            "count": per_block,
            "train_fraction": settings[study]["train_fraction"],
            "stream": [settings["seed"], "split", study, dataset.name],
        }
        splits = jobs.add("split", layout.SPLITS, names, arguments, needs=[table], cost=cost)
        files = {"table": table.output, "splits": splits.output}
        prepared.splits.append(splits)
        prepared.scaling.append(
            jobs.add("normalize", layout.SCALING, names, files, needs=[table, splits], cost=cost)
        )
    return prepared


def compile_kernels(jobs: Jobs, kernel: str) -> Job:
    return jobs.add(f"compile_{kernel}", layout.KERNELS, {"kernel": kernel}, {}, cost=costs.COMPILE)


def _fetch(jobs: Jobs, settings: Settings, dataset: Dataset) -> Job:
    if dataset.name in settings["datasets"]:
        step, origin = "read_own", {"source": settings["datasets"][dataset.name]}
    else:
        step, origin = "fetch", {"sources": settings["sources"], "mirror": settings["mirror"]}
    return jobs.add(
        step,
        layout.TABLE,
        {"dataset": dataset.name},
        {},
        unkeyed={"name": dataset.name, "fingerprint": dataset.fingerprint, **origin},
        # The step checks the fingerprint, so neither source nor reader can change the table.
        identity=[dataset.fingerprint, dataset.labels],
        cost=costs.handling(dataset),
    )
