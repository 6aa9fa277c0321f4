from pathlib import Path

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.keys import digest
from ensemble_lab.base.store import save
from ensemble_lab.workflow.job import running

with running() as snakemake:
    params = snakemake.params
    if params.own_table:
        from ensemble_lab.data.user_tables.read import read_table

        table = read_table(**params.own_table).table
    else:
        from ensemble_lab.data.load import load_table, mirror_folder

        mirror, cache = mirror_folder(params.mirror), Path("resources")
        table = load_table(params.name, sources=params.sources, mirror=mirror, cache=cache)
    if [table.fingerprint(), digest(table.classes) if params.own_table else ""] != params.content:
        raise InputError(
            f"The data of {params.name} changed while this run was under way. Start it again."
        )
    save(snakemake.output.table, X=table.X, y=table.y, classes=table.classes, **table.partitions())
