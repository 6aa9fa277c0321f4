"""Which method is best, read from the comparison's tables."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from ensemble_lab.metrics import METRICS
from ensemble_lab.report.means import by_set, comparable

Tables = Mapping[str, pd.DataFrame]


class Standings(NamedTuple):
    """``values`` is sets × methods. If not ``fair``, they are errors at test-best settings."""

    metric: str
    values: pd.DataFrame
    fair: bool

    def in_order(self, values: pd.Series) -> pd.Series:
        """The best first; of equals, the one listed first. Those without a value are left out."""
        return values[
            (METRICS[self.metric].sign * values.dropna()).round(12).sort_values(kind="stable").index
        ]


def standings(tables: Tables) -> Standings:
    """By the first metric, unless some method could not be cross-fitted or too few have it."""
    scores, errors = tables["scores"], tables["errors"]
    metric = scores["metric"].iloc[0]
    values = by_set(scores[scores["metric"] == metric], "method", "value")
    if errors["cross_fitted"].isna().any():
        return Standings("error", by_set(errors, "method", "error"), fair=False)
    if values.isna().all(axis=1).any() or comparable(values)[0].empty:
        return Standings("error", by_set(errors, "method", "cross_fitted_shared"), fair=True)
    return Standings(metric, values, fair=True)


def winner(tables: Tables, dataset: str) -> tuple[str, int]:
    """A set's best method, and the place in its grid of the setting to use on new rows."""
    found = standings(tables)
    method = str(found.in_order(found.values.T[dataset]).index[0])

    def settings_in(name: str) -> list[str]:
        table = tables[name]
        return table.loc[
            (table["dataset"] == dataset) & (table["method"] == method), "setting"
        ].tolist()

    return method, settings_in("sensitivity").index(settings_in("errors")[0])


def difference(
    rows: pd.DataFrame, method: str, baseline: str, interval: str = ""
) -> tuple[float, float, float]:
    """The method less the baseline, from rows that have them in either order.

    Its bounds are those whose columns start with ``interval``, or NaN if there are none.
    """
    for row in rows.to_dict("records"):
        low, high = (row.get(interval + end, float("nan")) for end in ("low", "high"))
        if (row["method"], row["baseline"]) == (method, baseline):
            return row["difference"], low, high
        if (row["method"], row["baseline"]) == (baseline, method):
            return -row["difference"], -high, -low
    return float("nan"), float("nan"), float("nan")


def confusion_matrix(cells: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """From one method's rows of ``confusion``: true × predicted counts, and each class's recall."""
    classes = cells["true"].unique()
    counts = cells["count"].to_numpy().reshape(len(classes), -1)
    matrix = pd.DataFrame(counts, index=classes, columns=classes)
    return matrix, counts.diagonal() / matrix.sum(axis=1)
