"""Read a user's table as a data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ensemble_lab.data.table import Table
from ensemble_lab.user_tables.column import Column
from ensemble_lab.user_tables.context import Context, Options, quoted, setting
from ensemble_lab.user_tables.features import Kinds, encoded, features_of
from ensemble_lab.user_tables.formats import open_columns
from ensemble_lab.user_tables.labels import classes_of, labelled_rows
from ensemble_lab.user_tables.names import check_unique, find_columns
from ensemble_lab.user_tables.summary import summarise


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
    context = Context(str(path), Options(**options))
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
    summary = summarise(table, features, target.name, by_default=label is None, context=context)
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
