# The files and costs of the rules that prepare data.

STRENGTH_BLOCK = 5


def table_file(wildcards):
    return keyed.file("fetch", dataset=wildcards.dataset)


def block_files(dataset, study, block=0):
    """All that a job needs to train on the repeats of one block."""
    wildcards = {"dataset": dataset, "study": study, "block": block}
    return {
        "table": keyed.file("fetch", dataset=dataset),
        "splits": keyed.file("split", **wildcards),
        "scaling": keyed.file("normalize", **wildcards),
    }


def preparation(set_name, kind):
    return input_of(kind, scaling_of(SETTINGS, DATASET_NAMES[set_name])).prepare


def input_options(set_name, kind):
    return {"columns": dataset(set_name).columns} if kind == "raw" else {}


def repeats_in_block(wildcards):
    size = STRENGTH_BLOCK
    if wildcards.study == "comparison":
        size = scheme(wildcards.dataset, "comparison").block
    return list(range(int(wildcards.block) * size, (int(wildcards.block) + 1) * size))


def inner_splitter(wildcards):
    tuned = SETTINGS[wildcards.study].get("tuning") == "inner"
    return Code("ensemble_lab.data.splits:inner_folds") if tuned else None


def handling(wildcards):
    cells = dataset(wildcards.dataset).cells
    return Cost(seconds=cells / 1e6, megabytes=100e-6 * cells, urgent=True)


def compiling(wildcards):
    return Cost(seconds=15, megabytes=300, urgent=True)
