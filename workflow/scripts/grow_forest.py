import logging
from functools import partial

from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.base.store import load, save
from ensemble_lab.data.scaling import scaled_parts
from ensemble_lab.workflow.job import running

# A user's ensemble may start processes, which import this file again.
if __name__ == "__main__":
    with running() as snakemake:
        files, params = snakemake.input, snakemake.params
        stored = load(files.table), load(files.splits), load(files.scaling)
        prepare = partial(params.prepare.load(), **params.prepare_options)
        (parts,) = scaled_parts(*stored, repeat=0, prepare=prepare)
        seed, progress = derive_seed(*params.stream), logging.getLogger("ensemble_lab").info
        members = params.grow.load()(
            parts,
            trees=params.trees,
            max_features=params.max_features,
            seed=seed,
            threads=snakemake.threads,
            progress=progress,
            **params.options,
        )
        arrays = {name: array for name, array in members._asdict().items() if array is not None}
        if "groups" in stored[0]:
            arrays["groups"] = stored[0]["groups"][~parts.train]
        save(snakemake.output.votes, **arrays, y=parts.y_test, train=parts.train, seed=seed)
