"""ECOC with and without each of the two things that ECOC-BW adds."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ensemble_lab.stats.choice import Choice, Grid
from ensemble_lab.stats.influence import mean_measures
from ensemble_lab.stats.intervals import Design
from ensemble_lab.stats.metrics import METRICS, Metric
from ensemble_lab.stats.tallies import Classes

# The method whose networks each variant has, and whether it takes their other weighting.
VARIANTS = {
    "neither": ("ecoc", False),
    "bootstrap only": ("ecoc-bw", True),
    "weights only": ("ecoc", True),
    "both": ("ecoc-bw", False),
}


def ablate(
    grids: Mapping[tuple[str, bool], Grid],
    choose: Callable[..., Choice],
    metric: Metric,
    groups: Classes | None,
) -> list[dict[str, Any]]:
    """Each stored variant's fair error, and the estimate of that less the first variant's."""
    # The other weighting has no scores, and all must choose in the same way.
    metric, errors = METRICS["error"] if metric.needs_scores else metric, {}
    for variant, key in VARIANTS.items():
        if key in grids:
            grid = replace(grids[key], scores=None)
            picks = grid.picks(choose(grid, metric=metric))
            errors[variant] = mean_measures(picks, grid.y, grid.classes, [])["error"]
    if not errors:
        return []
    design, first = Design(grid.splits, groups), next(iter(errors.values()))
    changes = [design.estimate(each.minus(first)) for each in errors.values()]
    # The first is set against itself.
    changes[0] = changes[0]._replace(step=0)
    return [
        {"variant": name, "error": each.value, "estimate": change}
        for (name, each), change in zip(errors.items(), changes, strict=True)
    ]
