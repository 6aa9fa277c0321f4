# The comparison's methods, batches, files and costs.

from dataclasses import replace

from ensemble_lab.methods.method import appearances, built_in_methods
from ensemble_lab.methods.own.method import own_method
from ensemble_lab.methods.training import finished_repeats, repeats_of, span

COMPARISON = SETTINGS["comparison"]
METHOD_NAMES = {slug(name): name for name in COMPARISON["methods"]}


@cache
@refusing_plainly()
def method(wildcard):
    name, own = METHOD_NAMES[wildcard], SETTINGS["methods"]
    return own_method(name, own[name]) if name in own else built_in_methods()[name]


@refusing_plainly()
def repeat_cost(dataset_wildcard, method_wildcard):
    data, chosen, scheme = dataset(dataset_wildcard), method(method_wildcard), scheme_of(COMPARISON)
    cost = chosen.cost(data, data.training_rows(scheme.share), chosen.options(COMPARISON))
    return Cost(scheme.splits * cost.seconds, cost.megabytes + 40e-6 * data.cells)


def batches(dataset, method_wildcard):
    return method(method_wildcard).batches(
        COMPARISON, repeat_cost(dataset, method_wildcard).seconds
    )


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


def prediction_files(dataset, method):
    names = {"dataset": dataset, "method": method}
    return [keyed.file("train", **names, repeats=span(each)) for each in batches(dataset, method)]


def blocks(dataset):
    repeats = max(batches(dataset, method)[-1].stop for method in METHOD_NAMES)
    count = -(-repeats // REPEATS_PER_BLOCK)
    return [block_files(dataset, "comparison", block) for block in range(count)]


def comparison_data(wildcards):
    sets = datasets_of("comparison")
    return [file for dataset in sets for block in blocks(dataset) for file in block.values()]


def comparison_record(wildcards):
    """The stored files that the tables come from, and how to read them."""
    return {
        "datasets": [
            {
                "name": DATASET_NAMES[dataset],
                "table": in_run(blocks(dataset)[0]["table"]),
                "splits": [in_run(block["splits"]) for block in blocks(dataset)],
                "predictions": {
                    name: [in_run(file) for file in prediction_files(dataset, method)]
                    for method, name in METHOD_NAMES.items()
                },
            }
            for dataset in datasets_of("comparison")
        ],
        "methods": COMPARISON["methods"],
        "metrics": COMPARISON["metrics"],
        "resamples": COMPARISON["fair"]["resamples"],
        "seed": SEED,
    }


def comparison_files(wildcards):
    sets = datasets_of("comparison")
    return {
        "tables": [blocks(dataset)[0]["table"] for dataset in sets],
        "splits": [block["splits"] for dataset in sets for block in blocks(dataset)],
        "predictions": [f for d in sets for m in METHOD_NAMES for f in prediction_files(d, m)],
    }


def comparison_is_trained():
    files = map(Path, comparison_files(None)["predictions"])
    return all(finished_repeats(file).keys() >= set(repeats_of(file.name)) for file in files)


IS_TRAINED["comparison"] = comparison_is_trained


def aggregating_predictions(wildcards):
    rows = [dataset(name).rows for name in datasets_of("comparison")]
    forest, ecoc, repeats = COMPARISON["forest"], COMPARISON["ecoc"], COMPARISON["repeats"]
    per_row = forest["repeats"] * len(forest["trees"])
    per_row += 2 * len(METHOD_NAMES) * repeats * len(ecoc["hidden"]) * len(ecoc["epochs"])
    draws = COMPARISON["fair"]["resamples"] * repeats * len(METHOD_NAMES)
    return Cost(2 + 3e-9 * draws * sum(rows), 200 + 8e-6 * per_row * max(rows))
