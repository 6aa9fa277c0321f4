"""A test file or rows to predict, read by what the training file settled."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pyarrow.compute as pc

from ensemble_lab.base.errors import did_you_mean
from ensemble_lab.base.words import counted, listed, quoted
from ensemble_lab.data.user_tables.categories import UNSEEN, Categories, known_categories
from ensemble_lab.data.user_tables.column import (
    DROPPING,
    TEXT_MARKS,
    USUAL_MARKS,
    Column,
    Mask,
    check_saved,
    check_unique,
    folded,
    marked_in_text,
    marked_missing,
    meant_by,
)
from ensemble_lab.data.user_tables.context import Context
from ensemble_lab.data.user_tables.drift import check_drift, check_unit, far_outside
from ensemble_lab.data.user_tables.expected import Expected
from ensemble_lab.data.user_tables.features import Feature, Values, could_name_rows, count_gaps
from ensemble_lab.data.user_tables.formats import frame_columns, open_columns
from ensemble_lab.data.user_tables.numbers import OTHER_MARK, Numerals, number_values, proven_marks
from ensemble_lab.data.user_tables.seen import Seen, ticked
from ensemble_lab.data.user_tables.sentinels import without_sentinels


class Companion:
    def __init__(self, columns: list[Column], expected: Expected, context: Context) -> None:
        self._columns, self._expected, self.context = columns, expected, context
        self.rows = len(columns[0].rows)
        self._by_name = {column.name: column for column in columns}
        self._trained_names = {*expected.columns}

    @classmethod
    def of_file(cls, file: str | PathLike[str], expected: Expected) -> Self:
        columns = open_columns(context := expected.first.second(file, expected))
        if not expected.needs_label:
            columns = expected.without_footer(columns, context)
        return cls(columns, expected, context)

    @classmethod
    def of_frame(cls, rows: Any, expected: Expected, features: Mapping[str, Seen]) -> Self:
        """Every row counts. Without names, the columns are the ``features`` or the file's."""
        columns, are_named = frame_columns(rows, context := expected.first.second("X", expected))
        if not (are_named or {*features} <= {column.name for column in columns}):
            if len(columns) == len(features):
                columns = [replace(c, name=name) for c, name in zip(columns, features, strict=True)]
            else:
                columns = expected.named(columns, context)
        by_name = {folded(name): seen for name, seen in features.items()}
        columns = [_with_none(each, by_name.get(folded(each.name)), context) for each in columns]
        return cls(columns, expected, context)

    def column(self, name: str, advice: str = "") -> Column:
        """``advice`` is the other way out, if the file lacks it."""
        if len(found := self._meant_by(name)) != 1:
            hint = did_you_mean(name, self._by_name.keys() - self._trained_names)
            hint = hint or f" It has {listed([*map(quoted, self._by_name)])}."
            raise self.context.error(
                f"there is no column {quoted(name)}, which {self.context.first.file} has.{hint} "
                f"Give it that column, under that name. {advice}".strip()
            )
        if len(self._by_name) < len(self._columns):
            check_unique([each.name for each in self._columns if each.name in found], self.context)
        return self._by_name[found[0]]

    def blank(self, name: str) -> Column:
        """In place of a column that the file need not have."""
        return replace(self._columns[0].emptied(np.ones(self.rows, bool)), name=name)

    def features(self, trained_on: Mapping[str, Seen], rows: Mask) -> dict[str, Feature]:
        """Those of these rows, read as the training file's were."""
        context = self.context
        own = {
            name: replace(self.column(name, DROPPING).only(rows), name=name) for name in trained_on
        }
        check_saved(own.values(), context)
        found: dict[str, Values] = {}
        numeric: dict[str, Numerals] = {}
        for name, seen in trained_on.items():
            if seen.categories:
                found[name] = self._categories(own[name], *seen.spelled())
            else:
                marked = marked_missing(own[name], USUAL_MARKS, context)
                context.marks_met.update(own[name].texts(marked))
                numeric[name] = Numerals.of(own[name].emptied(marked), expected=True)
        values_of = number_values([*numeric.values()], context, self._marks(numeric, trained_on))
        numbers = dict(zip(numeric, values_of, strict=True))
        for name in numbers:
            check_unit(own[name], numbers[name], trained_on[name], context)
        measured = {name: numbers[name] for name in numbers if name not in context.options.numeric}
        found |= numbers | without_sentinels(measured, lambda name: trained_on[name].usual, context)
        for name, seen in trained_on.items():
            check_drift(own[name], found[name], seen, context)
        return ticked(found, trained_on)

    def row_names(self, features: list[str], naming: list[str]) -> dict[str, list[str]]:
        """The cells of the columns that say which row is which. ``naming`` did so in training."""
        used = [*features, self._expected.label]
        taken, named = (
            {n for name in names for n in self._meant_by(name)} for names in (used, naming)
        )
        return {
            column.name: column.cells.to_pylist()
            for column in sorted(
                self._columns, key=lambda each: (each.name not in named, each.name)
            )
            if column.name not in taken and column.filled.any()
            if column.name in named or could_name_rows(column)
        }

    def described(self, rows: int, features: Mapping[str, Feature]) -> str:
        """For the summary."""
        context = self.context
        missing = count_gaps(features)
        parts = [
            f"{counted(rows, 'row')} of {context.file}",
            ", ".join(each for each in context.form if each not in context.first.form),
            counted(missing, "missing cell") if missing else "",
            f"left out {listed(context.left_out)}" if context.left_out else "",
        ]
        return "; ".join(filter(None, parts))

    def _meant_by(self, name: str) -> list[str]:
        # A column with the exact name of another is not this one in a different letter case.
        free = [name] if name in self._by_name else self._by_name.keys() - self._trained_names
        return meant_by(name, free)

    def _categories(self, column: Column, trained: Column, values: Categories) -> Categories:
        codes = known_categories(column, trained, values, self.context).codes
        # The training file may have declared a mark such as NA to be a category.
        marked = (codes == UNSEEN) & marked_in_text(column, TEXT_MARKS, self.context)
        self.context.marks_met.update(column.texts(marked))
        return Categories(values.names, np.where(marked, -1, codes))

    def _marks(self, columns: Mapping[str, Numerals], known: Mapping[str, Seen]) -> dict[str, str]:
        """The decimal mark of each column, for where its own cells leave that open."""
        first, proven = self.context.first, proven_marks([*columns.values()])
        marks = {name: first.notations[name].mark for name in columns}
        if len(proven) == 1 and len({*marks.values()} - {""}) < 2:
            return dict.fromkeys(columns, proven[0])
        if self.context.separator == first.separator:
            return marks
        # With another separator it may come from another country, where 1,250 is not 1250.
        for name, mark in marks.items():
            if mark and (columns[name].two_way(".") | columns[name].two_way(",")).any():
                readings = {each: columns[name].values(each) for each in (mark, OTHER_MARK[mark])}
                marks[name] = min(
                    readings, key=lambda m: far_outside(readings[m], known[name]).sum()
                )
        return marks


def _with_none(column: Column, seen: Seen | None, context: Context) -> Column:
    """pandas reads the category "None" as a gap. If the training file had no gaps, it is that."""
    if not seen or seen.gaps or "None" not in seen.categories or column.filled.all():
        return column
    context.warn('its gaps are taken as "None", which pandas reads as a gap.', column=column.name)
    cells = pc.if_else(column.filled, column.cells, "None")
    return replace(column, cells=cells, stored=column.stored & column.filled)
