# One forest per set: the searches and the checks read its votes. Guidance has forests of its own.


include: "../functions/strength.smk"


rule grow_forest:
    """Grow one forest or other ensemble, and store every member's votes."""
    input:
        unpack(forest_files),
    output:
        votes=RUN / "votes/{dataset}/{key}.npz",
    log:
        RUN / "logs/grow_forest/{dataset}/{key}.log",
    priority: Priority(growing)
    conda:
        CONDA
    threads: forest_threads
    resources:
        mem_mb=memory(growing),
        runtime=minutes(growing),
    params:
        trees=STRENGTH["trees"],
        max_features=MAX_FEATURES,
        grow=lambda w: ensemble().grow,
        options=lambda w: ensemble().options,
        prepare=lambda w: preparation(w.dataset, ensemble().input),
        prepare_options=lambda w: input_options(w.dataset, ensemble().input),
        users_code=lambda w: ensemble().uses,
        stream=lambda w: [SEED, "grow_forest", DATASET_NAMES[w.dataset]],
    script:
        "../scripts/grow_forest.py"


rule select_trees:
    """Search one forest for sub-forests of one size."""
    input:
        votes=votes_file,
        kernels=scoring_kernels,
    output:
        subforests=RUN / "subforests/{dataset}/{size}-{key}.npz",
    log:
        RUN / "logs/select_trees/{dataset}/{size}-{key}.log",
    priority: Priority(searching)
    conda:
        CONDA
    resources:
        mem_mb=memory(searching),
        runtime=minutes(searching),
    params:
        size=lambda w: int(w.size),
        search=SEARCH,
        stream=lambda w: [SEED, "select_trees", DATASET_NAMES[w.dataset], int(w.size)],
    script:
        "../scripts/select_trees.py"


rule search_null:
    """Run the same search on shuffled votes, among which no tree is better than another."""
    input:
        votes=votes_file,
        kernels=scoring_kernels,
    output:
        subforests=RUN / "checks/{dataset}/search-{key}.npz",
    log:
        RUN / "logs/search_null/{dataset}/search-{key}.log",
    priority: Priority(searching)
    conda:
        CONDA
    resources:
        mem_mb=memory(searching),
        runtime=minutes(searching),
    params:
        size=SMALLEST,
        search=SEARCH,
        stream=lambda w: [SEED, "search_null", DATASET_NAMES[w.dataset], SMALLEST],
    script:
        "../scripts/search_null.py"


rule check_relation:
    """Ask whether error follows ρ/s² for more than a mechanical reason."""
    input:
        votes=votes_file,
        kernels=scoring_kernels,
    output:
        relation=RUN / "checks/{dataset}/relation-{key}.npz",
    log:
        RUN / "logs/check_relation/{dataset}/relation-{key}.log",
    priority: Priority(relating)
    conda:
        CONDA
    resources:
        mem_mb=memory(relating),
        runtime=minutes(relating),
    params:
        size=SMALLEST,
        subforests=FAIR["subforests"],
        halvings=FAIR["halvings"],
        stream=lambda w: [SEED, "check_relation", DATASET_NAMES[w.dataset], SMALLEST],
    script:
        "../scripts/check_relation.py"


rule check_selection:
    """Ask whether selected sub-forests do better on rows that the search has not seen."""
    input:
        votes=votes_file,
        kernels=scoring_kernels,
    output:
        selection=RUN / "checks/{dataset}/selection-{key}.npz",
    log:
        RUN / "logs/check_selection/{dataset}/selection-{key}.log",
    priority: Priority(halving)
    conda:
        CONDA
    resources:
        mem_mb=memory(halving),
        runtime=minutes(halving),
    params:
        size=SMALLEST,
        search=SEARCH,
        halvings=FAIR["halvings"],
        baseline=FAIR["baseline"],
        stream=lambda w: [SEED, "check_selection", DATASET_NAMES[w.dataset], SMALLEST],
    script:
        "../scripts/check_selection.py"


rule compare_forests:
    """Grow Forest-RI and the guided forest on a block of splits, and measure both."""
    input:
        unpack(guidance_files),
    output:
        forests=RUN / "forests/{dataset}/{block}-{key}.npz",
    log:
        RUN / "logs/compare_forests/{dataset}/{block}-{key}.log",
    priority: Priority(guiding)
    conda:
        CONDA
    resources:
        mem_mb=memory(guiding),
        runtime=minutes(guiding),
    params:
        repeats=forest_repeats,
        trees=FORESTS["trees"],
        max_features=MAX_FEATURES,
        stream=lambda w: [SEED, "compare_forests", DATASET_NAMES[w.dataset]],
    script:
        "../scripts/compare_forests.py"


rule aggregate_strength:
    """Regress error on ρ/s², and test the held-out results across sets."""
    input:
        unpack(stored("strength", strength_files)),
        stamp=keyed.unless_stamped("aggregate_strength"),
    output:
        tables=table_files(studies()["strength"]),
    log:
        RUN / "logs/aggregate_strength.log",
    priority: Priority(aggregating_subforests)
    conda:
        CONDA
    resources:
        mem_mb=memory(aggregating_subforests),
        runtime=minutes(aggregating_subforests),
    params:
        record=strength_record,
        read=studies()["strength"].read,
        tables=studies()["strength"].tables,
        folder=FOLDER,
        stamp=FOLDER / "stamps/strength-tables",
    script:
        "../scripts/aggregate.py"


rule draw_strength:
    """Draw the strength study's figures, from its tables alone."""
    input:
        tables=made_by("aggregate_strength"),
        stamp=keyed.unless_stamped("draw_strength"),
    output:
        figures=figure_files(studies()["strength"]),
    log:
        RUN / "logs/draw_strength.log",
    priority: Priority(drawing_strength)
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(drawing_strength),
        runtime=minutes(drawing_strength),
    params:
        study="strength",
        figures=figures_of("strength"),
        texts=studies()["strength"].texts(STRENGTH),
        protocol=protocol("strength"),
        tables_key=lambda w: keyed.key("aggregate_strength"),
        folder=FOLDER,
        stamp=FOLDER / "stamps/strength-figures",
    script:
        "../scripts/draw.py"
