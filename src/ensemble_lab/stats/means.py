"""Means over data sets: which sets go into one, the note on the others, and its interval."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ensemble_lab.base.deferred import pd, scipy
from ensemble_lab.base.words import counted


def by_set(table: pd.DataFrame, series: str, value: str) -> pd.DataFrame:
    """A long table as sets × series, both in the table's order."""
    wide = table.pivot(index="dataset", columns=series, values=value)
    return wide.reindex(index=table["dataset"].unique(), columns=table[series].unique())


def comparable(values: pd.DataFrame, subject: str = "The mean") -> tuple[pd.DataFrame, str]:
    """The rows of sets × series on which every series is defined, and a note on the rest.

    A series that is defined on no set stays undefined, and costs the others nothing.
    """
    gaps = values.dropna(axis=1, how="all").isna().any(axis=1)
    return values.loc[~gaps], left_out(values.index[gaps], subject)


def left_out(sets: Iterable[object], subject: str) -> str:
    """A sentence that names the sets; empty if there are none."""
    names = list(map(str, sets))
    if not names:
        return ""
    count = counted(len(names), "set")
    return f"{subject} leaves out {count} with an undefined value: {', '.join(names)}."


def over_all(pages: int) -> str:
    """For a figure that repeats its mean on each page."""
    return "The mean is over the sets of all pages." if pages > 1 else ""


def notes_of(table: pd.DataFrame) -> list[str]:
    return [note for note in table["note"].unique() if note]


def t_interval(values: ArrayLike) -> tuple[float, float]:
    """Student's 95% interval of their mean; NaN for a single value."""
    values = np.asarray(values, float)
    if len(values) < 2:
        return np.nan, np.nan
    return t_bounds(values.mean(), values.var(ddof=1) / len(values), len(values) - 1)


def t_bounds(
    value: float, variance: float, freedom: float, tail: float = 0.025
) -> tuple[float, float]:
    reach = float(scipy.special.stdtrit(freedom, 1 - tail) * np.sqrt(variance))
    return float(value) - reach, float(value) + reach
