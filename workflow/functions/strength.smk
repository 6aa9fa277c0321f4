# The strength study's files, limits and costs.

from ensemble_lab.costs import tree_seconds

STRENGTH = SETTINGS["strength"]
SEARCH, FAIR, SMALLEST = STRENGTH["search"], STRENGTH["fair"], STRENGTH["sizes"][0]
PER_SEARCH = SEARCH["generations"] * SEARCH["population"]
# The papers' largest is 10 million.
MAX_VOTES = 1_000_000_000


def test_rows(wildcard):
    return dataset(wildcard).rows - dataset(wildcard).training_rows(
        scheme(wildcard, "strength").share
    )


@refusing_plainly()
def forest_files(wildcards):
    if (votes := STRENGTH["trees"] * test_rows(wildcards.dataset)) > MAX_VOTES:
        raise InputError(
            f"{DATASET_NAMES[wildcards.dataset]}: {STRENGTH['trees']:,} trees would cast"
            f" {votes:,} test votes, and the limit is {MAX_VOTES:,}. Lower strength.trees or"
            " raise strength.train_fraction."
        )
    kernels = keyed.file("compile_kernels", module="ensemble_lab.models.trees.kernel")
    return block_files(wildcards.dataset, "strength") | {"kernels": kernels}


def growing(wildcards):
    data, tested = dataset(wildcards.dataset), test_rows(wildcards.dataset)
    trees = STRENGTH["trees"]
    seconds = trees * tree_seconds(data.rows - tested, data.classes, math.sqrt(data.features))
    advice = "the strength study's forests: lower strength.trees"
    return Cost(1 + seconds, 40e-6 * data.cells + 12e-6 * trees * tested, advice=advice)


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


def scoring(subforests, held, settings):
    """The cost of measuring this many sub-forests, ``held`` at a time."""

    def cost(wildcards):
        rows, size = test_rows(wildcards.dataset), int(wildcards.get("size", SMALLEST))
        megabytes = 20e-6 * STRENGTH["trees"] * rows + 60e-6 * held * size
        return Cost(
            1 + subforests * size * (2e-7 + 4e-11 * rows),
            megabytes + 100e-6 * min(subforests, PER_SEARCH),
            advice=f"sub-forests: lower {settings}",
        )

    return cost


EFFORT = "strength.search.generations or strength.search.population"
searching = scoring(PER_SEARCH, SEARCH["population"], f"{EFFORT}, or list fewer strength.sizes")
relating = scoring(3 * FAIR["subforests"], FAIR["subforests"], "strength.fair.subforests")
halving = scoring(
    # A search on the error and one on the ratio.
    2 * FAIR["halvings"] * PER_SEARCH,
    max(SEARCH["population"], FAIR["baseline"]),
    f"strength.fair.halvings, {EFFORT}",
)


def strength_files(dataset):
    """The stored files of one set that the tables come from."""
    search = partial(keyed.file, "select_trees", dataset=dataset)
    return {
        "votes": keyed.file("grow_forest", dataset=dataset),
        "subforests": {str(size): search(size=size) for size in STRENGTH["sizes"]},
        "relation": keyed.file("check_relation", dataset=dataset),
        "selection": keyed.file("check_selection", dataset=dataset),
    }


def strength_record(wildcards):
    present = available(SETTINGS, "strength")
    return {
        "datasets": recorded("strength", strength_files),
        "not_public": [name for name in STRENGTH["datasets"] if name not in present],
        "sizes": STRENGTH["sizes"],
    }


def aggregating_subforests(wildcards):
    rows = [dataset(name).rows for name in datasets_of("strength")]
    points = len(rows) * len(STRENGTH["sizes"]) * PER_SEARCH
    # One search is read at a time, and only its distinct points are kept.
    megabytes = 150e-6 * PER_SEARCH + 100e-6 * points * min(1, 100_000 / PER_SEARCH)
    return Cost(2 + 1e-6 * points, megabytes + 2e-6 * STRENGTH["trees"] * max(rows))


def drawing_strength(wildcards):
    sets = len(datasets_of("strength"))
    return Cost(4 + 0.15 * sets * (1 + len(STRENGTH["sizes"])), 5 * sets)
