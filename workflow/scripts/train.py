from pathlib import Path

from ensemble_lab.methods.training import train
from ensemble_lab.workflow.job import running

# A user's method may start processes, which import this file again.
if __name__ == "__main__":
    with running() as snakemake:
        train(Path(snakemake.output.predictions), snakemake.input, dict(snakemake.params.items()))
