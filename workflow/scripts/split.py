from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.base.store import load, save
from ensemble_lab.workflow.job import running

with running() as snakemake:
    table, params = load(snakemake.input.table), snakemake.params
    splits = [
        (repeat, train)
        for repeat in params.repeats
        for train in params.scheme.load()(
            table, derive_seed(*params.stream, repeat), **params.options
        )
    ]
    repeats, train = zip(*splits, strict=True)
    inner = [
        params.inner.load()(table, rows, derive_seed(*params.stream, "inner", repeat))
        for repeat, rows in splits
        if params.inner
    ]
    save(
        snakemake.output.splits, repeats=repeats, train=train, **({"inner": inner} if inner else {})
    )
