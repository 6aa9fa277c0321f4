from ensemble_lab.seeds import derive_seed
from ensemble_lab.store import load, save
from ensemble_lab.workflow.job import running

with running() as snakemake:
    y, scheme = load(snakemake.input.table)["y"], snakemake.params.scheme
    splits = [
        (repeat, train)
        for repeat in snakemake.params.repeats
        for train in scheme.function.load()(
            y, derive_seed(*snakemake.params.stream, repeat), **scheme.options
        )
    ]
    repeats, train = zip(*splits, strict=True)
    save(snakemake.output.splits, repeats=repeats, train=train)
