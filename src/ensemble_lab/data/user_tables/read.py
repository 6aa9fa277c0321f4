"""Read a user's table as a data set, and say what was understood."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ensemble_lab.base.words import counted, listed, quoted
from ensemble_lab.data.datasets import Columns
from ensemble_lab.data.table import LabelledRows
from ensemble_lab.data.user_tables.categories import Categories, classes_of, labelled_rows
from ensemble_lab.data.user_tables.column import (
    Column,
    Mask,
    check_saved,
    check_unique,
    with_exact_names,
)
from ensemble_lab.data.user_tables.companion import Companion
from ensemble_lab.data.user_tables.context import PREDICT, Context, Options, setting
from ensemble_lab.data.user_tables.copies import kept_apart
from ensemble_lab.data.user_tables.expected import Expected
from ensemble_lab.data.user_tables.features import (
    Feature,
    Unused,
    Values,
    as_dropped,
    count_gaps,
    encoded,
    features_of,
    report_unused,
    warn_of_many_texts,
)
from ensemble_lab.data.user_tables.formats import open_columns
from ensemble_lab.data.user_tables.giveaways import giveaways
from ensemble_lab.data.user_tables.levels import Codes, Levels, levels_of
from ensemble_lab.data.user_tables.new_rows import NewRows, Reader
from ensemble_lab.data.user_tables.seen import Seen, ticked
from ensemble_lab.data.user_tables.tested import Tested
from ensemble_lab.data.user_tables.together import Together, find_together


@dataclass(frozen=True)
class Reading:
    """``reader`` takes further rows, such as the ``new`` ones of the file to predict."""

    table: LabelledRows
    summary: str
    warnings: list[str]
    columns: Columns
    together: Together
    reader: Reader
    new: NewRows | None


class _Chosen(NamedTuple):
    """The columns beside the label: the features' ``values`` and ``levels``, and the others."""

    values: dict[str, Values]
    levels: dict[str, Levels]
    unused: dict[str, Unused]
    together: Together


def read_table(path: str | Path, **options: Any) -> Reading:
    """The arguments are the keys of one entry of ``datasets:``, which its schema has checked.

    Rows keep the file's order, and those of a test file follow. Raises ``InputError`` for a table
    that is unfit or ambiguous.
    """
    context = Context(Path(path).expanduser(), Options(**options))
    columns = open_columns(context)
    context.options = with_exact_names(columns, context)
    label = _label_column(columns, context)
    labelled, classes, tested = _classes(columns, label, context)
    others = {column.name: column.only(labelled) for column in columns if column is not label}
    values, levels, unused, together = _choose(
        others, len(labelled), classes.codes, tested, context
    )

    seen = {name: Seen.of(others[name], values[name]) for name in values}
    features = ticked(values, seen)
    X, feature_names = encoded(features, context)
    table = LabelledRows(X, classes.codes, feature_names, classes.names, together.groups)
    title, lines = _summarise(table, features, label.name, context)
    if tested:
        table, more = tested.added_to(table, others, features, seen, together)
        lines |= more
    else:
        table, lines["Groups"] = kept_apart(table, levels, together, context)

    naming = [name for name in unused if unused[name].names_rows] + [*together.columns]
    reader, new = Reader(Expected.of(context, columns, label, seen), seen, naming), None
    if file := context.options.predict:
        new = reader.read(file, accept_drift=context.options.accept_drift)
        context.warnings += new.source.context.warnings
        lines["Predict"] = new.source.described(new.source.rows, new.features)

    summary = [title, *(f"  {key + ':':<10}{text}" for key, text in lines.items() if text)]
    sources: Columns = [
        (name, list(feature.names) if isinstance(feature, Categories) else [])
        for name, feature in features.items()
    ]
    return Reading(table, "\n".join(summary), context.warnings, sources, together, reader, new)


def _label_column(columns: list[Column], context: Context) -> Column:
    options = context.options
    kept = [column for column in columns if column.name not in options.drop]
    context.left_out += [f"column {quoted(name)} (in `drop`)" for name in options.drop]
    check_unique([column.name for column in kept or columns], context)
    free = [column for column in kept if column.name not in (options.group, options.time)]
    filled = [column for column in free if column.filled.any()]
    if len(free) < 2 or not filled:
        raise context.error(
            "a label and at least one feature are needed, but fewer than two columns are here. "
            f"If the table was misread, set {setting('separator')}."
        )
    return next((column for column in free if column.name == options.label), filled[-1])


def _classes(
    columns: list[Column], label: Column, context: Context
) -> tuple[Mask, Categories, Tested | None]:
    """The rows that have a class, their classes, and the same of any test file."""
    file = context.options.test
    second = Companion.of_file(file, Expected.of(context, columns, label, None)) if file else None
    labelled = labelled_rows(label, context, second.column(label.name, PREDICT) if second else None)
    classes = classes_of(label.only(labelled), context)
    return labelled, classes, Tested.of(second, label, labelled, classes) if second else None


def _choose(
    columns: dict[str, Column], rows_in_file: int, y: Codes, tested: Tested | None, context: Context
) -> _Chosen:
    """A feature neither gives the class away nor says which rows belong together."""
    options = context.options
    kept = [column for name, column in columns.items() if name not in options.drop]
    check_saved(kept, context)
    free = [column for column in kept if column.name not in (options.group, options.time)]
    values, unused = features_of(free, rows_in_file, context)
    levels = levels_of(values)
    inferred = {name: levels[name] for name in levels if not options.sets_kind(name)}
    for name in giveaways(inferred, y):
        if not (tested and tested.refutes(columns[name], y)):
            key = "numeric" if levels.pop(name).ordered else "categorical"
            unused[name] = Unused("is the label under other names", key)
    dropped = {name: as_dropped(columns[name], context) for name in options.drop}
    together = find_together(columns, levels, unused | dropped, y, context)
    report_unused({name: unused[name] for name in unused if name not in together.columns}, context)
    if not (levels := {name: levels[name] for name in levels if name not in together.columns}):
        reasons = [*context.warnings, together.undoing(options)]
        raise context.error("\n".join(["no feature is left beside the label.", *reasons]).strip())
    values = {name: values[name] for name in levels}
    warn_of_many_texts(values, context)
    return _Chosen(values, levels, unused, together)


def _summarise(
    table: LabelledRows, features: dict[str, Feature], label: str, context: Context
) -> tuple[str, dict[str, str]]:
    """The summary's title, and its lines by their heading. An empty one is not shown."""
    title = (
        f"{context.file}: {counted(len(table.y), 'row')}, "
        f"{counted(len(table.features), 'feature')}, {len(table.classes)} classes"
    )
    counts = zip(table.classes, np.bincount(table.y), strict=True)
    default = "" if context.options.label else " (the last column, as no label was given)"
    lines = {
        "Read as": ", ".join(context.form),
        "Label": quoted(label) + default,
        "Classes": listed([f"{name} ({count:,})" for name, count in counts], 50),
    }
    types = {name: f.dtype.kind for name, f in features.items() if not isinstance(f, Categories)}
    texts = [
        f"{name} ({len(f.names)})" for name, f in features.items() if isinstance(f, Categories)
    ]
    if numbers := [name for name in types if types[name] == "f"]:
        lines["Numbers"] = f"{counted(len(numbers), 'column')}: {listed(numbers)}"
    if texts:
        encoding = f"one-hot encoded as {counted(len(table.features) - len(types), 'feature')}"
        lines["Text"] = f"{counted(len(texts), 'column')}, {encoding}: {listed(texts)}"
    if ticks := [name for name in types if types[name] == "b"]:
        meaning = "of one value (1) or none (0)"
        lines["Ticks"] = f"{counted(len(ticks), 'column')} {meaning}: {listed(ticks)}"
    if missing := count_gaps(features):
        lines["Missing"] = f"{counted(missing, 'cell')}, filled from each split's training part"
    lines["Left out"] = listed(context.left_out, 20) or "nothing"
    return title, lines
