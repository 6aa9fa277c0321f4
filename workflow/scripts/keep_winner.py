from pathlib import Path

from ensemble_lab.run.models import keep_winner
from ensemble_lab.workflow.job import running

# A user's method may start processes, which import this file again.
if __name__ == "__main__":
    with running() as snakemake:
        params = snakemake.params
        keep_winner(Path(snakemake.output.findings), params.record, params.model, params.fitting)
