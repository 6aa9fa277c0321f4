"""The frame that every figure is drawn in: its pages, panels, legend and labels."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple, TypeVar

from ensemble_lab.base.deferred import Axes, mpl
from ensemble_lab.display import style

LINE_HEIGHT = 0.135  # inches
PAGE_HEIGHT = 7.5  # inches that rows may fill, without axes, legend and notes
_LEGEND_LETTER = 0.07
_LEGEND_HANDLE = 0.55
_PANEL_WIDTH = 1.7  # inches, at least
_PANEL_ROWS = 5
_PANEL_TITLE = 22  # letters

T = TypeVar("T")


class Plot(NamedTuple):
    """One page of a figure."""

    figure: mpl.figure.Figure
    note: str = ""
    """What the marks mean, printed below the figure."""


def paged(items: Sequence[T], most: float) -> list[list[T]]:
    """The items in order, spread evenly over the fewest pages that hold ``most`` each."""
    pages = math.ceil(len(items) / max(1, int(most)))
    ends = [math.ceil(len(items) * page / pages) for page in range(pages + 1)]
    return [list(items[start:end]) for start, end in pairwise(ends)]


def sheet(height: float, widest: float = math.inf) -> mpl.figure.Figure:
    return mpl.figure.Figure(figsize=(min(widest, style.width()), height), layout="constrained")


def fit_label(text: str, inches: float) -> str:
    """An axis's label or a title, on as many lines as this room asks for."""
    return textwrap.fill(text, int(inches / _LEGEND_LETTER))


def grow(figure: mpl.figure.Figure, lines: int) -> None:
    """Make room for lines of text outside the axes."""
    figure.set_figheight(figure.get_figheight() + lines * LINE_HEIGHT)


def notice(text: str) -> list[Plot]:
    """A figure that says why there is nothing to draw."""
    figure = sheet(1.1, 5)
    axes = figure.subplots()
    axes.set_axis_off()
    axes.text(0.5, 0.5, fit_label(text, figure.get_figwidth()), ha="center", va="center")
    return [Plot(figure)]


def fit_name(name: str, width: int, lines: int = 2) -> str:
    """A name on a few short lines. If it is too long its middle goes: ends tell names apart."""
    name = " ".join(name.split())
    wrapped = textwrap.wrap(name, width)
    if len(wrapped) <= lines:
        return "\n".join(wrapped)
    room = width * lines
    if len(name) > room:
        name = f"{name[: room // 2]}…{name[room // 2 + 1 - room :]}"
    return "\n".join(name[start : start + width] for start in range(0, len(name), width))


def add_legend(
    figure: mpl.figure.Figure, handles: Sequence[mpl.artist.Artist], labels: Sequence[str]
) -> None:
    """A legend above the axes, in as many columns as fit."""
    labels = [fit_name(label, 36) for label in labels]
    longest = max(len(line) for label in labels for line in label.split("\n"))
    points = 7 if style.narrow() else 8
    fitting = int(figure.get_figwidth() / (longest * _LEGEND_LETTER + _LEGEND_HANDLE) * 8 / points)
    rows = math.ceil(len(labels) / max(1, fitting))
    columns = math.ceil(len(labels) / rows)
    # The labels come afterwards, as matplotlib 3.9 drops one that starts with an underscore.
    legend = figure.legend(
        handles, [""] * len(labels), loc="outside upper center", ncols=columns, fontsize=points
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    grow(figure, 1 + rows * (1 + any("\n" in label for label in labels)))


def panels(
    names: Sequence[str], xlabel: str, ylabel: str, endings: Sequence[str] = ("",)
) -> Iterator[tuple[mpl.figure.Figure, dict[str, Axes]]]:
    """Pages of a grid with a titled panel for each data set, or one for each of the endings.

    Each set comes with its last panel.
    """
    across = max(1, max(2, int(style.width() / _PANEL_WIDTH)) // len(endings))
    pages = paged(names, across * _PANEL_ROWS)
    return (_grid(page, across, xlabel, ylabel, endings) for page in pages)


def _grid(
    sets: Sequence[str], across: int, xlabel: str, ylabel: str, endings: Sequence[str]
) -> tuple[mpl.figure.Figure, dict[str, Axes]]:
    rows, names = math.ceil(len(sets) / across), list(product(sets, endings))
    columns, across = len(endings) * math.ceil(len(sets) / rows), len(endings) * across
    if len(names) == 1:
        figure = sheet(2.4 if style.narrow() else 3.2, 4.6)
    else:
        figure = sheet(0.3 + rows * (1.55 if columns == across else 2))
    grid = figure.add_gridspec(rows, columns)
    by_name = {}
    for index, (name, ending) in enumerate(names):
        axes = by_name[name] = figure.add_subplot(grid[divmod(index, columns)])
        roomy = figure.get_figwidth() / columns > 3
        axes.set_title(fit_name(name + ending, _PANEL_TITLE * (1 + roomy) - 4 * style.narrow()))
        axes.xaxis.set_major_locator(mpl.ticker.MaxNLocator(3, steps=[1, 2, 5, 10], min_n_ticks=2))
        axes.yaxis.set_major_locator(mpl.ticker.MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3))
        if index % columns == 0:
            axes.set_ylabel(fit_label(ylabel, 1.4 if len(names) > 1 else 2.4))
        if index + columns >= len(names):
            axes.set_xlabel(fit_name(xlabel, _PANEL_TITLE * (1 + roomy)))
    return figure, by_name
