from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.base.store import load, save
from ensemble_lab.studies.strength.checks import check_relation
from ensemble_lab.workflow.job import running

with running() as snakemake:
    forest, params = load(snakemake.input.votes), snakemake.params
    seed = derive_seed(*params.stream)
    found = check_relation(
        forest["votes"],
        forest["y"],
        params.size,
        subforests=params.subforests,
        seed=seed,
        halvings=params.halvings,
        groups=forest.get("groups"),
    )
    save(snakemake.output.relation, **found)
