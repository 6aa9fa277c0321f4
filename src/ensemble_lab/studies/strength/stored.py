"""Load the strength study's stored files, as a run's record lists them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ensemble_lab.base.deferred import pd
from ensemble_lab.base.store import leaves, load
from ensemble_lab.studies.strength.measures import Measures, strength_correlation

Record = dict[str, Any]


@dataclass(frozen=True)
class StrengthResults:
    """What the study stores for one set."""

    forest: dict[str, float]  # error, strength and correlation of the whole forest
    trees: int
    # By size: generation, error, strength and correlation, or their file. A search can be large.
    clouds: dict[int, pd.DataFrame | Path]
    relation: dict[str, float]  # of check_relation, at the smallest size
    selection: pd.DataFrame  # of check_selection, at the smallest size
    forests: pd.DataFrame | None = None  # of compare_forests, for each repeat
    null_cloud: pd.DataFrame | Path | None = None  # of the search on shuffled votes


class Results(NamedTuple):
    sets: dict[str, StrengthResults]
    not_public: list[str]
    sizes: list[int]

    def forest_means(self) -> Iterator[dict[str, Any]]:
        """Over the splits; one that is undefined on any split stays so."""
        for name, result in self.sets.items():
            if result.forests is not None:
                for (forest, trees), rows in result.forests.groupby(["forest", "trees"]):
                    means = rows[list(Measures._fields)].mean(skipna=False)
                    yield {"dataset": name, "forest": forest, "trees": trees, **means}


def read(folder: Path, record: Record) -> Results:
    sets = {}
    for dataset in record["datasets"]:
        forest, searches = load(folder / dataset["votes"]), dataset["subforests"]
        grown = [pd.DataFrame(load(folder / file)) for file in dataset["forests"]]
        sets[dataset["name"]] = StrengthResults(
            forest=strength_correlation(forest["votes"], forest["y"])._asdict(),
            trees=len(forest["votes"]),
            clouds={int(size): folder / searches[size] for size in searches},
            relation={name: float(r) for name, r in load(folder / dataset["relation"]).items()},
            selection=pd.DataFrame(load(folder / dataset["selection"])),
            forests=pd.concat(grown) if grown else None,
            null_cloud=folder / file if (file := dataset["search_null"]) else None,
        )
    return Results(sets, record["not_public"], record["sizes"])


def finished_part(record: Record, exists: Callable[[str], bool]) -> tuple[Record, list[str]]:
    sets = record["datasets"]
    whole = [each for each in sets if all(map(exists, leaves(each | {"name": []})))]
    left_out = [f"the data set {each['name']}" for each in sets if each not in whole]
    return record | {"datasets": whole}, left_out
