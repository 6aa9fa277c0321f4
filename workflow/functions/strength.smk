# The strength study's files, limits and costs.

from ensemble_lab.base.costs import tree_seconds
from ensemble_lab.studies.strength.ensemble import ensemble_of

STRENGTH = SETTINGS["strength"]
SEARCH, FAIR, SMALLEST = STRENGTH["search"], STRENGTH["fair"], STRENGTH["sizes"][0]
PER_SEARCH = SEARCH["generations"] * SEARCH["population"]
FORESTS = STRENGTH["forests"]
FOREST_BLOCKS = range(math.ceil(FORESTS["repeats"] / STRENGTH_BLOCK))
MAX_FEATURES = "sqrt"
# The papers' largest is 10 million.
MAX_VOTES = 1_000_000_000


def test_rows(wildcard):
    return dataset(wildcard).rows - dataset(wildcard).training_rows(
        scheme(wildcard, "strength").share
    )


@cache
@refusing_plainly()
def ensemble():
    chosen = ensemble_of(SETTINGS)
    if chosen.note:
        tell(chosen.note)
    return chosen


@refusing_plainly()
def tree_files(set_name, block, trees, setting):
    if (votes := trees * test_rows(set_name)) > MAX_VOTES:
        raise InputError(
            f"{DATASET_NAMES[set_name]}: {trees:,} trees would cast {votes:,} test votes, and the"
            f" limit is {MAX_VOTES:,}. Lower {setting} or raise strength.train_fraction."
        )
    kernels = keyed.file("compile_kernels", module="ensemble_lab.models.trees.kernel")
    return block_files(set_name, "strength", block) | {"kernels": kernels}


def forest_files(wildcards):
    return tree_files(wildcards.dataset, 0, STRENGTH["trees"], "strength.trees")


def growing(wildcards):
    data = dataset(wildcards.dataset)
    return ensemble().cost(data, data.rows - test_rows(wildcards.dataset), STRENGTH["trees"])


def forest_threads(wildcards):
    """Threads keep the largest forests from holding up a cluster run.

    On a few cores, a job with several would wait until all the others were done.
    """
    if not ensemble().is_forest or ensemble().options["guided"]:
        return 1
    on_cluster = workflow.remote_exec or not workflow.local_exec
    most = 4 if on_cluster else min(4, (workflow.resource_settings.cores or 1) // 8)
    return max(1, min(most, math.ceil(growing(wildcards).seconds / 30)))


def guidance_files(wildcards):
    trees = FORESTS["trees"][-1]
    files = tree_files(wildcards.dataset, wildcards.block, trees, "strength.forests.trees")
    return files | {"more_kernels": scoring_kernels(wildcards)}


def forest_repeats(wildcards):
    return list(range(FORESTS["repeats"]))[int(wildcards.block) * STRENGTH_BLOCK :][:STRENGTH_BLOCK]


def guiding(wildcards):
    data, tested = dataset(wildcards.dataset), test_rows(wildcards.dataset)
    trees, shape = FORESTS["trees"][-1], (data.rows - tested, data.classes, data.features**0.5)
    pair = trees * (tree_seconds(*shape) + tree_seconds(*shape, guided=True))
    return Cost(
        1 + len(forest_repeats(wildcards)) * pair,
        50e-6 * data.cells + 20e-6 * trees * tested,
        advice="the guided forest against Forest-RI: lower strength.forests.repeats",
    )


def votes_file(wildcards):
    return keyed.file("grow_forest", dataset=wildcards.dataset)


def scoring_kernels(wildcards):
    return keyed.file("compile_kernels", module="ensemble_lab.studies.strength.kernel")


def scoring(subforests, held, settings):
    """The cost of measuring this many sub-forests, ``held`` at a time."""

    def cost(wildcards):
        rows, size = test_rows(wildcards.dataset), int(wildcards.get("size", SMALLEST))
        # The second term is for the out-of-bag votes.
        per_tree = 20e-6 * rows + 2.5e-6 * (dataset(wildcards.dataset).rows - rows)
        megabytes = STRENGTH["trees"] * per_tree + 60e-6 * held * size
        return Cost(
            1 + subforests * size * (2e-7 + 4e-11 * rows),
            megabytes + 100e-6 * min(subforests, PER_SEARCH),
            advice=f"sub-forests: lower {settings}",
        )

    return cost


EFFORT = "strength.search.generations or strength.search.population"
searching = scoring(PER_SEARCH, SEARCH["population"], f"{EFFORT}, or list fewer strength.sizes")
relating = scoring(
    (2 + FAIR["halvings"]) * FAIR["subforests"], FAIR["subforests"], "strength.fair.subforests"
)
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
        "search_null": keyed.file("search_null", dataset=dataset),
        "relation": keyed.file("check_relation", dataset=dataset),
        "selection": keyed.file("check_selection", dataset=dataset),
        "forests": [keyed.file("compare_forests", dataset=dataset, block=b) for b in FOREST_BLOCKS],
    }


def strength_record(wildcards):
    present = available(SETTINGS, "strength")
    # No table reads the set itself, but whoever grows a forest again needs it.
    files = lambda name: strength_files(name) | {"table": keyed.file("fetch", dataset=name)}
    return {
        "datasets": recorded("strength", files),
        "not_public": [name for name in STRENGTH["datasets"] if name not in present],
        "sizes": STRENGTH["sizes"],
        "forests": FORESTS,
    }


def aggregating_subforests(wildcards):
    rows = [dataset(name).rows for name in datasets_of("strength")]
    points = len(rows) * (len(STRENGTH["sizes"]) + 1) * PER_SEARCH
    # One search is read at a time, and only its distinct points are kept.
    megabytes = 150e-6 * PER_SEARCH + 100e-6 * points * min(1, 100_000 / PER_SEARCH)
    return Cost(2 + 1e-6 * points, megabytes + 2e-6 * STRENGTH["trees"] * max(rows))


def drawing_strength(wildcards):
    sets = len(datasets_of("strength"))
    return Cost(4 + 0.15 * sets * (4 + len(STRENGTH["sizes"])), 5 * sets)
