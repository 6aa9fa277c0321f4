from ensemble_lab.display.rendering import write_figures
from ensemble_lab.workflow.job import running

with running() as snakemake:
    params, folder = snakemake.params, snakemake.params.folder
    write_figures(
        folder, folder / "figures", params.study, params.figures, params.texts, params.protocol
    )
