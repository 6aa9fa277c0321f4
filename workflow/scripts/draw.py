from ensemble_lab.run.drawing import draw_study
from ensemble_lab.workflow.job import running

with running() as snakemake:
    params = snakemake.params
    draw_study(params.folder, params.study, params.view, into=params.folder / "figures")
