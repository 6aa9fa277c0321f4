from ensemble_lab.seeds import derive_seed
from ensemble_lab.store import load, save
from ensemble_lab.studies.strength.search import best_first, evolve, measures_by_name
from ensemble_lab.workflow.job import running

with running() as snakemake:
    forest, params, generations = load(snakemake.input.votes), snakemake.params, []
    seed = derive_seed(*params.stream)
    for subforests, measures in evolve(
        forest["votes"], forest["y"], params.size, **params.search, objective="error", seed=seed
    ):
        generations.append(measures)
        # Each generation has the best so far.
        best = subforests[best_first(measures, "error")[0]]
    save(snakemake.output.subforests, **measures_by_name(generations), best_trees=best)
