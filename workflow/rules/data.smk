# Raw files become tables, splits and scalings, on the submit host: it has the network.


rule fetch:
    """Download a catalogue set or read a user's table, and check its fingerprint."""
    output:
        table=RUN / "data/{dataset}/{key}.npz",
    log:
        RUN / "logs/fetch/{dataset}/{key}.log",
    priority: Priority(data.preparing_cost)
    localrule: True
    conda:
        CONDA
    resources:
        **requests(data.preparing_cost),
    params:
        # The key is this alone: neither the source nor the reader can change the table.
        content=lambda w: [data.dataset(w.dataset).fingerprint, data.dataset(w.dataset).labels],
        name=lambda w: data.names[w.dataset],
        own_table=lambda w: data.entry(w.dataset),
        sources=SETTINGS["sources"],
        mirror=lambda w: SETTINGS["mirror"],
    script:
        "../scripts/fetch.py"


rule split:
    """Draw a block of repeated splits into training and test rows."""
    input:
        table=lambda w: keyed.file("fetch", dataset=w.dataset),
    output:
        splits=RUN / "splits/{dataset}/{study}-{block}-{key}.npz",
    log:
        RUN / "logs/split/{dataset}/{study}-{block}-{key}.log",
    priority: Priority(data.preparing_cost)
    localrule: True
    conda:
        CONDA
    resources:
        **requests(data.preparing_cost),
    params:
        scheme=lambda w: data.scheme(w.dataset, w.study).function,
        options=lambda w: data.scheme(w.dataset, w.study).options,
        inner=data.inner_splitter,
        repeats=data.repeats_in_block,
        stream=lambda w: [SEED, "split", w.study, data.names[w.dataset]],
    script:
        "../scripts/split.py"


rule normalize:
    """Take each split's means and deviations from its training rows."""
    input:
        table=lambda w: keyed.file("fetch", dataset=w.dataset),
        splits=lambda w: keyed.file("split", dataset=w.dataset, study=w.study, block=w.block),
    output:
        scaling=RUN / "scaling/{dataset}/{study}-{block}-{key}.npz",
    log:
        RUN / "logs/normalize/{dataset}/{study}-{block}-{key}.log",
    priority: Priority(data.preparing_cost)
    localrule: True
    conda:
        CONDA
    resources:
        **requests(data.preparing_cost),
    script:
        "../scripts/normalize.py"


rule compile_kernels:
    """Fill the cache of compiled code once, before the jobs that use it fan out."""
    output:
        stamp=RUN / "stamps/kernels-{module}-{key}",
    log:
        RUN / "logs/compile_kernels/{module}-{key}.log",
    priority: Priority(data.compiling_cost)
    conda:
        CONDA
    resources:
        **requests(data.compiling_cost),
    params:
        kernels=lambda w: Code(w.module),
    script:
        "../scripts/compile_kernels.py"
