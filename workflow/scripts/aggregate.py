from ensemble_lab.display.table_files import write_tables
from ensemble_lab.workflow.job import running

with running() as snakemake:
    params = snakemake.params
    write_tables(params.folder, params.tables, params.read.load()(params.folder, params.record))
