"""Columns that tell the class and nothing else."""

from collections.abc import Mapping
from math import lgamma

import numpy as np

from ensemble_lab.data.user_tables.levels import Codes, Levels

# A second copy of the label may have missed a few corrections.
_AGREEMENT, _AGREEMENT_IN_CLASS = 0.99, 0.9
# In a handful of rows, a real feature may match the label by chance.
_CHANCE = 1e-4


def giveaways(columns: Mapping[str, Levels], y: Codes) -> list[str]:
    """Those that are the label under other names, alone or as a column for each class.

    One column that marks one of several classes stays, as "gives milk" does among animals.
    """
    marks = {
        name: label
        for name, column in columns.items()
        if y.max() > 1 and len(column.counts) <= 2
        for value in np.unique(column.codes)
        for label in [np.bincount(y[column.codes == value]).argmax()]
        if _repeats_label(column, (y == label).astype(np.int64))
    }
    one_hot = marks if len({*marks.values()}) >= y.max() else {}
    return [
        name for name, column in columns.items() if name in one_hot or _repeats_label(column, y)
    ]


def _repeats_label(column: Levels, y: Codes) -> bool:
    """Whether each class has one value, which is its own. Being filled or empty counts too."""
    known = column.codes >= 0
    if _match(column.codes + 1, y):
        return True
    if known.all():
        return False
    return _match(known.astype(np.int64), y) or (
        2 * known.sum() >= len(y) and _match(column.codes[known], y[known])
    )


def _match(codes: Codes, y: Codes) -> bool:
    sizes, values = np.bincount(y), codes.max() + 1
    if values > len(sizes) + 1 + (1 - _AGREEMENT) * len(y) or not sizes.all():
        return False
    counts = np.bincount(y * values + codes, minlength=len(sizes) * values).reshape(-1, values)
    usual, agreeing = counts.argmax(axis=1), counts.max(axis=1)
    chance = lgamma(len(sizes) + 1) + sum(map(lgamma, sizes + 1)) - lgamma(len(y) + 1)
    return bool(
        len(set(usual)) == len(sizes)
        and agreeing.sum() >= _AGREEMENT * len(y)
        and (agreeing >= _AGREEMENT_IN_CLASS * np.maximum(sizes, counts.sum(axis=0)[usual])).all()
        and chance < np.log(_CHANCE)
    )
