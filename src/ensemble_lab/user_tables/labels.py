"""The label column: which rows have a class, and whether the classes can be studied."""

import numpy as np

from ensemble_lab.errors import did_you_mean
from ensemble_lab.plurals import counted
from ensemble_lab.user_tables import limits
from ensemble_lab.user_tables.categories import Categories, categories_of
from ensemble_lab.user_tables.column import Column, Mask
from ensemble_lab.user_tables.context import Context, listed, quoted, setting
from ensemble_lab.user_tables.missing import SURE_MARKS, TEXT_MARKS, marked_missing
from ensemble_lab.user_tables.numerals import Numerals

_CHOOSE = f"To choose another column, set {setting('label')}, or --label on the command line."
_MOST_FRACTIONAL_CLASSES = 10
_MOST_USUAL_CLASSES = 30


def labelled_rows(label: Column, context: Context) -> Mask:
    labelled = label.filled & ~marked_missing(label, SURE_MARKS, context)
    if not labelled.any() or label.declared == "nested":
        raise context.error(f"the label holds no class names. {_CHOOSE}", column=label.name)
    if rows := label.rows[~labelled].tolist():
        what = f"{counted(len(rows), 'row')} without a label"
        context.left_out.append(what)
        context.warn(f"left out {what}: {listed(rows)}.", column=label.name)
    return labelled


def classes_of(label: Column, context: Context, *, surely_classes: bool) -> Categories:
    if not surely_classes:
        _check_not_continuous(label, context)
    # Before the spellings are compared, which is slow for a column of a million names.
    _check_count(label.distinct(label.filled), 10 * limits.MAX_CLASSES, label, context)
    classes = categories_of(label, context)
    _check_count(len(classes.names), limits.MAX_CLASSES, label, context)
    if len(classes.names) == 1:
        raise context.error(
            f"every row has the class {quoted(classes.names[0])}, and at least two classes are "
            f"needed. {_CHOOSE}",
            column=label.name,
        )
    _check_two_rows_each(classes, label, context)
    for name in classes.names:
        if name.lower() in TEXT_MARKS and context.options.missing is None:
            context.warn(
                f"{quoted(name)} is taken as a class. If it means that the label is missing, "
                f"set {setting('missing', [name])}.",
                column=label.name,
            )
    return classes


def _check_not_continuous(label: Column, context: Context) -> None:
    numerals = Numerals.of(label)
    if not label.mostly(numerals.numbers):
        return
    values = np.where(numerals.fits["."], numerals.values("."), numerals.values(","))
    distinct, counts = np.unique(values[numerals.numbers], return_counts=True)
    fractional = bool((distinct != np.round(distinct)).any())
    lone = int((counts == 1).sum())
    many = len(distinct) > _MOST_FRACTIONAL_CLASSES
    found = f"the label has {len(distinct):,} different numbers, from {distinct[0]:g} to "
    found += f"{distinct[-1]:g}"
    if (fractional and many) or ((fractional or many) and lone > 1):
        raise context.error(
            f"{found}: it looks continuous, and the studies need classes. {_CHOOSE} "
            "If these are classes, name the column in `categorical`.",
            column=label.name,
        )
    if len(distinct) > _MOST_USUAL_CLASSES:
        context.warn(
            f"{found}, and each is taken as a class. "
            f"To confirm it, set {setting('categorical', [label.name])}.",
            column=label.name,
        )


def _check_count(count: int, most: int, label: Column, context: Context) -> None:
    if count > most:
        raise context.error(
            f"the label has {count:,} different values, and the limit is {limits.MAX_CLASSES} "
            f"classes. Merge or remove rare classes. {_CHOOSE}",
            column=label.name,
        )


def _check_two_rows_each(classes: Categories, label: Column, context: Context) -> None:
    counts = np.bincount(classes.codes)
    lone = np.flatnonzero(counts[classes.codes] == 1)
    if not len(lone):
        return
    name, *others = (classes.names[code] for code in classes.codes[lone])
    common = [other for other, count in zip(classes.names, counts, strict=True) if count > 1]
    likewise = f" The same goes for {listed([quoted(o) for o in others])}." if others else ""
    raise context.error(
        f"the class {quoted(name)} has only one row, and each class needs two: one to train on "
        f"and one to test.{did_you_mean(name, common)}{likewise} Correct or remove the row, or "
        f"name the class in `missing` to leave it out. {_CHOOSE}",
        row=int(label.rows[lone[0]]),
        column=label.name,
    )
