# Stored files become tables, figures and the summary. These have fixed names, and a keyed stamp.
# They are cheap, so file times count here too: a forced job then reaches the tables.

for stage in plan.stages():

    rule:
        name:
            stage.rule
        input:
            wiring.stage_inputs(stage),
        output:
            [shown(file, stage.category) for file in wiring.outputs(stage)],
        log:
            wiring.path(f"logs/{stage.rule}.log"),
        localrule: stage.local
        conda:
            CONDA
        threads: 1
        resources:
            mem_mb=lambda wildcards, attempt, cost=stage.job.cost: cost.memory(attempt),
            runtime=lambda wildcards, attempt, cost=stage.job.cost: cost.minutes(attempt),
        params:
            order=lambda wildcards, job=stage.job: wiring.order(job),
            python=software.python(),
        shell:
            STEP
