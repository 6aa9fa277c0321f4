from pathlib import Path

from ensemble_lab.report.published import redraw
from ensemble_lab.workflow.job import running

with running() as snakemake:
    for record in snakemake.input.records:
        redraw(Path(record).parent)
