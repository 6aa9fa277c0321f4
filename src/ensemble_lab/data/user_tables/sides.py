"""Keep what belongs together on one side, with a test file's rows and with copies, and say so."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.words import counted, quoted
from ensemble_lab.data.numbering import numbered
from ensemble_lab.data.table import LabelledRows
from ensemble_lab.data.user_tables.categories import (
    UNSEEN,
    as_written,
    categories_of,
    known_categories,
)
from ensemble_lab.data.user_tables.column import (
    TEXT_MARKS,
    Column,
    Mask,
    check_saved,
    marked_in_text,
)
from ensemble_lab.data.user_tables.companion import Companion
from ensemble_lab.data.user_tables.context import INDEPENDENT, Context
from ensemble_lab.data.user_tables.copies import originals
from ensemble_lab.data.user_tables.groups import groups_of, joined, mostly_survive
from ensemble_lab.data.user_tables.levels import Codes, Levels, equal_rows
from ensemble_lab.data.user_tables.neighbours import Probe
from ensemble_lab.data.user_tables.times import (
    are_interleaved,
    named_times,
    stretches_of_test,
    times_of,
)
from ensemble_lab.data.user_tables.together import ORDINARY, Asked, Together

_NO_NEW_ROWS = "it holds the training rows, so it cannot test. Name another file."


def check_not_training_file(
    table: LabelledRows, features: Mapping[str, Levels], context: Context
) -> None:
    """Where rows recur by chance, only having all of them, as often, gives it away."""
    equal, test = equal_rows(features), np.asarray(table.test)
    if np.array_equal(np.sort(equal[test]), np.sort(equal[~test])):
        raise context.error(_NO_NEW_ROWS)


def with_test_rows(
    table: LabelledRows,
    together: Together,
    asked: Asked,
    trained_on: Mapping[str, Column],
    file: Companion,
    rows: Mask,
) -> LabelledRows:
    """The groups of the training rows are followed by those of the test file's ``rows``."""
    if together.groups is None:
        return table
    context, undoing = file.context, asked.undoing(together)

    def column_of(name: str) -> Column:
        try:
            column = file.column(name, undoing).only(rows)
        except InputError:
            if name in asked.dropped:
                return file.blank(name).only(rows)
            raise
        check_saved([column], context, advice="")
        return column

    partitions = []
    for name in together.sources:
        column = column_of(name)
        if name == asked.source:
            partitions.append(groups_of(column, context).codes)
        else:
            column = column.emptied(marked_in_text(column, TEXT_MARKS, context))
            partitions.append(Levels.of(as_written(column)).as_groups())
        _check_new_groups(column, trained_on[name], undoing, context)
    groups = partitions[0] if len(partitions) == 1 else joined(*partitions) if partitions else None
    if name := together.clock:
        read = named_times if name == asked.clock else times_of
        times = read(column_of(name), context, trained_on[name])
        if are_interleaved(times_of(trained_on[name], context), times):
            raise context.error(
                "its times are strewn among the training file's, and a stretch of time must stay "
                f"on one side. Test on a period of its own. {undoing or 'Or do not set `time`.'}",
                column=name,
            )
        groups = stretches_of_test(times, groups)
    assert groups is not None
    return replace(table, groups=np.append(together.groups, groups + together.groups.max() + 1))


def kept_apart(
    table: LabelledRows,
    features: Mapping[str, Levels],
    together: Together,
    asked: Asked,
    file: Companion | None,
) -> tuple[LabelledRows, str]:
    """The table with each copy beside its original, and the summary's line on its groups."""
    rows = np.arange(len(table.y))
    test = np.zeros(len(rows), bool) if table.test is None else table.test
    first = rows if asked.independent else originals(features)
    seen = test & ~test[first]
    if file and seen[test].all():
        raise file.context.error(_NO_NEW_ROWS)
    copies = (first != rows) & ~seen
    if table.groups is None and not (copies | seen).any():
        return table, ""

    groups = None
    if copies.any() or table.groups is not None:
        groups = _with_copies(table.groups, np.where(seen, rows, first), bool(together.clock))
        groups = numbered(groups[~seen])
    count = 0 if groups is None else len(np.unique(groups[~test[~seen]]))
    parts = {
        _described(together, count): bool(together.columns),
        f"{counted(copies.sum(), 'copied row')} kept with the original": copies.any(),
        f"{counted(seen.sum(), 'test row')} copied from training and not scored": seen.any(),
    }
    related = numbered(first if table.groups is None else table.groups[first])
    line = (
        f"{'; '.join(filter(parts.get, parts))}. {_at_stake(features, table.y, related, together)}"
    )
    if not asked.source and asked.undoing(together) and together.sources:
        line += f" {ORDINARY}"
    if not asked.source and (asked.undoing(together) or (copies | seen).any()):
        line += f" {INDEPENDENT}"
    table = replace(table, groups=groups, in_time=bool(together.clock))
    if seen.any():
        table = replace(table, X=table.X[~seen], y=table.y[~seen], test=test[~seen])
    return table, line


def _with_copies(groups: Codes | None, first: Codes, in_time: bool) -> Codes:
    """Groups that share a row become one, unless few would be left. Then only the copy moves."""
    if groups is None:
        return first
    if in_time or (groups[first] == groups).all():
        return groups[first]
    merged = joined(groups, first)
    return merged if mostly_survive(groups, merged) else groups[first]


def _at_stake(features: Mapping[str, Levels], y: Codes, groups: Codes, together: Together) -> str:
    probe = Probe(features, y)
    seen, error = probe.ask(groups), "balanced error" if probe.balanced else "error"
    pure = len(np.unique(groups * (y.max() + 1) + y)) == groups.max() + 1
    if together.sources and pure and seen.sureness < 3:
        return "Each has one class, so split by row, the column alone would seem to tell the class."
    return (
        f"Split by row, the nearest neighbour's {error} would seem {seen.error:.1%}, against "
        f"{seen.error_apart:.1%}."
    )


def _described(together: Together, count: int) -> str:
    sources = " and ".join(map(quoted, together.sources))
    if together.clock:
        whole = f" with every {sources} whole" if sources else ""
        return f"{count:,} stretches of {quoted(together.clock)}{whole}, each kept on one side"
    return f"{count:,} in {sources}, each kept on one side"


def _check_new_groups(column: Column, trained_on: Column, undoing: str, context: Context) -> None:
    # Its spellings were compared when the training file was read, with any warning.
    quiet = replace(context, warnings=[], options=replace(context.options, case_sensitive=True))
    known = known_categories(column, trained_on, categories_of(trained_on, quiet), context).codes
    if (shared := (known != UNSEEN) & column.filled).any():
        row, cell = column.first(shared)
        raise context.error(
            f"the group {quoted(cell)} is in the training file too, and a group must stay on one "
            f"side. Move its rows or, if it only shares the name, rename it. {undoing}".strip(),
            row=row,
            column=column.name,
        )
