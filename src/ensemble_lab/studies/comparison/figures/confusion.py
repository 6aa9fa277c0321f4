"""Confusion matrices, with recall by class: a page for each set's best method and its control."""

import numpy as np
import pandas as pd

from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, fit_label, fit_name, notice, sheet
from ensemble_lab.display.wording import method_name, percent
from ensemble_lab.studies.comparison.standings import confusion_matrix, winner

_CELL = 0.3  # inches that a count needs
_MOST_NAMED = 40


def confusion(
    table: pd.DataFrame,
    scores: pd.DataFrame,
    errors: pd.DataFrame,
    sensitivity: pd.DataFrame,
    control: str | None,
) -> list[Plot]:
    tables = {"scores": scores, "errors": errors, "sensitivity": sensitivity}
    plots = []
    for name, rows in table.groupby("dataset", sort=False):
        for method in dict.fromkeys([winner(tables, str(name))[0], control]):
            if (cells := rows[rows["method"] == method])["count"].any():
                plots.append(_page(cells, f"{method_name(str(method))} on {name}"))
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
