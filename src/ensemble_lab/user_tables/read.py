"""Read a user's table as a data set, and say what was understood."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.datasets import Columns
from ensemble_lab.data.table import Table
from ensemble_lab.plurals import counted
from ensemble_lab.user_tables.categories import (
    UNSEEN,
    Categories,
    classes_of,
    known_categories,
    known_classes,
    labelled_rows,
)
from ensemble_lab.user_tables.column import Column, check_unique, find_columns
from ensemble_lab.user_tables.companion import Companion
from ensemble_lab.user_tables.context import Context, Options, limit_passed, listed, quoted, setting
from ensemble_lab.user_tables.features import (
    Feature,
    Kinds,
    Values,
    encoded,
    features_of,
    gaps,
    ticked,
)
from ensemble_lab.user_tables.formats import open_columns
from ensemble_lab.user_tables.groups import groups_of, warn_of_groups


@dataclass(frozen=True)
class Reading:
    """``group`` is the column that holds the groups; ``new_rows``, the features to predict for."""

    table: Table
    summary: str
    warnings: list[str]
    columns: Columns
    group: str
    new_rows: NDArray[np.float64] | None


def read_table(
    path: str | Path,
    *,
    label: str | None = None,
    group: str | None = None,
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
    path = Path(path).expanduser()
    label_is_last = label is None and group is None and not drop
    context = Context(str(path), Options(**options), label_is_last)
    columns = open_columns(path, context)
    names = [column.name for column in columns]
    given = {"label": [label], "group": [group], "drop": drop}
    named = _named(given | {"categorical": categorical, "numeric": numeric}, names, context)
    kinds = Kinds(named["categorical"], named["numeric"])
    context.left_out += [f"column {quoted(name)} (in `drop`)" for name in sorted(named["drop"])]
    grouping = [column for column in columns if column.name in named["group"]]
    columns = [column for column in columns if column.name not in named["drop"] | named["group"]]
    check_unique([column.name for column in columns + grouping] or names, context)

    target = _label_column(columns, named["label"], context)
    tested = Companion(test, names, target.name, context) if test else None
    labelled = labelled_rows(target, context, tested.column(target.name) if tested else None)
    surely_classes = target.name in kinds.categorical or target.declared == "categories"
    classes = classes_of(target.only(labelled), context, surely_classes=surely_classes)
    others = [column.only(labelled) for column in columns if column is not target]
    values = features_of(others, kinds, len(labelled), context)
    if not values:
        raise context.error("\n".join(["no feature is left beside the label.", *context.warnings]))
    features = ticked(values, values)
    X, feature_names = encoded(features, len(classes.codes), context)

    groups = groups_of(grouping[0].only(labelled), context) if grouping else None
    group = grouping[0].name if grouping else ""
    table = Table(X, classes.codes, feature_names, classes.names, groups.codes if groups else None)
    lines = _summarise(table, features, target.name, by_default=label is None, context=context)
    if groups:
        lines["Groups"] = f"{len(groups.names):,} in {quoted(group)}, each kept on one side"
    elif not tested:
        warn_of_groups(values, {*kinds.categorical, *kinds.numeric}, context)
    title = (
        f"{context.file}: {counted(len(table.y), 'row')}, "
        f"{counted(len(table.features), 'feature')}, {len(table.classes)} classes"
    )
    if tested:
        table = _with_test_file(table, tested, values, target, (group, groups) if groups else None)
        lines["Test"] = f"{counted(len(table.y) - len(X), 'row')} of {tested.context.file}"
    new_rows = None
    if predict:
        new = Companion(predict, names, target.name, context)
        new_rows = new.matrix(values, np.ones(new.rows, bool))
        lines["Predict"] = f"{counted(new.rows, 'row')} of {new.context.file}"
    summary = [title, *(f"  {key + ':':<10}{text}" for key, text in lines.items() if text)]
    sources: Columns = [
        (name, list(feature.names) if isinstance(feature, Categories) else [])
        for name, feature in features.items()
    ]
    return Reading(table, "\n".join(summary), context.warnings, sources, group, new_rows)


def _named(
    given: dict[str, Sequence[str | None]], names: list[str], context: Context
) -> dict[str, set[str]]:
    """The columns that each setting names."""
    named = {
        key: find_columns([name for name in wanted if name is not None], key, names, context)
        for key, wanted in given.items()
    }
    for one, other in [*combinations(("label", "group", "drop"), 2), ("categorical", "numeric")]:
        if both := named[one] & named[other]:
            raise context.error(
                f"it is named in both `{one}` and `{other}`. Remove one.", column=min(both)
            )
    return named


def _with_test_file(
    table: Table,
    file: Companion,
    trained_on: dict[str, Values],
    target: Column,
    grouping: tuple[str, Categories] | None,
) -> Table:
    context, label = file.context, file.column(target.name)
    labelled = labelled_rows(label, context, target)
    y = np.append(table.y, known_classes(label.only(labelled), table.classes, context).codes)
    if limit := limit_passed(len(y), len(table.features)):
        raise context.error(f"with the training file, it passes the limit of {limit}.")
    X = file.matrix(trained_on, labelled)
    _check_unseen(X, table.X, context)
    table = replace(table, X=np.vstack([table.X, X]), y=y, test=np.arange(len(y)) >= len(table.y))
    if not grouping:
        return table
    column, groups = file.column(grouping[0]).only(labelled), grouping[1]
    codes = groups_of(column, context).codes
    if (shared := known_categories(column, groups.names, context).codes != UNSEEN).any():
        row, cell = column.first(shared)
        raise context.error(
            f"the group {quoted(cell)} is in the training file too, and a group must stay on one "
            "side. Move its rows or, if it only shares the name, rename it.",
            row=row,
            column=column.name,
        )
    return replace(table, groups=np.append(groups.codes, codes + len(groups.names)))


def _check_unseen(X_test: NDArray[np.float64], X: NDArray[np.float64], context: Context) -> None:
    """Rows of few categories recur by chance, and then do so among the training rows too."""
    tested, learnt = (Counter(hash(row.tobytes()) for row in rows) for rows in (X_test, X))
    if tested == learnt:
        raise context.error("it holds the training rows, so it cannot test. Name another file.")
    seen = sum(count for row, count in tested.items() if row in learnt)
    recurring = sum(count for count in learnt.values() if count > 1) / len(X)
    if seen / len(X_test) > 1.5 * recurring:
        context.warn(
            f"the training file has the same features as {seen:,} of its "
            f"{counted(len(X_test), 'row')}. If they are copies, the error comes out too low."
        )


def _label_column(columns: list[Column], labels: set[str], context: Context) -> Column:
    filled = [column for column in columns if column.filled.any()]
    if len(columns) < 2 or not filled:
        raise context.error(
            "a label and at least one feature are needed, but fewer than two columns are here. "
            f"If the table was misread, set {setting('separator')}."
        )
    return next((column for column in columns if column.name in labels), filled[-1])


def _summarise(
    table: Table, features: dict[str, Feature], label: str, *, by_default: bool, context: Context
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
