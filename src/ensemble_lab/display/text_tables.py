"""A result table as text for a reader: plain headings, percentages, few digits."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from ensemble_lab.base.deferred import pd
from ensemble_lab.base.words import capitalised
from ensemble_lab.display.markup import markdown_table, markdown_text
from ensemble_lab.display.wording import MEASURE_NAMES, MISSING, decimal, percent
from ensemble_lab.stats.metrics import METRICS

Format = Callable[[Any], str]


@dataclass(frozen=True)
class TextTable:
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    bold: frozenset[tuple[int, int]] = frozenset()
    """Cells, by row and column."""

    @classmethod
    def of_numbers(
        cls, header: list[str], rows: list[list[str]], *bold: tuple[int, int]
    ) -> TextTable:
        """Each row has a name, and then numbers."""
        return cls(header, rows, [column > 0 for column in range(len(header))], frozenset(bold))


class CaptionedTable(NamedTuple):
    """A table with the words above and below it."""

    caption: str
    table: TextTable
    notes: Sequence[str] = ()

    def markdown(self) -> str:
        right = [column for column, numeric in enumerate(self.table.numeric) if numeric]
        body = markdown_table(self.table.header, self.table.rows, right, self.table.bold)
        return "\n".join([body, "", *map(markdown_text, self.notes)]).rstrip() + "\n"


class Part(NamedTuple):
    """A section that follows the answer. ``figures`` are the stems of those that it shows."""

    anchor: str
    title: str
    sentences: Sequence[str]
    figures: Sequence[str] = ()
    code: Sequence[str] = ()


class Answer(NamedTuple):
    """What a run found, in words. ``code`` has a caption and Python for each set's best method."""

    sentences: list[str]
    headline: CaptionedTable
    code: list[tuple[str, str]]
    scores: list[CaptionedTable]
    matrices: list[CaptionedTable]
    parts: Sequence[Part] = ()

    def markdown(self) -> str:
        """It ends with the words, as a terminal shows its last lines."""
        blocks = [self.headline.markdown().rstrip(), *map(markdown_text, self.sentences)]
        for part in self.parts:
            # A sentence for each of many sets would push the answer off the screen.
            if len(part.sentences) == 1:
                blocks += map(markdown_text, part.sentences)
                blocks += [textwrap.indent("\n".join(part.code), "    ")] if part.code else []
        return "\n\n".join(blocks) + "\n"


def _plain(value: object) -> str:
    return f"{value:.6g}".replace("-", "−") if isinstance(value, float) else str(value)


def _metric(name: str) -> str:
    return capitalised(METRICS[name].label)


_PERCENT = partial(percent, places=2)
_THOUSANDTHS = partial(decimal, places=3)
_SIGNIFICANT = "{:.3g}".format

_COLUMNS: dict[str, tuple[str, Format]] = {
    "dataset": ("Data set", str),
    "measure": ("Measure", lambda name: MEASURE_NAMES.get(name) or _metric(name)),
    "metric": ("Metric", _metric),
    "test": ("Test", lambda test: test.replace("_", " ").capitalize()),
    "error": ("Error (%)", _PERCENT),
    "sd": ("SD (points)", _PERCENT),
    "cross_fitted": ("Fair error (%)", _PERCENT),
    "optimism": ("Optimism (points)", _PERCENT),
    "bias2": ("Bias² (%)", _PERCENT),
    "variance": ("Variance (%)", _PERCENT),
    "difference": ("Difference (points)", _PERCENT),
    "low": ("From", _PERCENT),
    "high": ("To", _PERCENT),
    "best_error": ("Best error (%)", _PERCENT),
    "forest_error": ("Forest's error (%)", _PERCENT),
    "bound": ("Bound (%)", _PERCENT),
    "gap": ("Gap (points)", _PERCENT),
    "fit_seconds": ("Fit (s)", _THOUSANDTHS),
    "predict_seconds": ("Predict (s)", _THOUSANDTHS),
    "rank": ("Mean rank", partial(decimal, places=2)),
    "picked_low": ("From, if picked", _PERCENT),
    "picked_high": ("To, if picked", _PERCENT),
    "value": ("Value (×100)", _PERCENT),
    "guess": ("Guess (×100)", _PERCENT),
    "explained": ("Explained (%)", _PERCENT),
    "p_raw": ("Raw p", _SIGNIFICANT),
    "p": ("p", _SIGNIFICANT),
    "n": ("n", _plain),
    "r": ("r", _THOUSANDTHS),
    "r_random": ("r, random", _THOUSANDTHS),
    "r_null": ("r, shuffled", _THOUSANDTHS),
    "r_held_out": ("r, held out", _THOUSANDTHS),
    "slope": ("Slope", partial(decimal, places=4)),
    "intercept": ("Intercept", partial(decimal, places=4)),
    "strength": ("Strength", _THOUSANDTHS),
    "correlation": ("Correlation", _THOUSANDTHS),
    # These hold a correlation in one row and errors in the next, so they stay fractions.
    "median": ("Median (r or fraction)", partial(decimal, places=4)),
    "mean": ("Mean (r or fraction)", partial(decimal, places=4)),
}


def text_table(frame: pd.DataFrame, label: Format) -> TextTable:
    """``label`` names a method."""
    known = _COLUMNS | {"method": ("Method", label), "baseline": ("Baseline", label)}
    if "note" in frame and frame["note"].eq("").all():
        frame = frame.drop(columns="note")
    header, columns = [], []
    for name in frame.columns:
        title, show = known.get(name, (name.replace("_", " ").capitalize(), _plain))
        header.append(title)
        columns.append([MISSING if pd.isna(value) else show(value) for value in frame[name]])
    numeric = [pd.api.types.is_numeric_dtype(frame[name]) for name in frame.columns]
    return TextTable(header, [list(row) for row in zip(*columns, strict=True)], numeric)
