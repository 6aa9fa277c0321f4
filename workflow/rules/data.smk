# Raw files become tables, splits and scalings, on the submit host: it has the network.


include: "../functions/data.smk"


rule fetch:
    """Download a catalogue set or read a user's table, and check its fingerprint."""
    output:
        table=RUN / "data/{dataset}/{key}.npz",
    log:
        RUN / "logs/fetch/{dataset}/{key}.log",
    priority: Priority(handling)
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(handling),
        runtime=minutes(handling),
    params:
        # The key is this alone: neither the source nor the reader can change the table.
        content=lambda w: [dataset(w.dataset).fingerprint, dataset(w.dataset).labels],
        name=lambda w: DATASET_NAMES[w.dataset],
        own_table=lambda w: SETTINGS["datasets"].get(DATASET_NAMES[w.dataset]),
        sources=SETTINGS["sources"],
        mirror=lambda w: SETTINGS["mirror"],
    script:
        "../scripts/fetch.py"


rule split:
    """Draw a block of repeated splits into training and test rows."""
    input:
        table=table_file,
    output:
        splits=RUN / "splits/{dataset}/{study}-{block}-{key}.npz",
    log:
        RUN / "logs/split/{dataset}/{study}-{block}-{key}.log",
    priority: Priority(handling)
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(handling),
        runtime=minutes(handling),
    params:
        scheme=lambda w: scheme(w.dataset, w.study).function,
        options=lambda w: scheme(w.dataset, w.study).options,
        inner=inner_splitter,
        repeats=repeats_in_block,
        stream=lambda w: [SEED, "split", w.study, DATASET_NAMES[w.dataset]],
    script:
        "../scripts/split.py"


rule normalize:
    """Take each split's means and deviations from its training rows."""
    input:
        table=table_file,
        splits=lambda w: keyed.file("split", dataset=w.dataset, study=w.study, block=w.block),
    output:
        scaling=RUN / "scaling/{dataset}/{study}-{block}-{key}.npz",
    log:
        RUN / "logs/normalize/{dataset}/{study}-{block}-{key}.log",
    priority: Priority(handling)
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(handling),
        runtime=minutes(handling),
    script:
        "../scripts/normalize.py"


rule compile_kernels:
    """Fill the cache of compiled code once, before the jobs that use it fan out."""
    output:
        stamp=RUN / "stamps/kernels-{module}-{key}",
    log:
        RUN / "logs/compile_kernels/{module}-{key}.log",
    priority: Priority(compiling)
    conda:
        CONDA
    resources:
        mem_mb=memory(compiling),
        runtime=minutes(compiling),
    params:
        kernels=lambda w: Code(w.module),
    script:
        "../scripts/compile_kernels.py"
