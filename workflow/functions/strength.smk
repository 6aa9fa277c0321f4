# The strength study's files, limits and costs.

import math

from ensemble_lab.costs import tree_seconds

STRENGTH = SETTINGS["strength"]
SEARCH, FAIR, SMALLEST = STRENGTH["search"], STRENGTH["fair"], STRENGTH["sizes"][0]
PER_SEARCH = SEARCH["generations"] * SEARCH["population"]
# The papers' largest is 10 million.
MAX_VOTES = 1_000_000_000


def test_rows(wildcard):
    return dataset(wildcard).rows - dataset(wildcard).training_rows(STRENGTH["train_fraction"])


@refusing_plainly()
def forest_files(wildcards):
    if (votes := STRENGTH["trees"] * test_rows(wildcards.dataset)) > MAX_VOTES:
        raise InputError(
            f"{DATASET_NAMES[wildcards.dataset]}: {STRENGTH['trees']:,} trees would cast"
            f" {votes:,} test votes, and the limit is {MAX_VOTES:,}. Lower strength.trees or"
            " raise strength.train_fraction."
        )
    return block_files(wildcards.dataset, "strength")


def growing(wildcards):
    data, tested, trees = (
        dataset(wildcards.dataset),
        test_rows(wildcards.dataset),
        STRENGTH["trees"],
    )
    seconds = trees * tree_seconds(data.rows - tested, data.classes, math.sqrt(data.features))
    return Cost(1 + seconds, 40e-6 * data.cells + 12e-6 * trees * tested)


def forest_threads(wildcards):
    """Threads keep the largest forests from holding up a cluster run.

    On a few cores, a job with several would wait until all the others were done.
    """
    on_cluster = workflow.remote_exec or not workflow.local_exec
    most = 4 if on_cluster else min(4, (workflow.resource_settings.cores or 1) // 8)
    return max(1, min(most, math.ceil(growing(wildcards).seconds / 30)))


def votes_file(wildcards):
    return keyed.file("grow_forest", dataset=wildcards.dataset)


def scoring_kernels(wildcards):
    return keyed.file("compile_kernels", module="ensemble_lab.studies.strength.kernel")


def scoring(subforests):
    """The cost of measuring this many sub-forests."""

    def cost(wildcards):
        rows, trees = test_rows(wildcards.dataset), subforests * int(
            wildcards.get("size", SMALLEST)
        )
        return Cost(
            1 + trees * (2e-7 + 4e-11 * rows), 20e-6 * STRENGTH["trees"] * rows + 8e-6 * trees
        )

    return cost


def strength_data(wildcards):
    return [f for name in datasets_of("strength") for f in block_files(name, "strength").values()]


def strength_files(wildcards):
    sets, sizes = datasets_of("strength"), STRENGTH["sizes"]
    return {
        "votes": [keyed.file("grow_forest", dataset=name) for name in sets],
        "subforests": [keyed.file("select_trees", dataset=n, size=s) for n in sets for s in sizes],
        "relations": [keyed.file("check_relation", dataset=name) for name in sets],
        "selections": [keyed.file("check_selection", dataset=name) for name in sets],
    }


def strength_record(wildcards):
    """The stored files that the tables come from."""
    present = available(SETTINGS, "strength")
    return {
        "datasets": [
            {
                "name": DATASET_NAMES[name],
                "votes": in_run(keyed.file("grow_forest", dataset=name)),
                "subforests": {
                    str(size): in_run(keyed.file("select_trees", dataset=name, size=size))
                    for size in STRENGTH["sizes"]
                },
                "relation": in_run(keyed.file("check_relation", dataset=name)),
                "selection": in_run(keyed.file("check_selection", dataset=name)),
            }
            for name in datasets_of("strength")
        ],
        "not_public": [name for name in STRENGTH["datasets"] if name not in present],
        "sizes": STRENGTH["sizes"],
    }


def strength_is_trained():
    return all(Path(file).exists() for files in strength_files(None).values() for file in files)


IS_TRAINED["strength"] = strength_is_trained


def aggregating_subforests(wildcards):
    rows = [dataset(name).rows for name in datasets_of("strength")]
    points = len(rows) * len(STRENGTH["sizes"]) * PER_SEARCH
    return Cost(2 + 1e-6 * points, 100e-6 * points + 2e-6 * STRENGTH["trees"] * max(rows))
