# How every job runs. The other rules inherit this one and name their files.

STEP = "printf %s {params.order:q} | {params.python} -m ensemble_lab.steps {log:q} {threads}"


wildcard_constraints:
    key="[0-9a-f]{12}",
    dataset="[a-z0-9_-]+",
    method="[a-z0-9_-]+",
    kernel="network|subforest",


rule _step:
    # A key covers all that the inputs were made from, so their times say nothing.
    input:
        ancient(lambda wildcards: wiring.inputs(wiring.job(wildcards))),
    log:
        wiring.path("logs/step.log"),
    # The longest jobs start first.
    priority: lambda wildcards: wiring.job(wildcards).cost.priority
    conda:
        CONDA
    threads: lambda wildcards: min(wiring.job(wildcards).cost.threads, most_threads())
    resources:
        mem_mb=lambda wildcards, attempt: wiring.job(wildcards).cost.memory(attempt),
        runtime=lambda wildcards, attempt: wiring.job(wildcards).cost.minutes(attempt),
    params:
        order=lambda wildcards: wiring.order(wiring.job(wildcards)),
        python=software.python(),
    shell:
        STEP


use rule _step as compile_kernels with:
    output:
        wiring.path(layout.KERNELS),
    log:
        wiring.log("compile_kernels", layout.KERNELS),
