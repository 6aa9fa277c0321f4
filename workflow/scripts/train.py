from functools import partial
from pathlib import Path

from ensemble_lab.base.store import load
from ensemble_lab.data.scaling import scaled_parts
from ensemble_lab.methods.training import train_batch
from ensemble_lab.workflow.job import running

# A user's method may start processes, which import this file again.
if __name__ == "__main__":
    with running() as snakemake:
        files, params = snakemake.input, snakemake.params
        stored = load(files.table), load(files.splits), load(files.scaling)
        prepare = partial(params.prepare.load(), **params.prepare_options)
        parts = partial(scaled_parts, *stored, prepare=prepare)
        fit = partial(params.fit.load(), **params.options)
        tune = params.tune and partial(params.tune.load(), stored[0], prepare, fit)
        train_batch(Path(snakemake.output.predictions), fit, parts, params.stream, tune)
