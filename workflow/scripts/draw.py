from ensemble_lab.run.drawing import draw_study
from ensemble_lab.run.tables import StoredTables
from ensemble_lab.workflow.job import running

with running() as snakemake:
    params = snakemake.params
    draw_study(params.study, params.view, StoredTables(params.folder), params.folder / "figures")
