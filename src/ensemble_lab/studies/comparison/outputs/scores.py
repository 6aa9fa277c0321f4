"""Each metric by data set and method, with its intervals."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from ensemble_lab.base.words import joined
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, notice, sheet
from ensemble_lab.display.dots import (
    add_dots,
    dot_plots,
    label_below,
    name_rows,
    row_height,
    row_name,
)
from ensemble_lab.display.wording import metric_title
from ensemble_lab.stats.means import by_set, notes_of
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.studies.comparison.analysis import Analysis
from ensemble_lab.studies.comparison.score_tables import scores_latex, scores_markdown
from ensemble_lab.studies.study import Figure, Rows, Tables, Text, table
from ensemble_lab.studies.view import Shows, View


@table(
    "scores.csv",
    "dataset method metric value low high note",
    "Each metric by data set and method, at fairly chosen settings, with its 95% interval.",
)
def scores(analysis: Analysis) -> Rows:
    methods = analysis.methods[["dataset", "method", "cross_fitted", "scored"]]
    for row in analysis.scores.merge(methods, how="left").to_dict("records"):
        metric = METRICS[row["metric"]]
        low, high = row["score"].interval(metric.lowest, metric.highest)
        yield row | {"low": low, "high": high, "note": _why_blank(row)}


def _why_blank(row: Mapping[Any, Any]) -> str:
    label = METRICS[row["metric"]].label
    if not np.isnan(row["value"]):
        return ""
    if np.isnan(row["cross_fitted"]):
        return "Cross-fitting needs more than one repeat."
    if not row["scored"]:
        return f"A method without predict_proba or decision_function has no {label}."
    return f"{label} needs scores for a test part that holds two classes."


def texts(view: View) -> Iterator[Text]:
    yield Text("scores.md", partial(scores_markdown, view))
    for place, name in enumerate(view.settings["metrics"]):
        yield Text(
            f"scores_{name}.tex" if place else "scores.tex", partial(scores_latex, view, name)
        )


def figures(view: View) -> Iterator[Figure]:
    """A run that is not set beside the paper has one metric in its bars already."""
    metrics, rerun = view.settings["metrics"], Shows.PAPER in view.shows
    for name in metrics:
        if name != "error" or Shows.PAPER | Shows.ANSWER in view.shows:
            label = METRICS[name].label
            yield Figure(
                f"scores_{name}",
                f"The {view.fair} {label} by data set and method, with 95% intervals.",
                partial(draw, view, name),
                unfolded=name == metrics[0] and (rerun or "error" in metrics),
            )


def draw(view: View, metric: str, tables: Tables) -> list[Plot]:
    rows = tables["scores"][tables["scores"]["metric"] == metric]
    if rows["value"].isna().all():
        return notice(joined(f"No {METRICS[metric].label} to show.", *notes_of(rows)))
    scale = 100 if METRICS[metric].in_percent else 1
    values, low, high = (
        scale * by_set(rows, "method", column).rename(columns=view.label)
        for column in ("value", "low", "high")
    )
    looks = style.labelled_looks(rows["method"], view.label)
    note = joined(f"Settings are {view.fair}. Lines: 95% intervals.", *notes_of(rows))
    if len(values) > 1:
        return dot_plots(values, looks, metric_title(metric), note, intervals=(low, high))
    names = [row_name(name) for name in looks]
    figure = sheet(0.7 + row_height(names) * max(len(names), 3), 5)
    axes = figure.subplots()
    name_rows(axes, names)
    for row, (name, look) in enumerate(looks.items()):
        axes.hlines([row], low[name], high[name], color=look.colour)
        add_dots(axes, values[name], [row], look)
    label_below(axes, metric_title(metric))
    return [Plot(figure, note)]
