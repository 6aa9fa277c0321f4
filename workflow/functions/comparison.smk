# The comparison's methods, batches, files and costs.

from dataclasses import replace

from ensemble_lab.data.splits import INNER_FOLDS
from ensemble_lab.methods.method import YARDSTICK, appearances, built_in_methods
from ensemble_lab.methods.own.method import own_method
from ensemble_lab.methods.own.variants import variant
from ensemble_lab.methods.training import repeats_of, span
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.halves import HALVINGS
from ensemble_lab.studies.comparison.declaration import WINNER_TABLES
from ensemble_lab.stats.pairs import too_few_sets

COMPARISON = SETTINGS["comparison"]
METHOD_NAMES = {slug(name): name for name in COMPARISON["methods"]}
TUNED = COMPARISON["tuning"] == "inner"
SCORED = any(METRICS[name].needs_scores for name in COMPARISON["metrics"])
# Of all methods on one set, in eight bytes each.
MAX_SCORES = 1_000_000_000
TO_PREDICT = {
    name: f"predicted/{folder_name(name)}.csv"
    for name in COMPARISON["datasets"]
    if SETTINGS["datasets"].get(name, {}).get("predict")
}


@cache
@refusing_plainly()
def method(wildcard):
    name, own = METHOD_NAMES[wildcard], SETTINGS["methods"]
    if name not in own:
        return built_in_methods()[name]
    return (variant if "method" in own[name] else own_method)(name, own[name])


def fit_options(name, scored):
    return method(name).options(COMPARISON) | (
        {"scored": True} if scored and method(name).scores else {}
    )


@refusing_plainly()
def fit_cost(set_name, name, share):
    data, chosen = dataset(set_name), method(name)
    cost = chosen.cost(data, data.training_rows(share), chosen.options(COMPARISON))
    advice = cost.advice or f"{chosen.name}: take it out of comparison.methods"
    return replace(cost, megabytes=cost.megabytes + 40e-6 * data.cells, advice=advice)


def repeat_cost(set_name, name):
    splits = scheme(set_name, "comparison")
    cost = fit_cost(set_name, name, splits.share)
    seconds = cost.seconds
    if TUNED:
        seconds += (
            INNER_FOLDS * fit_cost(set_name, name, splits.share * (1 - 1 / INNER_FOLDS)).seconds
        )
    # The second term compresses what is stored.
    stored = cost.predictions * dataset(set_name).rows + scores_per_repeat(set_name, cost)
    return replace(cost, seconds=splits.splits * seconds + 5e-7 * stored)


def scores_per_repeat(set_name, cost):
    return SCORED * cost.predictions * dataset(set_name).rows * dataset(set_name).classes


def batches(dataset, name):
    block = scheme(dataset, "comparison").block
    return method(name).batches(COMPARISON, repeat_cost(dataset, name).seconds, block)


def training_files(wildcards):
    block = repeats_of(wildcards.repeats)[0] // scheme(wildcards.dataset, "comparison").block
    kernel = method(wildcards.method).kernel
    kernels = [keyed.file("compile_kernels", module=kernel)] if kernel else []
    return block_files(wildcards.dataset, "comparison", block) | {"kernels": kernels}


def training(wildcards):
    repeats, each = repeats_of(wildcards.repeats), repeat_cost(wildcards.dataset, wildcards.method)
    # The batch's predictions twice, in a byte each, and one repeat's in int64. So too its scores.
    held = 1e-6 * each.predictions * dataset(wildcards.dataset).rows * (2 * len(repeats) + 8)
    held += 8e-6 * scores_per_repeat(wildcards.dataset, each) * (2 * len(repeats) + 2)
    cost = replace(each, seconds=1 + len(repeats) * each.seconds, megabytes=each.megabytes + held)
    if METHOD_NAMES[wildcards.method] in SETTINGS["methods"] and method(wildcards.method).uses:
        # Some faults of a user's method show only in a fit, and should show early.
        return replace(cost, urgent=0 in repeats, guesses=len(repeats))
    return cost


@refusing_plainly()
def stored_scores(set_name):
    count = sum(
        batches(set_name, name)[-1].stop * scores_per_repeat(set_name, repeat_cost(set_name, name))
        for name in METHOD_NAMES
    )
    if count > MAX_SCORES:
        raise InputError(
            f"{DATASET_NAMES[set_name]}: AUC would need {count:,} stored scores, and the limit is"
            f" {MAX_SCORES:,}. Take auc out of comparison.metrics, or use fewer repeats or settings."
        )
    return count


def comparison_blocks(dataset):
    stored_scores(dataset)
    repeats = max(batches(dataset, name)[-1].stop for name in METHOD_NAMES)
    count = math.ceil(repeats / scheme(dataset, "comparison").block)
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
    sets, methods = datasets_of("comparison"), map(method, METHOD_NAMES)
    return {
        "datasets": recorded("comparison", comparison_files),
        **{key: COMPARISON[key] for key in ("methods", "metrics", "tuning", "control")},
        "seed": SEED,
        "entries": {each.name: each.described(COMPARISON) for each in methods},
        "splitting": {DATASET_NAMES[name]: scheme(name, "comparison").words for name in sets},
        "scaling": {name: scaling_of(SETTINGS, name) for name in map(DATASET_NAMES.get, sets)},
    }


def say_what_cannot_be_tested():
    if COMPARISON["repeats"] == 1 and not TUNED:
        tell_once(
            "Note: one repeat can fairly choose no setting and no method. Use more, or inner tuning."
        )
    sets = len(datasets_of("comparison"))
    if sets > 1 and (note := too_few_sets(sets, COMPARISON["methods"], COMPARISON["control"])):
        tell_once(note)


@refusing_plainly()
def sets_to_predict(wildcards):
    """For each set, all that it takes to refit whichever method wins."""
    if COMPARISON["methods"] == [YARDSTICK] and TO_PREDICT:
        raise InputError(f"{YARDSTICK} labels no rows. Add another to comparison.methods.")
    return {
        name: {
            "source": SETTINGS["datasets"][name],
            "content": [data.fingerprint, data.labels, data.new_fingerprint],
            "methods": {
                METHOD_NAMES[each]: {
                    "fit": method(each).fit,
                    "options": fit_options(each, scored=True),
                    "axes": method(each).axes,
                    "prepare": preparation(slug(name), method(each).input),
                    "prepare_options": input_options(slug(name), method(each).input),
                }
                for each in METHOD_NAMES
            },
        }
        for name in TO_PREDICT
        for data in [dataset(slug(name))]
    }


def refitting(wildcards):
    """The winners are not known yet, so it allows for the costliest."""
    seconds, megabytes = 2, 0
    for name in map(slug, TO_PREDICT):
        data, share = dataset(name), scheme(name, "comparison").share
        # Not all the rows: that might pass a limit that is meant for the many fits of training.
        costs = [fit_cost(name, each, share) for each in METHOD_NAMES]
        seconds += max(cost.seconds for cost in costs) / share + 1e-4 * data.new_rows
        held = 100e-6 * data.cells + data.new_rows * (
            5e-3 + 100e-6 * (data.features + data.classes)
        )
        megabytes = max(megabytes, held + max(cost.megabytes for cost in costs))
    return Cost(seconds, megabytes)


def aggregating_predictions(wildcards):
    """One set's predictions are in memory at a time, in a byte or two each."""
    sets, peaks, seconds = datasets_of("comparison"), [], 2
    for name in sets:
        data, methods = dataset(name), len(METHOD_NAMES)
        repeats = {method: batches(name, method)[-1].stop for method in METHOD_NAMES}
        stored = [count * repeat_cost(name, each).predictions for each, count in repeats.items()]
        shared = min(repeats.values())
        # Joining a method's batches copies them, and so does making one grid of all methods.
        one_grid = shared * sum(repeat_cost(name, each).predictions for each in repeats)
        joined = max(2 * max(stored), sum(stored) + max(max(stored) / 2, one_grid))
        held = (1 if data.classes <= 128 else 2) * joined + 1000 + shared * (150 + 16 * methods)
        peaks.append(data.rows * held + 24 * stored_scores(name))
        picks = (1 if TUNED else HALVINGS) * (methods + 1) * len(COMPARISON["metrics"])
        seconds += data.rows * (1e-7 * sum(stored) + 1e-7 * shared * (picks + 2 * methods**2))
        seconds += (5e-8 if TUNED else 1e-6) * stored_scores(name)
    rows = sum(dataset(name).rows for name in sets)
    return Cost(seconds, 1e-6 * (max(peaks) + 3 * rows * sum(repeats.values())))


def drawing_comparison(wildcards):
    sets, methods = len(datasets_of("comparison")), len(METHOD_NAMES)
    return Cost(6 + sets * (0.5 + 0.02 * methods), sets * (4 + 0.15 * methods))
