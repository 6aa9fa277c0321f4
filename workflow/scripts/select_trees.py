from ensemble_lab.seeds import derive_seed
from ensemble_lab.store import load, save
from ensemble_lab.studies.strength.search import evolve, measures_by_name
from ensemble_lab.workflow.job import running

with running() as snakemake:
    forest, params = load(snakemake.input.votes), snakemake.params
    seed = derive_seed(*params.stream)
    steps = evolve(
        forest["votes"], forest["y"], params.size, **params.search, objective="error", seed=seed
    )
    save(snakemake.output.subforests, **measures_by_name([measures for _, measures in steps]))
