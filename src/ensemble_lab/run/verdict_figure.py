"""Every tested claim with its two verdicts, in one picture."""

from __future__ import annotations

import textwrap

import numpy as np

from ensemble_lab.base.deferred import Axes, pd
from ensemble_lab.display import style
from ensemble_lab.display.canvas import LINE_HEIGHT, Plot, notice, sheet
from ensemble_lab.run.kind import Run, view_of
from ensemble_lab.stats import verdicts
from ensemble_lab.studies.study import Figure, Tables, studies
from ensemble_lab.studies.view import Shows

_COLUMNS = {"verdict": "The paper's\nprotocol", "fair_verdict": "Fair test"}
_FILLS = {
    verdicts.HOLDS: "#9FD8B8",
    verdicts.WEAKER: "#EEDD88",
    verdicts.INCONCLUSIVE: "#DDDDDD",
    verdicts.FAILS: "#F4A6A0",
    verdicts.NOT_TESTED: "white",
}
_TILE = 0.95  # inches
_LETTERS_PER_INCH = 16
_NOTE = (
    "The papers choose settings and trees on the test rows, and the fair tests do not. By the "
    "paper's protocol, half of a claimed gap is enough. In a fair test, a gap holds if its 95% "
    "interval for new rows is above zero and reaches the claimed size. claims.md has the numbers."
)


def verdict_tiles(tables: Tables) -> list[Plot]:
    claims = tables["claims"]
    claims = claims[(claims[list(_COLUMNS)] != verdicts.NOT_TESTED).any(axis=1)]
    if claims.empty:
        return notice("No verdicts to show: no claim was tested.")
    letters = int((style.width() - len(_COLUMNS) * _TILE) * _LETTERS_PER_INCH)
    # A verdict on a gap is about its size too.
    sized = (claims["unit"] == "fraction") & (claims["paper"] > 0)
    texts = claims["claim"].where(~sized, claims["claim"] + ", by " + claims["paper_text"])
    claims = claims.assign(claim=[textwrap.fill(text, letters) for text in texts])
    claims["height"] = 0.08 + LINE_HEIGHT * (claims["claim"].str.count("\n") + 1)
    parts = dict(iter(claims.groupby("study", sort=False)))
    heights = [part["height"].sum() for part in parts.values()]
    figure = sheet(sum(heights) + 0.5 * len(heights))
    grid = figure.subplots(len(parts), squeeze=False, height_ratios=heights)
    for axes, (study, part) in zip(grid[:, 0], parts.items(), strict=True):
        _draw_study(axes, studies()[str(study)].label, part)
    return [Plot(figure, _NOTE)]


def _draw_study(axes: Axes, title: str, claims: pd.DataFrame) -> None:
    heights = claims["height"].to_numpy()
    middles, left = np.cumsum(heights) - heights / 2, style.width() - len(_COLUMNS) * _TILE
    axes.set(xlim=(0, style.width()), ylim=(heights.sum(), 0))
    axes.set_axis_off()
    axes.text(0, -0.04, title, weight="bold", va="bottom")
    for middle, claim in zip(middles, claims["claim"], strict=True):
        axes.text(0, middle, claim, va="center", size=7.5)
    for index, (column, heading) in enumerate(_COLUMNS.items()):
        start, fills = left + index * _TILE, [_FILLS[each] for each in claims[column]]
        axes.barh(middles, _TILE - 0.04, heights - 0.03, start + 0.02, color=fills)
        axes.text(start + _TILE / 2, -0.04, heading, ha="center", va="bottom", weight="bold")
        for middle, verdict in zip(middles, claims[column], strict=True):
            colour = style.GREY if verdict == verdicts.NOT_TESTED else style.INK
            axes.text(
                start + _TILE / 2, middle, verdict, ha="center", va="center", color=colour, size=7.5
            )


VERDICTS = Figure(
    "verdicts",
    "Each tested claim, with its verdict by the paper's protocol and by a fair test.",
    verdict_tiles,
)


def verdict_figures(run: Run) -> list[Figure]:
    """There is one if any study's claims are judged."""
    judged = any(Shows.VERDICTS in view_of(run, name).shows for name in studies())
    return [VERDICTS] if judged else []
