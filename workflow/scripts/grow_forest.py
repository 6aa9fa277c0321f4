import logging

from ensemble_lab.data.scaling import Scaling, scaled_parts
from ensemble_lab.models.tree_batch import forest_votes
from ensemble_lab.seeds import derive_seed
from ensemble_lab.store import load, save
from ensemble_lab.workflow.job import running

with running() as snakemake:
    files, params = snakemake.input, snakemake.params
    stored = load(files.table), load(files.splits), load(files.scaling)
    (parts,) = scaled_parts(*stored, repeat=0, prepare=Scaling.fill)
    votes = forest_votes(
        parts.X_train,
        parts.y_train,
        parts.X_test,
        trees=params.trees,
        max_features=params.max_features,
        seed=derive_seed(*params.stream),
        threads=snakemake.threads,
        progress=logging.getLogger("ensemble_lab").info,
    )
    groups = {name: rows[~parts.train] for name, rows in stored[0].items() if name == "groups"}
    save(snakemake.output.votes, votes=votes, y=parts.y_test, **groups)
