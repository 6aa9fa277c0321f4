# Every method predicts on the same splits, at every setting. The tables read those predictions.


include: "../functions/comparison.smk"


rule train:
    """Fit one method's whole grid on a batch of repeats, and predict their test rows."""
    input:
        unpack(training_files),
    output:
        # The repeats are not in the key, so that one batch can copy those that another finished.
        predictions=RUN / "predictions/{dataset}/{method}/{repeats}-{key}.npz",
    log:
        RUN / "logs/train/{dataset}/{method}/{repeats}-{key}.log",
    priority: Priority(training)
    conda:
        CONDA
    resources:
        mem_mb=memory(training),
        runtime=minutes(training),
    params:
        fit=lambda w: method(w.method).fit,
        options=lambda w: fit_options(w.method, scored=SCORED),
        prepare=lambda w: preparation(w.dataset, method(w.method).input),
        prepare_options=lambda w: input_options(w.dataset, method(w.method).input),
        tune=Code("ensemble_lab.methods.tuning:inner_tallies") if TUNED else None,
        users_code=lambda w: method(w.method).uses,
        stream=lambda w: [SEED, "train", DATASET_NAMES[w.dataset], METHOD_NAMES[w.method]],
    script:
        "../scripts/train.py"


rule aggregate_comparison:
    """Choose settings, and work out errors, bias and variance, intervals and ranks."""
    input:
        unpack(stored("comparison", comparison_files)),
        stamp=keyed.unless_stamped("aggregate_comparison"),
    output:
        tables=table_files(studies()["comparison"]),
    log:
        RUN / "logs/aggregate_comparison.log",
    priority: Priority(aggregating_predictions)
    conda:
        CONDA
    resources:
        mem_mb=memory(aggregating_predictions),
        runtime=minutes(aggregating_predictions),
    params:
        record=comparison_record,
        read=studies()["comparison"].read,
        tables=studies()["comparison"].tables,
        folder=FOLDER,
        stamp=FOLDER / "stamps/comparison-tables",
    script:
        "../scripts/aggregate.py"


rule draw_comparison:
    """Draw the comparison's figures and set its Markdown and LaTeX, from its tables alone."""
    input:
        tables=made_by("aggregate_comparison"),
        stamp=keyed.unless_stamped("draw_comparison"),
    output:
        figures=figure_files(studies()["comparison"]),
        texts=text_files(studies()["comparison"]),
    log:
        RUN / "logs/draw_comparison.log",
    priority: Priority(drawing_comparison)
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(drawing_comparison),
        runtime=minutes(drawing_comparison),
    params:
        study="comparison",
        figures=figures_of("comparison"),
        texts=studies()["comparison"].texts(COMPARISON),
        protocol=protocol("comparison"),
        appearances=appearances(),
        tables_key=lambda w: keyed.key("aggregate_comparison"),
        folder=FOLDER,
        stamp=FOLDER / "stamps/comparison-figures",
    script:
        "../scripts/draw.py"


rule label_new_rows:
    """Refit each set's best method on all its rows, and label the set's file to predict."""
    input:
        tables=made_by("aggregate_comparison"),
        stamp=keyed.unless_stamped("label_new_rows") if TO_PREDICT else [],
    output:
        labels=[update(str(RUN / file)) for file in TO_PREDICT.values()],
    log:
        RUN / "logs/label_new_rows.log",
    priority: Priority(refitting)
    conda:
        CONDA
    resources:
        mem_mb=memory(refitting),
        runtime=minutes(refitting),
    params:
        sets=sets_to_predict,
        needed=WINNER_TABLES,
        users_code=lambda w: [method(name).uses for name in METHOD_NAMES],
        tables_key=lambda w: keyed.key("aggregate_comparison"),
        seed=SEED,
        folder=FOLDER,
        stamp=FOLDER / "stamps/comparison-predicted",
    script:
        "../scripts/label_new_rows.py"
