from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.base.store import load, save
from ensemble_lab.studies.strength.search import recorded_search
from ensemble_lab.workflow.job import running

with running() as snakemake:
    forest, params = load(snakemake.input.votes), snakemake.params
    seed = derive_seed(*params.stream)
    found = recorded_search(forest["votes"], forest["y"], params.size, params.search, seed)
    save(snakemake.output.subforests, **found)
