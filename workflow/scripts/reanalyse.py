from pathlib import Path

from ensemble_lab.run.rebuild import reanalyse
from ensemble_lab.workflow.job import running

with running() as snakemake:
    reanalyse(Path(snakemake.input.record).parent, snakemake.params.style)
