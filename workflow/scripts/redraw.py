from pathlib import Path

from ensemble_lab.report.rebuild import redraw
from ensemble_lab.workflow.job import running

with running() as snakemake:
    redraw(Path(snakemake.input.record).parent)
