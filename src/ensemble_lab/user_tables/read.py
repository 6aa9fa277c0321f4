"""Read a user's table as a data set, and say what was understood."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ensemble_lab.data.table import Table
from ensemble_lab.plurals import counted
from ensemble_lab.user_tables.categories import Categories, classes_of, labelled_rows
from ensemble_lab.user_tables.column import Column, check_unique, find_columns
from ensemble_lab.user_tables.context import Context, Options, listed, quoted, setting
from ensemble_lab.user_tables.features import Feature, Kinds, encoded, features_of, gaps
from ensemble_lab.user_tables.formats import open_columns


@dataclass(frozen=True)
class Reading:
    table: Table
    summary: str
    warnings: list[str]


def read_table(
    path: str | Path,
    *,
    label: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    **options: Any,
) -> Reading:
    """The arguments are the keys of one entry of ``datasets:``, which its schema has checked.

    Rows keep the file's order. Raises ``InputError`` for a table that is unfit or ambiguous.
    """
    path = Path(path).expanduser()
    context = Context(str(path), Options(**options), label_is_last=label is None and not drop)
    columns = open_columns(path, context)
    names = [column.name for column in columns]
    dropped = find_columns(drop, "drop", names, context)
    kinds = Kinds(
        find_columns(categorical, "categorical", names, context),
        find_columns(numeric, "numeric", names, context),
    )
    labels = find_columns([] if label is None else [label], "label", names, context)
    for both, keys in [
        (labels & dropped, "`label` and `drop`"),
        ({*kinds.categorical} & {*kinds.numeric}, "`categorical` and `numeric`"),
    ]:
        if both:
            raise context.error(f"it is named in both {keys}. Remove one.", column=min(both))
    context.left_out += [f"column {quoted(name)} (in `drop`)" for name in sorted(dropped)]
    columns = [column for column in columns if column.name not in dropped]

    target = _label_column(columns, labels, context)
    labelled = labelled_rows(target, context)
    surely_classes = target.name in kinds.categorical or target.declared == "categories"
    classes = classes_of(target.only(labelled), context, surely_classes=surely_classes)
    others = [column.only(labelled) for column in columns if column is not target]
    features = features_of(others, kinds, len(labelled), context)
    if not features:
        raise context.error("\n".join(["no feature is left beside the label.", *context.warnings]))

    X, feature_names = encoded(features, len(classes.codes), context)
    table = Table(X, classes.codes, feature_names, classes.names)
    summary = _summarise(table, features, target.name, by_default=label is None, context=context)
    return Reading(table, summary, context.warnings)


def _label_column(columns: list[Column], labels: set[str], context: Context) -> Column:
    filled = [column for column in columns if column.filled.any()]
    if len(columns) < 2 or not filled:
        raise context.error(
            "a label and at least one feature are needed, but fewer than two columns are here. "
            f"If the table was misread, set {setting('separator')}."
        )
    check_unique([column.name for column in columns], context)
    return next((column for column in columns if column.name in labels), filled[-1])


def _summarise(
    table: Table, features: dict[str, Feature], label: str, *, by_default: bool, context: Context
) -> str:
    texts = {name: feature for name, feature in features.items() if isinstance(feature, Categories)}
    types = {name: f.dtype.kind for name, f in features.items() if not isinstance(f, Categories)}
    numbers, ticks = ([name for name in types if types[name] == kind] for kind in "fb")
    missing = sum(int(gaps(feature).sum()) for feature in features.values())
    counts = zip(table.classes, np.bincount(table.y), strict=True)
    default = " (the last column, as no label was given)" if by_default else ""
    encoded = [f"{name} ({len(text.names)})" for name, text in texts.items()]
    indicators = counted(len(table.features) - len(types), "feature")
    lines = {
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
    title = (
        f"{context.file}: {counted(len(table.y), 'row')}, "
        f"{counted(len(table.features), 'feature')}, {len(table.classes)} classes"
    )
    return "\n".join([title, *(f"  {key + ':':<10}{text}" for key, text in lines.items() if text)])
