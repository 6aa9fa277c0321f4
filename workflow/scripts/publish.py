from pathlib import Path

from ensemble_lab.run.published import publish
from ensemble_lab.workflow.job import running

with running() as snakemake:
    params = snakemake.params
    publish(params.folder, map(Path, snakemake.input.results), params.destination)
