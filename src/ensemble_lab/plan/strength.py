"""The strength study's jobs: a forest per set, then its searches and checks."""

from collections.abc import Sequence
from typing import Any

from ensemble_lab.plan import costs, layout
from ensemble_lab.plan.datasets import Dataset
from ensemble_lab.plan.jobs import Job, Jobs
from ensemble_lab.plan.limits import check_votes
from ensemble_lab.plan.preparation import compile_kernels, prepare
from ensemble_lab.plan.settings import Settings
from ensemble_lab.plan.study import Study


def plan_strength(jobs: Jobs, settings: Settings, datasets: Sequence[Dataset]) -> Study:
    study = settings["strength"]
    planned = [_plan_dataset(jobs, settings, dataset) for dataset in datasets]
    available = {dataset.name for dataset in datasets}
    record = {
        "datasets": [record for record, _ in planned],
        "not_public": [name for name in study["datasets"] if name not in available],
        "sizes": study["sizes"],
    }
    stored = [job for _, dataset_jobs in planned for job in dataset_jobs]
    return Study(record, stored, costs.aggregate_strength(datasets, study))


def _plan_dataset(
    jobs: Jobs, settings: Settings, dataset: Dataset
) -> tuple[dict[str, Any], list[Job]]:
    study, seed = settings["strength"], settings["seed"]
    search, fair, smallest = study["search"], study["fair"], study["sizes"][0]
    check_votes(dataset, study)
    files, needs = prepare(jobs, settings, dataset, "strength", 1).for_repeats(range(1))
    forest = jobs.add(
        "grow_forest",
        layout.VOTES,
        {"dataset": dataset.name},
        {**files, "trees": study["trees"], "stream": [seed, "grow_forest", dataset.name]},
        needs=needs,
        cost=costs.grow_forest(dataset, study),
    )

    def on_votes(step: str, pattern: str, size: int, scored: int, **arguments: Any) -> Job:
        stream = [seed, step, dataset.name, size]
        return jobs.add(
            step,
            pattern,
            {"dataset": dataset.name, "size": size},
            {"votes": forest.output, "size": size, "stream": stream, **arguments},
            needs=[forest],
            after=[compile_kernels(jobs, "subforest")],
            cost=costs.score_subforests(dataset, study, size, scored),
        )

    per_search = search["generations"] * search["population"]
    searches = {
        size: on_votes("select_trees", layout.SUBFORESTS, size, per_search, search=search)
        for size in study["sizes"]
    }
    drawn = fair["subforests"]
    relation = on_votes("check_relation", layout.RELATION, smallest, 3 * drawn, subforests=drawn)
    selection = on_votes(
        "check_selection",
        layout.SELECTION,
        smallest,
        fair["halvings"] * per_search,
        search=search,
        halvings=fair["halvings"],
        subforests=fair["baseline"],
    )
    record = {
        "name": dataset.name,
        "votes": forest.output,
        "subforests": {str(size): job.output for size, job in searches.items()},
        "relation": relation.output,
        "selection": selection.output,
    }
    return record, [forest, *searches.values(), relation, selection]
