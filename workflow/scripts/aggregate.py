from ensemble_lab.run.tables import write_tables
from ensemble_lab.workflow.job import running

with running() as snakemake:
    params = snakemake.params
    write_tables(params.folder, params.study, params.record)
