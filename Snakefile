# Two studies of classifier ensembles, from raw data to figures.

from pathlib import Path


configfile: Path(workflow.basedir, "config.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/plan.smk"
include: "workflow/rules/step.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/strength.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/finished.smk"


rule all:
    """Both studies."""
    default_target: True
    input:
        wiring.results(),


rule comparison:
    """Random forest against ECOC: Figure 2 and Table 2."""
    input:
        wiring.results(),


rule strength:
    """Sub-forests: error against correlation over squared strength."""
    input:
        wiring.results(),


rule data:
    """Download, split and scale. Nothing after this needs a network."""
    input:
        wiring.prepared_data(),


with refusing_plainly():
    hooks.check_targets(TARGETS, [known.name for known in workflow.rules])


onstart:
    hooks.claim_folder(plan)
    hooks.drop_default_rate_limit(workflow.scheduler)


onsuccess:
    hooks.show_results(plan)
