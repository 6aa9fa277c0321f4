from pathlib import Path

from ensemble_lab.base.files import write
from ensemble_lab.workflow.job import running

with running() as snakemake:
    snakemake.params.kernels.load()
    write(Path(snakemake.output.stamp), "")
