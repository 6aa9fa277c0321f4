from ensemble_lab.run.tables import write_tables
from ensemble_lab.studies.study import studies
from ensemble_lab.workflow.job import running

with running() as snakemake:
    params, study = snakemake.params, studies()[snakemake.params.study]
    write_tables(params.folder, study, study.read(params.folder, params.record))
