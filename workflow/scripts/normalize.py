from ensemble_lab.base.store import load, save
from ensemble_lab.data.scaling import Scaling
from ensemble_lab.workflow.job import running

with running() as snakemake:
    X, splits = load(snakemake.input.table)["X"], load(snakemake.input.splits)
    scalings = [Scaling.of(X[train]) for train in splits["train"]]
    save(
        snakemake.output.scaling,
        repeats=splits["repeats"],
        mean=[scaling.mean for scaling in scalings],
        deviation=[scaling.deviation for scaling in scalings],
    )
