"""Read a user's table as a data set, and say what was understood."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.words import counted, listed, quoted
from ensemble_lab.data.datasets import Columns
from ensemble_lab.data.table import LabelledRows
from ensemble_lab.data.user_tables.categories import Categories, classes_of, labelled_rows
from ensemble_lab.data.user_tables.column import Column, check_saved, check_unique, find_columns
from ensemble_lab.data.user_tables.companion import Companion
from ensemble_lab.data.user_tables.context import PREDICT, Context, Options, setting
from ensemble_lab.data.user_tables.expected import Expected
from ensemble_lab.data.user_tables.features import (
    Feature,
    Kinds,
    Unused,
    Values,
    as_dropped,
    encoded,
    features_of,
    gaps,
    report_unused,
    ticked,
    warn_of_many_texts,
)
from ensemble_lab.data.user_tables.formats import open_columns
from ensemble_lab.data.user_tables.giveaways import giveaways
from ensemble_lab.data.user_tables.levels import Codes, Levels, levels_of
from ensemble_lab.data.user_tables.sides import (
    check_not_training_file,
    kept_apart,
    with_test_rows,
)
from ensemble_lab.data.user_tables.tested import Tested, stacked
from ensemble_lab.data.user_tables.together import Asked, Together, find_together


@dataclass(frozen=True)
class Reading:
    """``new_rows`` has the features to predict for, and ``new_names`` what names those rows."""

    table: LabelledRows
    summary: str
    warnings: list[str]
    columns: Columns
    together: Together
    new_rows: NDArray[np.float64] | None
    new_names: dict[str, list[str]]


def read_table(
    path: str | Path,
    *,
    label: str | None = None,
    group: str | Literal[False] | None = None,
    time: str | None = None,
    test: str | None = None,
    predict: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    **options: Any,
) -> Reading:
    """The arguments are the keys of one entry of ``datasets:``, which its schema has checked.

    Rows keep the file's order, and those of a test file follow. Raises ``InputError`` for a table
    that is unfit or ambiguous.
    """
    path, independent = Path(path).expanduser(), group is False
    roles = {"label": [label], "group": [None if group is False else group], "time": [time]}
    label_is_last = all(each == [None] for each in roles.values()) and not drop
    context = Context(str(path), Options(**options), label_is_last)
    columns = open_columns(path, context)
    names = [column.name for column in columns]
    lists = {"drop": drop, "categorical": categorical, "numeric": numeric}
    named = _named({**roles, **lists}, names, context)
    kinds = Kinds(named["categorical"], named["numeric"])
    source, clock = (min(named[key], default="") for key in ("group", "time"))
    asked = Asked(source, clock, independent, frozenset(named["drop"]))
    context.left_out += [f"column {quoted(name)} (in `drop`)" for name in sorted(asked.dropped)]
    kept = [column for column in columns if column.name not in asked.dropped]
    check_unique([column.name for column in kept] or names, context)

    free = [column for column in kept if column.name not in (source, clock)]
    target = _label_column(free, named["label"], context)
    second = Companion(test, Expected(context, columns, target, needs_label=True)) if test else None
    labelled = labelled_rows(
        target, context, second.column(target.name, PREDICT) if second else None
    )
    surely_classes = target.name in kinds.categorical or target.declared == "categories"
    classes = classes_of(target.only(labelled), context, surely_classes=surely_classes)
    tested = Tested.of(second, target, labelled, classes) if second else None
    by_name = {column.name: column.only(labelled) for column in columns if column is not target}
    others = [by_name[column.name] for column in free if column is not target]
    check_saved([by_name[column.name] for column in kept if column is not target], context)
    found, unused = features_of(others, kinds, len(labelled), context)
    levels, together = _checked(
        by_name, found, unused, kinds, classes.codes, asked, tested, context
    )
    values = {name: found[name] for name in levels}
    warn_of_many_texts(values, kinds, context)
    features = ticked(values, values)
    X, feature_names = encoded(features, len(classes.codes), context)

    table = LabelledRows(X, classes.codes, feature_names, classes.names, together.groups)
    lines = _summarise(table, features, target.name, by_default=label is None, context=context)
    title = (
        f"{context.file}: {counted(len(table.y), 'row')}, "
        f"{counted(len(table.features), 'feature')}, {len(table.classes)} classes"
    )
    if tested:
        more = tested.file.features(by_name, values, kinds, tested.rows)
        table, levels = tested.added_to(table, more), levels_of(stacked(features, more))
        check_not_training_file(table, levels, tested.file.context)
        table = with_test_rows(table, together, asked, by_name, tested.file, tested.rows)
    table, lines["Groups"] = kept_apart(table, levels, together, asked, second)
    if tested:
        tested.check_classes(table)
        lines["Test"] = tested.file.described(len(table.y) - len(X), more)
    new_rows, new_names = None, {}
    if predict:
        new = Companion(predict, Expected(context, columns, target, needs_label=False))
        new_features = new.features(by_name, values, kinds, np.ones(new.rows, bool))
        new_rows = encoded(new_features, new.rows, new.context)[0]
        naming = [name for name in unused if unused[name].names_rows] + [*together.columns]
        new_names = new.row_names([*values, target.name], naming)
        lines["Predict"] = new.described(new.rows, new_features)
    summary = [title, *(f"  {key + ':':<10}{text}" for key, text in lines.items() if text)]
    sources: Columns = [
        (name, list(feature.names) if isinstance(feature, Categories) else [])
        for name, feature in features.items()
    ]
    return Reading(
        table, "\n".join(summary), context.warnings, sources, together, new_rows, new_names
    )


def _named(
    given: dict[str, Sequence[str | None]], names: list[str], context: Context
) -> dict[str, set[str]]:
    """The columns that each setting names."""
    named = {
        key: find_columns([name for name in wanted if name is not None], key, names, context)
        for key, wanted in given.items()
    }
    roles = combinations(("label", "group", "time", "drop"), 2)
    for one, other in [*roles, ("categorical", "numeric")]:
        if both := named[one] & named[other]:
            raise context.error(
                f"it is named in both `{one}` and `{other}`. Remove one.", column=min(both)
            )
    return named


def _checked(
    columns: dict[str, Column],
    values: dict[str, Values],
    unused: dict[str, Unused],
    kinds: Kinds,
    y: Codes,
    asked: Asked,
    tested: Tested | None,
    context: Context,
) -> tuple[dict[str, Levels], Together]:
    """The features that neither give the class away nor say which rows belong together."""
    levels = levels_of(values)
    for name in giveaways({name: levels[name] for name in levels if name not in kinds}, y):
        if not (tested and tested.refutes(columns[name], y)):
            key = "numeric" if levels.pop(name).ordered else "categorical"
            unused[name] = Unused("is the label under other names", key)
    dropped = {name: as_dropped(columns[name], context) for name in sorted(asked.dropped)}
    together = find_together(columns, levels, unused | dropped, kinds, y, asked, context)
    report_unused({name: unused[name] for name in unused if name not in together.columns}, context)
    if not (levels := {name: levels[name] for name in levels if name not in together.columns}):
        reasons = [
            "no feature is left beside the label.",
            *context.warnings,
            asked.undoing(together),
        ]
        raise context.error("\n".join(filter(None, reasons)))
    return levels, together


def _label_column(columns: list[Column], labels: set[str], context: Context) -> Column:
    filled = [column for column in columns if column.filled.any()]
    if len(columns) < 2 or not filled:
        raise context.error(
            "a label and at least one feature are needed, but fewer than two columns are here. "
            f"If the table was misread, set {setting('separator')}."
        )
    return next((column for column in columns if column.name in labels), filled[-1])


def _summarise(
    table: LabelledRows,
    features: dict[str, Feature],
    label: str,
    *,
    by_default: bool,
    context: Context,
) -> dict[str, Any]:
    """The summary's lines by their heading. An empty one is not shown."""
    texts = {name: feature for name, feature in features.items() if isinstance(feature, Categories)}
    types = {name: f.dtype.kind for name, f in features.items() if not isinstance(f, Categories)}
    numbers, ticks = ([name for name in types if types[name] == kind] for kind in "fb")
    missing = sum(int(gaps(feature).sum()) for feature in features.values())
    counts = zip(table.classes, np.bincount(table.y), strict=True)
    default = " (the last column, as no label was given)" if by_default else ""
    encoded = [f"{name} ({len(text.names)})" for name, text in texts.items()]
    indicators = counted(len(table.features) - len(types), "feature")
    return {
        "Read as": ", ".join(context.form),
        "Label": quoted(label) + default,
        "Classes": listed([f"{name} ({count:,})" for name, count in counts], 50),
        "Numbers": numbers and f"{counted(len(numbers), 'column')}: {listed(numbers)}",
        "Text": texts
        and f"{counted(len(texts), 'column')}, one-hot encoded as {indicators}: {listed(encoded)}",
        "Ticks": ticks
        and f"{counted(len(ticks), 'column')} of one value (1) or none (0): {listed(ticks)}",
        "Missing": missing
        and f"{counted(missing, 'cell')}, filled from each split's training part",
        "Left out": listed(context.left_out, 20) or "nothing",
    }
