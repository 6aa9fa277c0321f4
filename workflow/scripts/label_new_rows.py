from ensemble_lab.run.models import label_new_rows
from ensemble_lab.run.tables import StoredTables
from ensemble_lab.workflow.job import running

# A user's method may start processes, which import this file again.
if __name__ == "__main__":
    with running() as snakemake:
        tables = StoredTables(folder := snakemake.params.folder)
        for name, given in snakemake.params.sets.items():
            label_new_rows(folder, tables, name, given)
