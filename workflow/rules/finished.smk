# Targets that work on a finished run. They declare no outputs: theirs are other rules' too.


rule redraw:
    log:
        layout.SCRATCH / "redraw.log",
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=costs.DRAW.memory(1),
        runtime=costs.DRAW.minutes(1),
    params:
        order=lambda wildcards: wiring.order_for("redraw"),
        python=software.python(),
    shell:
        STEP


use rule redraw as reanalyse with:
    log:
        layout.SCRATCH / "reanalyse.log",
    params:
        order=lambda wildcards: wiring.order_for("reanalyse"),
        python=software.python(),


use rule redraw as publish with:
    input:
        wiring.results(),
    log:
        layout.SCRATCH / "publish.log",
    params:
        order=lambda wildcards: wiring.order_for("publish", files=plan.files()),
        python=software.python(),
