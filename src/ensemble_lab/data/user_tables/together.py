"""Which rows of a training file belong together: by a source, or as a stretch of time."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ensemble_lab.base.words import listed, quoted
from ensemble_lab.data.user_tables.column import Column
from ensemble_lab.data.user_tables.context import INDEPENDENT, Context, Options, setting
from ensemble_lab.data.user_tables.features import DATES, Unused
from ensemble_lab.data.user_tables.groups import (
    groups_of,
    joined,
    mostly_survive,
    named_as_sources,
    shown_as_sources,
)
from ensemble_lab.data.user_tables.levels import Codes, Levels, equal_rows, levels_of
from ensemble_lab.data.user_tables.neighbours import Probe
from ensemble_lab.data.user_tables.times import Clock, may_be_clock, shown_as_clock, stretches_of

ORDINARY = "If it is an ordinary feature, name it in `categorical` or `numeric`."


@dataclass(frozen=True)
class Together:
    """``groups`` numbers each row's group. With a ``clock``, they are stretches in their order."""

    groups: Codes | None = None
    sources: tuple[str, ...] = ()
    clock: Clock | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        """None of them is a feature."""
        return (*self.sources, self.clock.name) if self.clock else self.sources

    def in_time(self, clock: Clock) -> "Together":
        """Each group stays whole, in the stretch of its middle row."""
        return Together(stretches_of(clock.times, self.groups), self.sources, clock)

    def fits_in(self, clock: Clock) -> bool:
        """Whether the groups are brief, so that stretches of time can keep them whole."""
        moved = np.abs(stretches_of(clock.times, self.groups) - stretches_of(clock.times)) > 1
        return bool(moved.mean() < 0.25)

    def undoing(self, options: Options) -> str:
        """For a message about what was kept together unasked."""
        found = [name for name in self.columns if name not in (options.group, options.time)]
        if not found:
            return ""
        return f"Rows belong together by {listed([*map(quoted, found)])}. {ORDINARY} {INDEPENDENT}"


def find_together(
    columns: Mapping[str, Column],
    features: Mapping[str, Levels],
    unused: Mapping[str, Unused],
    y: Codes,
    context: Context,
) -> Together:
    """Nothing is looked for once the user has named a source, or has said that there is none."""
    options = context.options
    named = Clock.of(columns[options.time], context) if options.time else None
    if options.group is not None:
        found = Together()
        if options.group:
            found = Together(groups_of(columns[options.group], context).codes, (options.group,))
        if named and not found.fits_in(named):
            raise context.error(
                f"each {quoted(found.sources[0])} lasts through much of {quoted(named.name)}, so "
                "no split can keep both together. Name only `group` to test on new sources, or "
                "only `time` to test on other times."
            )
        return found.in_time(named) if named else found

    naming = levels_of(
        {name: each.values for name, each in unused.items() if each.values is not None}
    )
    candidates = {
        name: each for name, each in {**features, **naming}.items() if not options.sets_kind(name)
    }
    if named:
        found, _ = _detected(features, candidates, {}, y, context)
        # Where the sources last, the user asks how well their other times can be foretold.
        return (found if found.fits_in(named) else Together()).in_time(named)
    dates = [name for name in unused if unused[name] is DATES]
    dates += [name for name, each in candidates.items() if may_be_clock(name, each)]
    clocks = {name: Clock.of(columns[name], context) for name in dates}
    found, clock = _detected(features, candidates, clocks, y, context)
    if clock and not found.fits_in(clock):
        raise context.error(
            f"rows are alike both within one {quoted(found.sources[0])} and when close in "
            f"{quoted(clock.name)}, and no split can keep both together. To test on new sources, "
            f"use --group or set {setting('group', found.sources[0])}. To test on other times, "
            f"use --time or set `time: {quoted(clock.name)}`."
        )
    return found.in_time(clock) if clock else found


def _detected(
    features: Mapping[str, Levels],
    candidates: Mapping[str, Levels],
    clocks: Mapping[str, Clock],
    y: Codes,
    context: Context,
) -> tuple[Together, Clock | None]:
    """The sources, and any clock that matters beyond them."""
    sources = {name: candidates[name] for name in named_as_sources(candidates)}
    if not (rest := {name: each for name, each in features.items() if name not in sources}):
        return _of_sources(sources, context), None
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
    settled = [equal] if found.groups is None else [equal, found.groups]
    return found, shown_as_clock(clocks.values(), probe, settled)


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
