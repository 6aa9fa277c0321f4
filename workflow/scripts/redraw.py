from pathlib import Path

from ensemble_lab.run.published import redraw
from ensemble_lab.workflow.job import running

with running() as snakemake:
    params = snakemake.params
    for folder in (Path(record).parent for record in snakemake.input.records):
        redraw(folder, params.destination / folder.relative_to(params.published), params.style)
