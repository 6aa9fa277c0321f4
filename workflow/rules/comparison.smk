# Every method predicts on the same splits, at every setting. The tables read those predictions.

from ensemble_lab.methods.method import appearances
from ensemble_lab.workflow.plans.comparison import ComparisonPlan

comparison = ComparisonPlan(data, FOLDER)


rule train:
    """Fit one method's whole grid on a batch of repeats, and predict their test rows."""
    input:
        unpack(comparison.training_files),
    output:
        # The repeats are not in the key, so that one batch can copy those that another finished.
        predictions=RUN / "predictions/{dataset}/{method}/{repeats}-{key}.npz",
    log:
        RUN / "logs/train/{dataset}/{method}/{repeats}-{key}.log",
    priority: Priority(comparison.training_cost)
    conda:
        CONDA
    resources:
        mem_mb=memory(comparison.training_cost),
        runtime=minutes(comparison.training_cost),
    params:
        fit=lambda w: comparison.method(w.method).fit,
        # The grid: comparison.forest, comparison.ecoc, or the method's entry under `methods`.
        options=lambda w: comparison.options(w.method, scored=comparison.scored),
        prepare=lambda w: data.preparation(w.dataset, comparison.method(w.method).input),
        prepare_options=lambda w: data.preparation_options(
            w.dataset, comparison.method(w.method).input
        ),
        tune=Code("ensemble_lab.methods.tuning:inner_tallies") if comparison.tuned else None,
        users_code=lambda w: comparison.method(w.method).uses,
        stream=lambda w: [SEED, "train", data.names[w.dataset], comparison.names[w.method]],
    script:
        "../scripts/train.py"


rule aggregate_comparison:
    """Choose settings, and work out errors, bias and variance, intervals and ranks."""
    input:
        unpack(comparison.stored_files),
        stamp=keyed.unless_stamped("aggregate_comparison"),
    output:
        tables=table_files(RUN, comparison.study),
    log:
        RUN / "logs/aggregate_comparison.log",
    priority: Priority(comparison.aggregating_cost)
    conda:
        CONDA
    resources:
        mem_mb=memory(comparison.aggregating_cost),
        runtime=minutes(comparison.aggregating_cost),
    params:
        study="comparison",
        record=comparison.record,
        code=comparison.study.tables_code,
        folder=FOLDER,
        stamp=FOLDER / "stamps/comparison-tables",
    script:
        "../scripts/aggregate.py"


rule draw_comparison:
    """Draw the comparison's figures and set its Markdown and LaTeX, from its tables alone."""
    input:
        tables=engine.outputs_of("aggregate_comparison"),
        stamp=keyed.unless_stamped("draw_comparison"),
    output:
        figures=figure_files(RUN, comparison.study.figures(comparison.view), "Comparison figures"),
        texts=[
            update(str(RUN / "tables" / t.file)) for t in comparison.study.texts(comparison.view)
        ],
    log:
        RUN / "logs/draw_comparison.log",
    priority: Priority(comparison.drawing_cost)
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(comparison.drawing_cost),
        runtime=minutes(comparison.drawing_cost),
    params:
        study="comparison",
        view=comparison.view,
        code=comparison.study.figures_code,
        appearances=appearances(),
        tables_key=lambda w: keyed.key("aggregate_comparison"),
        folder=FOLDER,
        stamp=FOLDER / "stamps/comparison-figures",
    script:
        "../scripts/draw.py"


rule label_new_rows:
    """Refit each set's best method on all its rows, and label the set's file to predict."""
    input:
        tables=engine.outputs_of("aggregate_comparison"),
        stamp=keyed.unless_stamped("label_new_rows") if comparison.to_predict else [],
    output:
        labels=[update(str(RUN / file)) for file in comparison.to_predict.values()],
    log:
        RUN / "logs/label_new_rows.log",
    priority: Priority(comparison.refitting_cost)
    conda:
        CONDA
    resources:
        mem_mb=memory(comparison.refitting_cost),
        runtime=minutes(comparison.refitting_cost),
    params:
        sets=comparison.sets_to_predict,
        users_code=lambda w: [comparison.method(name).uses for name in comparison.names],
        tables_key=lambda w: keyed.key("aggregate_comparison"),
        seed=SEED,
        folder=FOLDER,
        stamp=FOLDER / "stamps/comparison-predicted",
    script:
        "../scripts/label_new_rows.py"
