"""Stretches of time: rows that are close in time may be as alike as those of one patient."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ensemble_lab.base.words import quoted
from ensemble_lab.data.numbering import numbered
from ensemble_lab.data.user_tables.column import USUAL_MARKS, Column, Floats, marked_missing
from ensemble_lab.data.user_tables.context import Context, setting
from ensemble_lab.data.user_tables.counters import runs_one_way
from ensemble_lab.data.user_tables.levels import Codes, Levels
from ensemble_lab.data.user_tables.neighbours import Probe
from ensemble_lab.data.user_tables.numbers import Numerals
from ensemble_lab.data.user_tables.telling_names import names_moment, speaks_of_time

# Intervals take them for independent, which shorter ones are not.
_STRETCHES, _FEWEST_STRETCHES = 10, 4
_SAMPLED_FORMS = 20


@dataclass(frozen=True)
class Clock:
    """``times`` are in the order of a column's dates or numbers, and NaN where a cell is neither.

    They are the likelier of its two ``readings``.
    """

    name: str
    readings: list[Floats]
    times: Floats

    @classmethod
    def of(cls, column: Column, context: Context, trained: "Clock | None" = None) -> Self:
        """A second file's dates are read as the ``trained`` ones are, unless they cannot be."""
        readings = _readings(column, context)
        settled = trained.readings if trained else readings

        def doubt(way: int) -> list[float]:
            # Where 01/02/2024 could be either, the wrong reading jumps about.
            unread = [np.isnan(each[way]).sum() for each in (readings, settled)]
            jumps = [np.nansum(np.abs(np.diff(each[way]))) for each in (settled, readings)]
            return unread + jumps

        times = readings[min((0, 1), key=doubt)]
        # A second file may have the name in another letter case.
        if (trained or column).name == context.options.time:
            _check_all_read(column, times, context)
        return cls(column.name, readings, times)


def _readings(column: Column, context: Context) -> list[Floats]:
    """With the month first, and with the day first."""
    column = column.emptied(marked_missing(column, USUAL_MARKS, context))
    if column.mostly((numerals := Numerals.of(column)).numbers):
        return [numerals.loosely()] * 2
    cells = column.plain.dictionary_encode()
    texts, places = pd.Series(cells.dictionary.to_pylist()), np.asarray(cells.indices)
    # pandas knows few zones by name, and an hour does not move a stretch.
    texts = texts.str.replace(r"(?i) [a-z]{2,3}t$", "", regex=True)
    return [_seconds(texts, dayfirst)[places] for dayfirst in (False, True)]


def may_be_clock(name: str, values: Levels) -> bool:
    """Of numbers. A duration is named like a clock, but does not follow the order of the file."""
    codes = np.where(values.codes < 0, np.nan, values.codes)
    return values.ordered and (
        names_moment(name) or (speaks_of_time(name) and runs_one_way(codes, 0))
    )


def _check_all_read(column: Column, times: Floats, context: Context) -> None:
    if (lacking := np.isnan(times)).any():
        row, cell = column.first(lacking)
        raise context.error(
            f"{f'{quoted(cell)} is no date or number' if cell else 'this row has no time'}, so "
            "the row could be on the wrong side of a split. Write it like 2024-12-31, or correct "
            f"{setting('time')}.",
            row=row,
            column=column.name,
        )


def stretches_of(times: Floats, groups: Codes | None = None) -> Codes:
    """Numbered in order, with about as many rows each. One time, or one group, is in one.

    A row without a time goes with the row above.
    """
    filled = pd.Series(times).ffill().bfill().fillna(0)
    moments = numbered(
        np.asarray(filled if groups is None else filled.groupby(groups).transform("median"))
    )
    counts = np.bincount(moments)
    return numbered((_STRETCHES * (counts.cumsum() - counts / 2) // len(times))[moments])


def shown_as_clock(clocks: Iterable[Clock], probe: Probe, settled: list[Codes]) -> Clock | None:
    """The one by whose stretches the error rises most, if it surely rises by any."""
    best, highest = None, 0.0
    for clock in clocks:
        times = clock.times
        if (
            np.isnan(times).all()
            or (stretches := stretches_of(times)).max() < _FEWEST_STRETCHES - 1
        ):
            continue
        seen = probe.ask(stretches, [clock.name], settled, times)
        alike = seen.shared >= min(0.5, 3 * np.sum((np.bincount(stretches) / len(times)) ** 2))
        sure = seen.sureness >= 3 and seen.rise >= min(0.03, seen.error)
        if alike and sure and seen.rise > highest:
            best, highest = clock, seen.rise
    return best


def stretches_of_test(times: Floats, groups: Codes | None) -> Codes:
    """A test file of a single day needs an interval too, so it is cut in the order of its rows."""
    stretches = stretches_of(times, groups)
    if stretches.max() < _FEWEST_STRETCHES - 1:
        return stretches_of(np.arange(len(times), dtype=float), groups)
    return stretches


def are_interleaved(learnt: Floats, tested: Floats) -> bool:
    """Whether the test rows are strewn among the others, and not a few periods of their own."""
    if np.isin(tested, learnt).mean() > 0.5:
        return True
    learnt, tested = (np.unique(each[~np.isnan(each)]) for each in (learnt, tested))
    periods = len(np.unique(learnt.searchsorted(tested)))
    return periods > max(2, min(_STRETCHES, len(tested)) / 2)


def _seconds(texts: pd.Series, dayfirst: bool) -> Floats:
    """pandas is quick where it is told the form, so only the odd cells are read one by one."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        sample = texts[:: len(texts) // _SAMPLED_FORMS + 1]
        forms = [guess_datetime_format(text, dayfirst) or "" for text in sample]
        ordered = [
            each for each in forms if each and (each.find("%d") < each.find("%m")) == dayfirst
        ]
        seconds = np.full(len(texts), np.nan)
        for form in ["ISO8601", *(dict.fromkeys(ordered) if any(forms) else ["mixed"])]:
            rest = np.isnan(seconds)
            found = pd.to_datetime(
                texts[rest], format=form, dayfirst=dayfirst, errors="coerce", utc=True
            )
            seconds[rest] = (found - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return seconds
