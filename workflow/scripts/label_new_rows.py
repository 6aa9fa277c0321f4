from pathlib import Path

from ensemble_lab.base.files import write
from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.display.table_files import to_csv
from ensemble_lab.run.earlier import set_aside
from ensemble_lab.run.tables import StoredTables
from ensemble_lab.studies.comparison.new_rows import label_new_rows
from ensemble_lab.studies.comparison.standings import winner
from ensemble_lab.workflow.job import running

# A user's method may start processes, which import this file again.
if __name__ == "__main__":
    with running() as snakemake:
        params = snakemake.params
        tables = StoredTables(params.folder)
        for (name, given), file in zip(params.sets.items(), snakemake.output.labels, strict=True):
            method, setting = winner(tables, name)
            labels = label_new_rows(
                given["source"],
                given["content"],
                **given["methods"][method],
                setting=setting,
                seed=derive_seed(params.seed, "predict", name, method),
            )
            path, content = Path(file), to_csv(labels).encode()
            if path.exists() and path.read_bytes() != content:
                set_aside(params.folder, [path])
            write(path, content)
