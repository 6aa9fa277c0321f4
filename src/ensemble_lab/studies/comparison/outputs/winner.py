"""The score of choosing the best method, and the method, if that score beats guessing."""

from __future__ import annotations

import math
from typing import Any

from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.single_scores import mean_score
from ensemble_lab.studies.comparison.analysis import Analysis
from ensemble_lab.studies.comparison.standings import is_won, standings
from ensemble_lab.studies.study import Rows, table


@table(
    "winner.csv",
    "dataset method metric value low high",
    "Each set's best method, if choosing one beats guessing. The score, with its 95% interval, "
    "is that of choosing: on rows that had no part in the choice.",
)
def winner(analysis: Analysis) -> Rows:
    *sets, _ = choosing.rows(analysis)
    return (row | {"method": row["leader"] if is_won(row, row["leader"]) else ""} for row in sets)


@table(
    "choosing.csv",
    "dataset metric value low high guess scope",
    "The score of choosing the best method beside the best that guessing gets, by data set "
    "and for their mean.",
)
def choosing(analysis: Analysis) -> Rows:
    """It is blank where no setting could be chosen fairly."""
    found = standings({"scores": analysis.scores, "errors": analysis.methods})
    by_set = analysis.choosing[analysis.choosing["metric"] == found.metric].set_index("dataset")

    def mean_over(sets: list[str]) -> dict[str, Any]:
        score = mean_score([*by_set["score"][sets]])
        score = score if found.fair else score._replace(value=math.nan)
        low, high = score.interval(METRICS[found.metric].lowest, METRICS[found.metric].highest)
        guess = sum(by_set["guess"][sets]) / len(sets)
        return {
            "metric": found.metric,
            "value": score.value,
            "low": low,
            "high": high,
            "guess": guess,
        }

    for name in by_set.index:
        yield {"dataset": name, "scope": "set", "leader": found.leader([name])} | mean_over([name])
    yield {"dataset": "", "scope": "mean"} | mean_over(found.sets)
