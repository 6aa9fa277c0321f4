"""Grow Forest-RI and the guided forest on the same split, and measure both as they grow."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ensemble_lab.data.scaling import Parts
from ensemble_lab.models.tree_batch import forest_votes
from ensemble_lab.studies.strength.measures import Measures, Scorer


def compare_forests(
    parts: Parts, trees: Sequence[int], seed: int, max_features: int | str
) -> Iterator[dict[str, Any]]:
    """A row for each forest and number of trees. They share a seed, so only the weights differ."""
    for forest, guided in ("forest", False), ("guided-forest", True):
        votes = forest_votes(
            parts.X_train,
            parts.y_train,
            parts.X_test,
            trees=max(trees),
            max_features=max_features,
            seed=seed,
            guided=guided,
        )
        scorer = Scorer(votes, parts.y_test)
        for size in trees:
            measures = Measures(*scorer.measure(np.arange(size)[None])[:, 0])
            yield {"forest": forest, "trees": size, **measures._asdict()}
