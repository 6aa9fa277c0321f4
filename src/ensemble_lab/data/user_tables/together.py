"""Which rows of a training file belong together: by a source, or as a stretch of time."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ensemble_lab.base.words import listed, quoted
from ensemble_lab.data.user_tables.column import Column
from ensemble_lab.data.user_tables.context import INDEPENDENT, Context, setting
from ensemble_lab.data.user_tables.features import DATES, Kinds, Unused
from ensemble_lab.data.user_tables.groups import (
    groups_of,
    joined,
    mostly_survive,
    named_as_sources,
    shown_as_sources,
)
from ensemble_lab.data.user_tables.levels import Codes, Levels, equal_rows, levels_of
from ensemble_lab.data.user_tables.neighbours import Probe
from ensemble_lab.data.user_tables.times import (
    Times,
    may_be_clock,
    named_times,
    shown_as_clock,
    stretches_of,
    times_of,
)

ORDINARY = "If it is an ordinary feature, name it in `categorical` or `numeric`."


@dataclass(frozen=True)
class Together:
    """``groups`` numbers each row's group. With a ``clock``, they are stretches in their order."""

    groups: Codes | None = None
    sources: tuple[str, ...] = ()
    clock: str = ""

    @property
    def columns(self) -> tuple[str, ...]:
        """None of them is a feature."""
        return (*self.sources, self.clock) if self.clock else self.sources

    def in_time(self, clock: str, times: Times) -> "Together":
        """Each group stays whole, in the stretch of its middle row."""
        return Together(stretches_of(times, self.groups), self.sources, clock)

    def fits_in(self, times: Times) -> bool:
        """Whether the groups are brief, so that stretches of time can keep them whole."""
        moved = np.abs(stretches_of(times, self.groups) - stretches_of(times)) > 1
        return bool(moved.mean() < 0.25)


@dataclass(frozen=True)
class Asked:
    """The columns that the user names in ``group``, ``time`` and ``drop``, or ``group: false``."""

    source: str
    clock: str
    independent: bool
    dropped: frozenset[str]

    def undoing(self, together: Together) -> str:
        """For a message about what was kept together unasked."""
        found = [name for name in together.columns if name not in (self.source, self.clock)]
        if not found:
            return ""
        return f"Rows belong together by {listed([*map(quoted, found)])}. {ORDINARY} {INDEPENDENT}"


def find_together(
    columns: Mapping[str, Column],
    features: Mapping[str, Levels],
    unused: Mapping[str, Unused],
    kinds: Kinds,
    y: Codes,
    asked: Asked,
    context: Context,
) -> Together:
    """Nothing is looked for once the user has named a source, or has said that there is none."""
    times = named_times(columns[asked.clock], context) if asked.clock else None
    if asked.source or asked.independent:
        found = Together()
        if asked.source:
            found = Together(groups_of(columns[asked.source], context).codes, (asked.source,))
        if times is not None and not found.fits_in(times):
            raise context.error(
                f"each {quoted(asked.source)} lasts through much of {quoted(asked.clock)}, so no "
                "split can keep both together. Name only `group` to test on new sources, or only "
                "`time` to test on other times."
            )
        return found if times is None else found.in_time(asked.clock, times)

    naming = levels_of(
        {name: each.values for name, each in unused.items() if each.values is not None}
    )
    candidates = {name: each for name, each in {**features, **naming}.items() if name not in kinds}
    dates = [name for name in unused if unused[name] is DATES]
    dates += [name for name, each in candidates.items() if may_be_clock(name, each)]
    clocks = {name: times_of(columns[name], context) for name in dates if times is None}
    found, clock = _detected(features, candidates, clocks, y, context)
    if times is not None:
        # Where the sources last, the user asks how well their other times can be foretold.
        return (found if found.fits_in(times) else Together()).in_time(asked.clock, times)
    if clock and not found.fits_in(clocks[clock]):
        raise context.error(
            f"rows are alike both within one {quoted(found.sources[0])} and when close in "
            f"{quoted(clock)}, and no split can keep both together. To test on new sources, use "
            f"--group or set {setting('group', found.sources[0])}. To test on other times, use "
            f"--time or set `time: {quoted(clock)}`."
        )
    return found.in_time(clock, clocks[clock]) if clock else found


def _detected(
    features: Mapping[str, Levels],
    candidates: Mapping[str, Levels],
    clocks: Mapping[str, Times],
    y: Codes,
    context: Context,
) -> tuple[Together, str]:
    """The sources, and any clock that matters beyond them."""
    sources = {name: candidates[name] for name in named_as_sources(candidates)}
    if not (rest := {name: each for name, each in features.items() if name not in sources}):
        return _of_sources(sources, context), ""
    # An equal row shares every value with its row, which says nothing of any one column.
    probe, equal = Probe(rest, y), equal_rows(rest)
    others = {
        name: each
        for name, each in candidates.items()
        if name not in sources and name not in clocks
    }
    named = [each.as_groups() for each in sources.values()]
    sources |= {
        name: others[name] for name in shown_as_sources(others, rest, y, probe, equal, named)
    }
    found = _of_sources(sources, context)
    return found, shown_as_clock(
        clocks, probe, [equal] if found.groups is None else [equal, found.groups]
    )


def _of_sources(columns: Mapping[str, Levels], context: Context) -> Together:
    if not columns:
        return Together()
    partitions = {name: values.as_groups() for name, values in columns.items()}
    coarsest, *finer = sorted(partitions, key=lambda name: partitions[name].max())
    groups = joined(*partitions.values()) if finer else partitions[coarsest]
    if not mostly_survive(partitions[coarsest], groups):
        raise context.error(
            f"{listed([*map(quoted, columns)])} each look like the source of a row, and no split "
            "can keep all of those whole. Name the one whose values will be new in use: use "
            f"--group or set {setting('group', *columns)}. {INDEPENDENT}"
        )
    return Together(groups, (coarsest, *finer))
