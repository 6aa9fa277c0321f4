# Two studies of classifier ensembles, from raw data to figures.


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/strength.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/report.smk"


report: "workflow/report/workflow.rst"


rule all:
    """Both studies."""
    default_target: True
    input:
        lambda wildcards: reporting.results_of(),


rule comparison:
    """Random forest against ECOC: Figure 2 and Table 2."""
    input:
        lambda wildcards: reporting.results_of("comparison"),


rule strength:
    """Sub-forests: error against correlation over squared strength."""
    input:
        lambda wildcards: reporting.results_of("strength"),


rule data:
    """Download, split and scale. Nothing after this needs a network."""
    input:
        comparison=comparison.prepared_files,
        strength=strength.prepared_files,


onstart:
    hooks.start()


onsuccess:
    hooks.succeed()


onerror:
    hooks.fail()
