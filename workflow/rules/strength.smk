# One forest per set: the searches and the checks read its votes. Guidance has forests of its own.

from ensemble_lab.workflow.plans.strength import StrengthPlan

strength = StrengthPlan(data, FOLDER)
STRENGTH = strength.settings
SEARCH, FAIR, SMALLEST = STRENGTH["search"], STRENGTH["fair"], STRENGTH["sizes"][0]
MAX_FEATURES = "sqrt"


rule grow_forest:
    """Grow one forest or other ensemble, and store every member's votes."""
    input:
        unpack(strength.growing_files),
    output:
        votes=RUN / "votes/{dataset}/{key}.npz",
    log:
        RUN / "logs/grow_forest/{dataset}/{key}.log",
    priority: Priority(strength.growing_cost)
    conda:
        CONDA
    threads: lambda w: strength.growing_threads(w, engine.cores, on_cluster=engine.on_cluster)
    resources:
        mem_mb=memory(strength.growing_cost),
        runtime=minutes(strength.growing_cost),
    params:
        trees=STRENGTH["trees"],
        max_features=MAX_FEATURES,
        grow=lambda w: strength.ensemble.grow,
        options=lambda w: strength.ensemble.options,
        prepare=lambda w: data.preparation(w.dataset, strength.ensemble.input),
        prepare_options=lambda w: data.preparation_options(w.dataset, strength.ensemble.input),
        users_code=lambda w: strength.ensemble.uses,
        stream=lambda w: [SEED, "grow_forest", data.names[w.dataset]],
    script:
        "../scripts/grow_forest.py"


rule select_trees:
    """Search one forest for sub-forests of one size."""
    input:
        votes=strength.votes_file,
        kernels=strength.scoring_kernels,
    output:
        subforests=RUN / "subforests/{dataset}/{size}-{key}.npz",
    log:
        RUN / "logs/select_trees/{dataset}/{size}-{key}.log",
    priority: Priority(strength.searching_cost)
    conda:
        CONDA
    resources:
        mem_mb=memory(strength.searching_cost),
        runtime=minutes(strength.searching_cost),
    params:
        size=lambda w: int(w.size),
        search=SEARCH,
        stream=lambda w: [SEED, "select_trees", data.names[w.dataset], int(w.size)],
    script:
        "../scripts/select_trees.py"


rule search_null:
    """Run the same search on shuffled votes, among which no tree is better than another."""
    input:
        votes=strength.votes_file,
        kernels=strength.scoring_kernels,
    output:
        subforests=RUN / "checks/{dataset}/search-{key}.npz",
    log:
        RUN / "logs/search_null/{dataset}/search-{key}.log",
    priority: Priority(strength.searching_cost)
    conda:
        CONDA
    resources:
        mem_mb=memory(strength.searching_cost),
        runtime=minutes(strength.searching_cost),
    params:
        size=SMALLEST,
        search=SEARCH,
        stream=lambda w: [SEED, "search_null", data.names[w.dataset], SMALLEST],
    script:
        "../scripts/search_null.py"


rule check_relation:
    """Ask whether error follows ρ/s² for more than a mechanical reason."""
    input:
        votes=strength.votes_file,
        kernels=strength.scoring_kernels,
    output:
        relation=RUN / "checks/{dataset}/relation-{key}.npz",
    log:
        RUN / "logs/check_relation/{dataset}/relation-{key}.log",
    priority: Priority(strength.relation_cost)
    conda:
        CONDA
    resources:
        mem_mb=memory(strength.relation_cost),
        runtime=minutes(strength.relation_cost),
    params:
        size=SMALLEST,
        subforests=FAIR["subforests"],
        halvings=FAIR["halvings"],
        stream=lambda w: [SEED, "check_relation", data.names[w.dataset], SMALLEST],
    script:
        "../scripts/check_relation.py"


rule check_selection:
    """Ask whether selected sub-forests do better on rows that the search has not seen."""
    input:
        votes=strength.votes_file,
        kernels=strength.scoring_kernels,
    output:
        selection=RUN / "checks/{dataset}/selection-{key}.npz",
    log:
        RUN / "logs/check_selection/{dataset}/selection-{key}.log",
    priority: Priority(strength.selection_cost)
    conda:
        CONDA
    resources:
        mem_mb=memory(strength.selection_cost),
        runtime=minutes(strength.selection_cost),
    params:
        size=SMALLEST,
        search=SEARCH,
        halvings=FAIR["halvings"],
        baseline=FAIR["baseline"],
        stream=lambda w: [SEED, "check_selection", data.names[w.dataset], SMALLEST],
    script:
        "../scripts/check_selection.py"


rule compare_forests:
    """Grow Forest-RI and the guided forest on a block of splits, and measure both."""
    input:
        unpack(strength.guidance_files),
    output:
        forests=RUN / "forests/{dataset}/{block}-{key}.npz",
    log:
        RUN / "logs/compare_forests/{dataset}/{block}-{key}.log",
    priority: Priority(strength.guiding_cost)
    conda:
        CONDA
    resources:
        mem_mb=memory(strength.guiding_cost),
        runtime=minutes(strength.guiding_cost),
    params:
        repeats=strength.guided_repeats,
        trees=STRENGTH["forests"]["trees"],
        max_features=MAX_FEATURES,
        stream=lambda w: [SEED, "compare_forests", data.names[w.dataset]],
    script:
        "../scripts/compare_forests.py"


rule aggregate_strength:
    """Regress error on ρ/s², and test the held-out results across sets."""
    input:
        unpack(strength.stored_files),
        stamp=keyed.unless_stamped("aggregate_strength"),
    output:
        tables=table_files(RUN, strength.study),
    log:
        RUN / "logs/aggregate_strength.log",
    priority: Priority(strength.aggregating_cost)
    conda:
        CONDA
    resources:
        mem_mb=memory(strength.aggregating_cost),
        runtime=minutes(strength.aggregating_cost),
    params:
        study="strength",
        record=strength.record,
        code=strength.study.tables_code,
        folder=FOLDER,
        stamp=FOLDER / "stamps/strength-tables",
    script:
        "../scripts/aggregate.py"


rule draw_strength:
    """Draw the strength study's figures, from its tables alone."""
    input:
        tables=engine.outputs_of("aggregate_strength"),
        stamp=keyed.unless_stamped("draw_strength"),
    output:
        figures=figure_files(RUN, strength.study.figures(strength.view), "Strength figures"),
    log:
        RUN / "logs/draw_strength.log",
    priority: Priority(strength.drawing_cost)
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(strength.drawing_cost),
        runtime=minutes(strength.drawing_cost),
    params:
        study="strength",
        view=strength.view,
        code=strength.study.figures_code,
        tables_key=lambda w: keyed.key("aggregate_strength"),
        folder=FOLDER,
        stamp=FOLDER / "stamps/strength-figures",
    script:
        "../scripts/draw.py"
