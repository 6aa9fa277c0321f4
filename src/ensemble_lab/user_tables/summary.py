"""What was understood of a table, in words."""

import numpy as np

from ensemble_lab.data.table import Table
from ensemble_lab.plurals import counted
from ensemble_lab.user_tables.categories import Categories
from ensemble_lab.user_tables.context import Context, listed, quoted
from ensemble_lab.user_tables.features import Feature


def summarise(
    table: Table, features: dict[str, Feature], label: str, *, by_default: bool, context: Context
) -> str:
    numbers = [name for name, feature in features.items() if not isinstance(feature, Categories)]
    texts = {name: feature for name, feature in features.items() if isinstance(feature, Categories)}
    gaps = sum(
        int((feature.codes < 0 if isinstance(feature, Categories) else np.isnan(feature)).sum())
        for feature in features.values()
    )
    counts = zip(table.classes, np.bincount(table.y), strict=True)
    default = " (the last column, as no label was given)" if by_default else ""
    encoded = [f"{name} ({len(text.names)})" for name, text in texts.items()]
    indicators = counted(len(table.features) - len(numbers), "feature")
    lines = {
        "Read as": ", ".join(context.form),
        "Label": quoted(label) + default,
        "Classes": listed([f"{name} ({count:,})" for name, count in counts], 50),
        "Numbers": numbers and f"{counted(len(numbers), 'column')}: {listed(numbers)}",
        "Text": texts
        and f"{counted(len(texts), 'column')}, one-hot encoded as {indicators}: {listed(encoded)}",
        "Missing": gaps and f"{counted(gaps, 'cell')}, filled from each split's training part",
        "Left out": listed(context.left_out, 20) or "nothing",
    }
    title = (
        f"{context.file}: {counted(len(table.y), 'row')}, "
        f"{counted(len(table.features), 'feature')}, {len(table.classes)} classes"
    )
    return "\n".join([title, *(f"  {key + ':':<10}{text}" for key, text in lines.items() if text)])
