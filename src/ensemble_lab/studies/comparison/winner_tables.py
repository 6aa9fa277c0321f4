"""The score of choosing the best method, and the method, if that score beats guessing."""

import math
from typing import Any

import pandas as pd

from ensemble_lab.methods.method import YARDSTICK
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.single_scores import mean_score
from ensemble_lab.studies.comparison.analysis import Choosing
from ensemble_lab.studies.comparison.standings import beats_guessing, standings
from ensemble_lab.studies.comparison.tables import Rows, Sets, errors, scores


def winner(sets: Sets) -> Rows:
    for row in choosing(sets):
        if row["scope"] == "set":
            leader = row["leader"]
            yield row | {"method": leader if beats_guessing(row) and leader != YARDSTICK else ""}


def choosing(sets: Sets) -> Rows:
    """For each set, then for their mean. It is blank where no setting could be chosen fairly."""
    if not sets:
        return
    found = standings({"scores": pd.DataFrame(scores(sets)), "errors": pd.DataFrame(errors(sets))})

    def row(parts: list[Choosing]) -> dict[str, Any]:
        score = mean_score([each.score for each in parts])
        score = score if found.fair else score._replace(value=math.nan)
        low, high = score.interval(METRICS[found.metric].lowest)
        guess = sum(each.blind for each in parts) / len(parts)
        return {
            "metric": found.metric,
            "value": score.value,
            "low": low,
            "high": high,
            "guess": guess,
        }

    by_set = {
        each.dataset: each.choosing[found.metric] for outcomes in sets for each in outcomes.values()
    }
    for name, each in by_set.items():
        yield {"dataset": name, "scope": "set", "leader": found.leader([name])} | row([each])
    yield {"dataset": "", "scope": "mean"} | row([by_set[name] for name in found.sets])
