"""Confusion matrices, with recall by class: a page for each set's best method and its control."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from ensemble_lab.base.deferred import pd
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, fit_label, fit_name, notice, sheet
from ensemble_lab.display.wording import percent
from ensemble_lab.studies.comparison.analysis import Analysis
from ensemble_lab.studies.comparison.standings import confusion_matrix, winner
from ensemble_lab.studies.study import Figure, Tables, table
from ensemble_lab.studies.view import Shows, View

_CELL = 0.3  # inches that a count needs
_MOST_NAMED = 40


@table(
    "confusion.csv",
    "dataset method true predicted count",
    "How often each class was taken for each, summed over the repeats that all methods share.",
    page="absent",
)
def confusion(analysis: Analysis) -> pd.DataFrame:
    return analysis.confusion


def figures(view: View) -> Iterator[Figure]:
    caption = (
        "Each set's confusion matrix, with recall by class, for the method with the best score"
    )
    caption += " and for the control." if view.settings["control"] else "."
    if Shows.ANSWER in view.shows:
        yield Figure("confusion", caption, partial(draw, view))


def draw(view: View, tables: Tables) -> list[Plot]:
    plots = []
    for name, rows in tables["confusion"].groupby("dataset", sort=False):
        for method in dict.fromkeys([winner(tables, str(name))[0], view.settings["control"]]):
            if (cells := rows[rows["method"] == method])["count"].any():
                plots.append(_page(cells, f"{view.label(method)} on {name}"))
    return plots or notice("No confusion matrix: cross-fitting needs more than one repeat.")


def _page(cells: pd.DataFrame, title: str) -> Plot:
    counts, recall = confusion_matrix(cells)
    shares, classes = counts.div(counts.sum(axis=1), axis=0).to_numpy(), len(counts)
    side = min(style.width() - 1.7, max(1.3, 1.3 * _CELL * classes))
    names = [fit_name(name, 12, 1) for name in counts.index]
    upright = max(map(len, names)) * 0.06 > side / classes
    figure = sheet(side + 0.7 + 0.06 * upright * max(map(len, names)), side + 1.7)
    axes = figure.subplots()
    edges = np.arange(classes + 1) - 0.5
    axes.pcolormesh(
        edges, edges, shares, cmap="Blues", vmin=0, vmax=1, rasterized=classes > _MOST_NAMED
    )
    axes.invert_yaxis()
    for true, predicted in np.argwhere(counts.to_numpy() * (side / classes >= _CELL)):
        colour = "white" if shares[true, predicted] > 0.6 else style.INK
        text = f"{counts.iloc[true, predicted]}"
        axes.text(
            predicted,
            true,
            text,
            ha="center",
            va="center",
            color=colour,
            size=min(7, 36 / len(text)),
        )
    named = slice(None, None, int(np.ceil(0.11 * classes / side)))
    axes.set_xticks(range(classes)[named], names[named], rotation=90 * upright)
    axes.set_yticks(range(classes)[named], names[named])
    axes.set(xlabel="Predicted class", ylabel="True class")
    figure.suptitle(fit_label(fit_name(title, 80, 1), figure.get_figwidth()), fontsize=8)
    right = axes.secondary_yaxis("right", ylabel="Recall (%)")
    right.set_yticks(range(classes)[named], [percent(each, 0) for each in recall][named])
    return Plot(figure, "Counts are summed over repeats. The shade is the share of the true class.")
