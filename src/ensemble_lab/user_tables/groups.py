"""The column whose rows must stay together, and columns that look like one."""

import re
from collections.abc import Collection

import numpy as np

from ensemble_lab.plurals import counted
from ensemble_lab.user_tables.categories import Categories, categories_of
from ensemble_lab.user_tables.column import SURE_MARKS, Column, marked_in_text
from ensemble_lab.user_tables.context import Context, setting
from ensemble_lab.user_tables.features import Values

_SOURCES = "subject|patient|participant|person|speaker|writer|user|animal|session|batch"
_GROUP_NAME = re.compile(
    rf"(?i:{_SOURCES})(?i:[\W_]?(id|n[or]\.?|number))?|(?i:(.*[\W_])?id)|.*[a-z]I[dD]"
)
# Fewer texts than this are usually the levels of a feature, unless the name says otherwise.
_MANY_TEXTS = 8


def groups_of(column: Column, context: Context) -> Categories:
    marked = marked_in_text(column, SURE_MARKS, context)
    if (lacking := marked | ~column.filled).any() or column.declared == "nested":
        raise context.error(
            "this row has no group, so it could be on the wrong side of a split. Name its group.",
            row=column.first(lacking)[0],
            column=column.name,
        )
    return categories_of(column, context)


def warn_of_groups(features: dict[str, Values], settled: Collection[str], context: Context) -> None:
    """The user has named the kind of the ``settled`` columns, so they are meant as features."""
    for name, values in features.items():
        named = _GROUP_NAME.fullmatch(name)
        if isinstance(values, Categories):
            count, rows, kind = len(values.names), len(values.codes), "categorical"
        elif named and (values == np.round(values)).all():
            count, rows, kind = len(np.unique(values)), len(values), "numeric"
        else:
            continue
        if name not in settled and (3 if named else _MANY_TEXTS) <= count <= rows / 2:
            context.warn(
                f"its {counted(count, 'value')} recur, as those of speakers or patients would. If "
                "such rows are both trained on and tested, the error comes out too low. To keep "
                f"them together, use --group or set {setting('group', name)}. If it is an "
                f"ordinary feature, name it in `{kind}`.",
                column=name,
            )
