from pathlib import Path

from ensemble_lab.base.files import write
from ensemble_lab.methods.training import train
from ensemble_lab.workflow.job import do_each, running

with running() as snakemake:
    do_each(snakemake.params.other_jobs, lambda path, params: train(path, snakemake.input, params))
    write(Path(snakemake.output.stamp), "")
