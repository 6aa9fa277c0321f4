from ensemble_lab.seeds import derive_seed
from ensemble_lab.store import load, save
from ensemble_lab.studies.strength.search import select_trees
from ensemble_lab.workflow.job import running

with running() as snakemake:
    forest, params = load(snakemake.input.votes), snakemake.params
    seed = derive_seed(*params.stream)
    found = select_trees(
        forest["votes"], forest["y"], params.size, **params.search, random_state=seed
    )
    measures = ("generation", "error", "strength", "correlation")
    save(snakemake.output.subforests, **{name: found[name].to_numpy() for name in measures})
