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
        options=lambda w: method(w.method).options(COMPARISON),
        standardise=lambda w: method(w.method).standardise,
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
    """Draw the comparison's figures and set Table 2, from its tables alone."""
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
        figures=studies()["comparison"].figures(COMPARISON),
        texts=studies()["comparison"].texts,
        protocol=protocol("comparison"),
        appearances=appearances(),
        tables_key=lambda w: keyed.key("aggregate_comparison"),
        folder=FOLDER,
        stamp=FOLDER / "stamps/comparison-figures",
    script:
        "../scripts/draw.py"
