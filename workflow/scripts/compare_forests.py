import logging

from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.base.store import load, save
from ensemble_lab.data.scaling import Scaling, scaled_parts
from ensemble_lab.studies.strength.guidance import compare_forests
from ensemble_lab.workflow.job import running

with running() as snakemake:
    files, params, rows = snakemake.input, snakemake.params, []
    stored = load(files.table), load(files.splits), load(files.scaling)
    for repeat in params.repeats:
        logging.getLogger("ensemble_lab").info("Growing repeat %d", repeat)
        (parts,) = scaled_parts(*stored, repeat=repeat, prepare=Scaling.fill)
        seed = derive_seed(*params.stream, repeat)
        found = compare_forests(parts, params.trees, seed, params.max_features)
        rows += [{"repeat": repeat, **row} for row in found]
    save(snakemake.output.forests, **{name: [row[name] for row in rows] for name in rows[0]})
