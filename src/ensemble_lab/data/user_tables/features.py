"""Decide what each column is, and encode the features."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.words import quoted
from ensemble_lab.data.user_tables.categories import Categories, as_written, categories_of
from ensemble_lab.data.user_tables.column import (
    SURE_MARKS,
    TEXT_MARKS,
    USUAL_MARKS,
    Column,
    Floats,
    Mask,
    marked_in_text,
    marked_missing,
)
from ensemble_lab.data.user_tables.context import Context, Options, limit_passed, setting
from ensemble_lab.data.user_tables.counters import is_counter
from ensemble_lab.data.user_tables.numbers import Numerals, number_values
from ensemble_lab.data.user_tables.sentinels import usual_of, without_sentinels
from ensemble_lab.data.user_tables.telling_names import names_id

_MEASUREMENT = r"[-+<>~$€£¥(]?\s?\d[\d.,]*\s?[\pL°%$€£¥/²³)]*"
# The last of a few counts, as in 2, 3, 4 and "5more".
_OPEN_COUNT = r"\d+ ?(?:\+|(?:or )?more)|more"
_MOST_NUMBERLIKE_CATEGORIES = 10
_MOST_USUAL_CATEGORIES = 100

# With fewer rows, a real feature is too often all different by chance.
_FEWEST_ROWS = 6

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?id|id[\W_].*|#|n[or]\.?|idx|index|row([\W_]?n\w+)?|level_0)|.*[a-z]I[dD]"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_DAY = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{4})",
        r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])",
        rf"\d\d?\.?[- ]?{_MONTH}[- ]?\d{{2,4}}",
        rf"{_MONTH} \d\d?,? \d{{4}}",
    ]
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|utc|[a-z]{2,3}t|[-+]\d\d:?\d\d)?"

# Numbers or categories, and those or ticks.
Values = Floats | Categories
Feature = Values | Mask


class Unused(NamedTuple):
    """Why a column is no feature, and the setting that would keep it.

    One that names or numbers the rows has its ``values``: they may yet turn out to be groups.
    """

    reason: str
    keeping_key: str = ""
    values: Values | None = None

    @property
    def names_rows(self) -> bool:
        return self.values is not None and bool(self.keeping_key)


DATES = Unused("holds dates or times", "categorical")


def features_of(
    columns: Sequence[Column], rows_in_file: int, context: Context
) -> tuple[dict[str, Values], dict[str, Unused]]:
    """The values of each column that is a feature, in the table's order, and the other columns."""
    options = context.options
    numeric: list[Numerals] = []
    found: dict[str, Values | Unused] = {}
    for column in columns:
        if column.declared == "dates" and not options.sets_kind(column.name):
            found[column.name] = DATES
            continue
        marked = marked_missing(column, USUAL_MARKS, context)
        if _holds_numbers(numerals := Numerals.of(column.emptied(marked)), options):
            context.marks_met.update(column.texts(marked))
            numeric.append(numerals)
        else:
            found[column.name] = _text_feature(column, context)

    measured = {}
    for numerals, values in zip(numeric, number_values(numeric, context), strict=True):
        name = numerals.column.name
        if name in options.numeric:
            found[name] = values
        elif _numbers_rows(numerals.column, values, rows_in_file):
            found[name] = Unused("only numbers the rows", "numeric", values)
        elif is_counter(values):
            found[name] = Unused("runs one way down the file, as a counter does", "numeric", values)
        else:
            found[name] = measured[name] = values
    found |= without_sentinels(measured, lambda name: usual_of(measured[name]), context)
    in_order = {column.name: found[column.name] for column in columns}
    return (
        {name: each for name, each in in_order.items() if not isinstance(each, Unused)},
        {name: each for name, each in in_order.items() if isinstance(each, Unused)},
    )


def as_dropped(column: Column, context: Context) -> Unused:
    """A column that the user drops is read loosely, as it may still say which rows are related."""
    known = column.emptied(marked_missing(column, USUAL_MARKS, context))
    if column.declared == "dates" or _holds_dates(known):
        return DATES
    numerals = Numerals.of(known)
    are_numbers = numerals.numbers.any() and numerals.numbers[known.filled].all()
    return Unused("is in `drop`", "", numerals.loosely() if are_numbers else as_written(known))


def report_unused(unused: dict[str, Unused], context: Context) -> None:
    for name, (reason, key, _) in unused.items():
        context.left_out.append(f"column {quoted(name)} ({reason})")
        advice = f" To keep it, set {setting(key, [name])}." if key else ""
        context.warn(f"left out, as it {reason}.{advice}", column=name)


def warn_of_many_texts(features: dict[str, Values], context: Context) -> None:
    for name, values in features.items():
        count = len(values.names) if isinstance(values, Categories) else 0
        if count > _MOST_USUAL_CATEGORIES and not context.options.sets_kind(name):
            context.warn(
                f"its {count:,} different texts each become a feature. "
                f"To leave it out, set {setting('drop', [name])}.",
                column=name,
            )


def cells_of(feature: Feature) -> NDArray[Any]:
    return feature.codes if isinstance(feature, Categories) else feature


def known_of(feature: Feature) -> NDArray[Any]:
    return cells_of(feature)[~gaps(feature)]


def gaps(feature: Feature) -> Mask:
    return feature.codes < 0 if isinstance(feature, Categories) else np.isnan(feature)


def count_gaps(features: Mapping[str, Feature]) -> int:
    return sum(int(gaps(feature).sum()) for feature in features.values())


def encoded(features: dict[str, Feature], context: Context) -> tuple[Floats, tuple[str, ...]]:
    """The matrix and its columns' names. A missing category is NaN in each of its indicators."""
    names = {
        name: [f"{name}={category}" for category in feature.names]
        if isinstance(feature, Categories)
        else [name]
        for name, feature in features.items()
    }
    rows = len(cells_of(next(iter(features.values()))))
    _check_size(rows, {name: len(made) for name, made in names.items()}, context)
    return matrix_of(features.values()), tuple(name for made in names.values() for name in made)


def matrix_of(features: Iterable[Feature], rows: slice = slice(None)) -> Floats:
    blocks = [_one_hot(f, rows) if isinstance(f, Categories) else f[rows] for f in features]
    return np.column_stack(blocks).astype(np.float64, copy=False)


def could_name_rows(column: Column) -> bool:
    """Of a column that is no feature: by its name, or as short texts that all differ."""
    if column.declared == "index" or _ID_NAME.fullmatch(column.name) or names_id(column.name):
        return True
    return column.distinct(column.filled) == len(column.rows) > 1 and not (
        Numerals.of(column).numbers.any() or _holds_sentences(column) or _holds_dates(column)
    )


def _check_size(rows: int, widths: dict[str, int], context: Context) -> None:
    """``widths`` gives the number of features that each column becomes."""
    features = sum(widths.values())
    if limit := limit_passed(rows, features):
        widest = max(widths, key=widths.__getitem__)
        advice = "Save a sample of the rows, or leave columns out with `drop`."
        if widths[widest] > 1 and not limit_passed(rows, 1):
            advice = (
                f"The text column {quoted(widest)} alone makes {widths[widest]:,} features. "
                f"To leave it out, set {setting('drop', [widest])}."
            )
        raise context.error(
            f"it has {rows:,} rows and {features:,} features, and the limit is {limit}. {advice}"
        )


def _one_hot(categories: Categories, rows: slice) -> Floats:
    codes = categories.codes[rows, None]
    return np.where(codes < 0, np.nan, codes == np.arange(len(categories.names)))


def _holds_numbers(numerals: Numerals, options: Options) -> bool:
    """True also for numbers among words, which are then refused rather than made categories."""
    column, numbers = numerals.column, numerals.numbers
    if column.name in options.numeric:
        return bool(column.filled.any())
    if column.name in options.categorical or column.declared == "categories" or not numbers.any():
        return False
    words = column.filled & ~numbers
    few = words.any() and column.distinct(column.filled) <= _MOST_NUMBERLIKE_CATEGORIES
    if few and column.matches(_OPEN_COUNT)[words].all():
        return False
    return bool(numbers.sum() >= words.sum()) or column.distinct(numbers) > column.distinct(words)


def _text_feature(column: Column, context: Context) -> Categories | Unused:
    if column.declared == "nested":
        raise context.error(
            "this holds lists, records or bytes. Give each value a column of its own, "
            f"or set {setting('drop', [column.name])}.",
            column=column.name,
        )
    marked = marked_in_text(column, TEXT_MARKS, context)
    context.marks_met.update(column.texts(marked))
    known = column.emptied(marked)
    if not known.filled.any():
        return Unused("is empty")
    chosen = column.name in context.options.categorical
    if not chosen and column.declared != "categories":
        if _holds_dates(known):
            return DATES
        if _holds_sentences(known):
            return Unused("holds free text, which is not supported", "", as_written(known))
        if not names_id(column.name):
            _check_not_measurements(known, context)
    if not chosen and _names_rows(known):
        return Unused("only names the rows", "categorical", as_written(known))

    if (doubtful := marked & ~marked_missing(column, SURE_MARKS, context)).any():
        row, cell = column.first(doubtful)
        context.warn(
            f"{quoted(cell)} is taken as a missing value. If it is a category, list the real "
            f"marks instead: set {setting('missing', ['?'])}.",
            row=row,
            column=column.name,
        )
    return categories_of(known, context)


def _check_not_measurements(column: Column, context: Context) -> None:
    measured = column.matches(_MEASUREMENT)
    if column.mostly(measured) and column.distinct(measured) > _MOST_NUMBERLIKE_CATEGORIES:
        row, cell = column.first(measured)
        raise context.error(
            f"cells like {quoted(cell)} look like numbers with a unit or another sign. Keep only "
            f"the numbers or, if they are categories, set {setting('categorical', [column.name])}. "
            "If they name patients or other sources, use --group or `group`. To leave the column "
            "out, name it in `drop`.",
            row=row,
            column=column.name,
        )


def _numbers_rows(column: Column, values: Floats, rows_in_file: int) -> bool:
    """Whether these are an index, or whole numbers that count the rows or are named as an id."""
    rows, whole = len(values), values == np.round(values)
    if column.declared == "index":
        # R names a row that is drawn again 7.1, 7.2 and so on.
        return bool(whole.mean() > 0.5)
    if rows < _FEWEST_ROWS or not whole.all():
        return False
    distinct = len(np.unique(values))
    if _ID_NAME.fullmatch(column.name):
        # The count starts again where two tables were joined.
        return bool(max(distinct, np.sum(np.diff(values) == 1)) >= 0.9 * rows)
    return distinct == rows and bool(np.ptp(values) < rows_in_file)


def _names_rows(column: Column) -> bool:
    """Whether nearly every row has a text of its own."""
    filled = int(column.filled.sum())
    enough = filled >= max(_FEWEST_ROWS, len(column.rows) / 2)
    return column.declared == "index" or (enough and column.distinct(column.filled) >= 0.9 * filled)


def _holds_sentences(column: Column) -> bool:
    varied = column.distinct(column.filled) >= max(_FEWEST_ROWS, column.filled.sum() / 2)
    return varied and column.mostly(column.matches(r"(?s)(?:\S+\s+){3}.+"))


def _holds_dates(column: Column) -> bool:
    return column.mostly(column.matches(rf"(?:{_WEEKDAY})?(?:{_DAY})(?:(?:t|,? ){_TIME})?|{_TIME}"))
