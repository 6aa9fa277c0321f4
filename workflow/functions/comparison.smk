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
    return replace(
        cost,
        # The second term compresses the stored predictions.
        seconds=scheme.splits * cost.seconds + 5e-7 * cost.predictions * data.rows,
        megabytes=cost.megabytes + 40e-6 * data.cells,
        advice=cost.advice or f"{chosen.name}: take it out of comparison.methods",
    )


def batches(dataset, name):
    return method(name).batches(COMPARISON, repeat_cost(dataset, name).seconds)


def training_files(wildcards):
    block = repeats_of(wildcards.repeats)[0] // REPEATS_PER_BLOCK
    kernel = method(wildcards.method).kernel
    kernels = [keyed.file("compile_kernels", module=kernel)] if kernel else []
    return block_files(wildcards.dataset, "comparison", block) | {"kernels": kernels}


def training(wildcards):
    repeats, each = repeats_of(wildcards.repeats), repeat_cost(wildcards.dataset, wildcards.method)
    # The batch's predictions twice, in a byte each, and one repeat's in int64.
    held = 1e-6 * each.predictions * dataset(wildcards.dataset).rows * (2 * len(repeats) + 8)
    cost = replace(each, seconds=1 + len(repeats) * each.seconds, megabytes=each.megabytes + held)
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
    """One set's predictions are in memory at a time, in a byte or two each."""
    sets, peaks = datasets_of("comparison"), []
    for name in sets:
        repeats = {method: batches(name, method)[-1].stop for method in METHOD_NAMES}
        stored = [count * repeat_cost(name, each).predictions for each, count in repeats.items()]
        width = 1 if dataset(name).classes <= 128 else 2
        # Joining a method's batches copies them.
        joined = max(2 * max(stored), sum(stored) + max(stored) / 2)
        peaks.append(dataset(name).rows * (width * joined + 500))
    rows = sum(dataset(name).rows for name in sets)
    # On many rows, the bootstrap works on one resample at a time.
    pace = 3e-9 + 1e-8 * min(1, max(dataset(name).rows for name in sets) / 1e5)
    draws = COMPARISON["fair"]["resamples"] * COMPARISON["repeats"] * len(METHOD_NAMES)
    return Cost(
        2 + rows * (pace * draws + 5e-8 * sum(stored)),
        1e-6 * (max(peaks) + 3 * rows * sum(repeats.values())),
        advice="the intervals: lower comparison.fair.resamples",
    )


def drawing_comparison(wildcards):
    sets, methods = len(datasets_of("comparison")), len(METHOD_NAMES)
    return Cost(6 + sets * (0.5 + 0.02 * methods), sets * (4 + 0.15 * methods))
