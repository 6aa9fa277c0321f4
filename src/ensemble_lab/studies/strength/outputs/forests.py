"""How guidance moves strength and correlation, and what that does to the error."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ensemble_lab.base.deferred import Axes, mpl, pd
from ensemble_lab.base.words import counted
from ensemble_lab.display import style
from ensemble_lab.display.canvas import PAGE_HEIGHT, Plot, add_legend, paged, sheet
from ensemble_lab.display.dots import (
    add_dots,
    cover,
    dodged_rows,
    mark_zero,
    name_rows,
    row_height,
    row_name,
)
from ensemble_lab.display.wording import percent
from ensemble_lab.studies.strength.gains import both_forests
from ensemble_lab.studies.strength.stored import Results
from ensemble_lab.studies.study import Figure, Rows, Tables, table
from ensemble_lab.studies.view import Shows, View

# With the side of zero that is better.
_TITLES = {
    "strength": "Strength s\nbetter →",
    "correlation": "Correlation ρ\n← better",
    "ratio": "ρ/s²\n← better",
    "error": "Test error\n← better",
}
_MOST_SIZES = 4


@table(
    "forests.csv",
    "dataset forest trees error strength correlation",
    "Forest-RI and the guided forest as they grow: means over splits, on the test rows.",
)
def forests(results: Results) -> Rows:
    return results.forest_means()


def figures(view: View) -> Iterator[Figure]:
    caption = (
        "What does guidance do? The guided forest against Forest-RI on the same splits: the change "
        "in strength, in correlation, in their ratio and in the test error."
    )
    if view.settings["forests"]["repeats"]:
        yield Figure("forests", caption, draw, unfolded=Shows.PAPER in view.shows, remarked=False)


def draw(tables: Tables) -> list[Plot]:
    means = tables["forests"]
    every = np.sort(means["trees"].unique())
    sizes = every[np.unique(np.linspace(len(every) - 1, 0, _MOST_SIZES).round().astype(int))]
    changes = pd.concat({size: _changes(*both_forests(means, size)) for size in sizes}, axis=1)
    plain, guided = (each["error"] for each in both_forests(means, sizes[-1]))
    errors = [f"{percent(a, 2)} → {percent(b, 2)}" for a, b in zip(plain, guided, strict=True)]
    names = [row_name(name) for name in changes.index]
    height = max(row_height(names), 0.26)
    note = (
        "The guided forest's value as a change from plain Forest-RI's. Both are means over the "
        "same splits, on the test rows."
    )
    if changes.isna().any(axis=None):
        note += " A mark is missing where the change is undefined."
    plots = []
    for measures in paged(list(_TITLES), 1 if style.narrow() else len(_TITLES)):
        for page in paged(range(len(names)), PAGE_HEIGHT / height):
            figure = sheet(1.05 + height * max(len(page), 3))
            panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
            for axes, measure in zip(panels, measures, strict=True):
                name_rows(axes, [names[row] for row in page])
                values = pd.DataFrame({size: changes[size, measure] for size in sizes})
                handles = _draw_panel(axes, values, page, _TITLES[measure])
            if "error" in measures:
                _list_errors(panels[-1], [errors[row] for row in page], sizes[-1])
            add_legend(figure, handles, [counted(size, "tree") for size in sizes])
            plots.append(Plot(figure, note))
            mark_zero(plots[-1:])
    return plots


def _changes(plain: pd.DataFrame, guided: pd.DataFrame) -> pd.DataFrame:
    """In percent. From a value of zero or below it is undefined, unless nothing changes."""
    return (100 * (guided / plain.where(plain > 0) - 1)).mask(guided == plain, 0)


def _draw_panel(
    axes: Axes, values: pd.DataFrame, page: list[int], title: str
) -> list[mpl.lines.Line2D]:
    """``values`` is sets × numbers of trees; the more trees, the darker."""
    colours = mpl.colormaps["Blues"](np.linspace(1, 0.25, values.shape[1])[::-1])
    axes.set(title=title, xlabel="Change with\nguidance (%)")
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(mpl.ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    cover(axes, values.assign(zero=0))
    dodged = dodged_rows(len(page), values.shape[1])
    return [
        add_dots(axes, values[size].iloc[page], rows, style.Look(mpl.colors.to_hex(colour), "o"))
        for size, rows, colour in zip(values, dodged, colours, strict=True)
    ]


def _list_errors(axes: Axes, errors: list[str], trees: int) -> None:
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(range(len(errors)), errors, size=6.5)
    beside.tick_params(length=0)
    beside.spines[:].set_visible(False)
    title = f"Error (%) at\n{counted(trees, 'tree')},\nplain → guided"
    axes.annotate(title, (1, 1), (3.5, 3), "axes fraction", "offset points", size=6.5, va="bottom")
