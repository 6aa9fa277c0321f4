# The comparison's methods, batches, files and costs.

from dataclasses import replace

from ensemble_lab.methods.method import appearances, built_in_methods
from ensemble_lab.methods.own.method import own_method
from ensemble_lab.methods.training import repeats_of, span

COMPARISON = SETTINGS["comparison"]
METHOD_NAMES = {slug(name): name for name in COMPARISON["methods"]}


@cache
@refusing_plainly()
def method(wildcard):
    name, own = METHOD_NAMES[wildcard], SETTINGS["methods"]
    return own_method(name, own[name]) if name in own else built_in_methods()[name]


@refusing_plainly()
def repeat_cost(set_name, name):
    data, chosen, scheme = dataset(set_name), method(name), scheme_of(COMPARISON)
    cost = chosen.cost(data, data.training_rows(scheme.share), chosen.options(COMPARISON))
    return Cost(scheme.splits * cost.seconds, cost.megabytes + 40e-6 * data.cells)


def batches(dataset, name):
    return method(name).batches(COMPARISON, repeat_cost(dataset, name).seconds)


def training_files(wildcards):
    block = repeats_of(wildcards.repeats)[0] // REPEATS_PER_BLOCK
    kernel = method(wildcards.method).kernel
    kernels = [keyed.file("compile_kernels", module=kernel)] if kernel else []
    return block_files(wildcards.dataset, "comparison", block) | {"kernels": kernels}


def training(wildcards):
    repeats, each = repeats_of(wildcards.repeats), repeat_cost(wildcards.dataset, wildcards.method)
    cost = replace(each, seconds=1 + len(repeats) * each.seconds)
    if METHOD_NAMES[wildcards.method] in SETTINGS["methods"]:
        # Some faults of a user's method show only in a fit, and should show early.
        return replace(cost, urgent=0 in repeats, guesses=len(repeats))
    return cost


def comparison_blocks(dataset):
    repeats = max(batches(dataset, name)[-1].stop for name in METHOD_NAMES)
    count = math.ceil(repeats / REPEATS_PER_BLOCK)
    return [block_files(dataset, "comparison", block) for block in range(count)]


def comparison_files(dataset):
    """The stored files of one set that the tables come from."""
    train = partial(keyed.file, "train", dataset=dataset)
    return {
        "table": keyed.file("fetch", dataset=dataset),
        "splits": [block["splits"] for block in comparison_blocks(dataset)],
        "predictions": {
            name: [train(method=method, repeats=span(batch)) for batch in batches(dataset, method)]
            for method, name in METHOD_NAMES.items()
        },
    }


def comparison_record(wildcards):
    return {
        "datasets": recorded("comparison", comparison_files),
        "methods": COMPARISON["methods"],
        "metrics": COMPARISON["metrics"],
        "resamples": COMPARISON["fair"]["resamples"],
        "seed": SEED,
    }


def aggregating_predictions(wildcards):
    rows = [dataset(name).rows for name in datasets_of("comparison")]
    forest, ecoc, repeats = COMPARISON["forest"], COMPARISON["ecoc"], COMPARISON["repeats"]
    per_row = forest["repeats"] * len(forest["trees"])
    per_row += 2 * len(METHOD_NAMES) * repeats * len(ecoc["hidden"]) * len(ecoc["epochs"])
    draws = COMPARISON["fair"]["resamples"] * repeats * len(METHOD_NAMES)
    return Cost(2 + 3e-9 * draws * sum(rows), 200 + 8e-6 * per_row * max(rows))
