from ensemble_lab.run.summary import close_run
from ensemble_lab.workflow.job import running

with running() as snakemake:
    close_run(snakemake.params.folder, snakemake.params.run)
