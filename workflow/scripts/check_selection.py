from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.base.store import load, save
from ensemble_lab.studies.strength.checks import check_selection
from ensemble_lab.studies.strength.members import unpacked
from ensemble_lab.workflow.job import running

with running() as snakemake:
    forest, params = load(snakemake.input.votes), snakemake.params
    found = check_selection(
        forest["votes"],
        forest["y"],
        params.size,
        halvings=params.halvings,
        subforests=params.baseline,
        search=params.search,
        seed=derive_seed(*params.stream),
        groups=forest.get("groups"),
        marks=unpacked(forest["out_of_bag"]) if "out_of_bag" in forest else None,
    )
    save(snakemake.output.selection, **{str(name): found[name].tolist() for name in found})
