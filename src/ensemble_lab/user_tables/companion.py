"""A test file or a file to predict, read with the training file's columns and categories."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ensemble_lab.errors import did_you_mean
from ensemble_lab.plurals import counted
from ensemble_lab.user_tables.categories import UNSEEN, Categories, known_categories
from ensemble_lab.user_tables.column import (
    TEXT_MARKS,
    USUAL_MARKS,
    Column,
    Mask,
    check_unique,
    marked_in_text,
    marked_missing,
    meant_by,
)
from ensemble_lab.user_tables.context import Context, listed, quoted
from ensemble_lab.user_tables.features import Feature, Kinds, Values, gaps, ticked
from ensemble_lab.user_tables.formats import open_columns
from ensemble_lab.user_tables.numbers import Numerals, number_values
from ensemble_lab.user_tables.sentinels import without_sentinels


class Companion:
    """``names`` are all the columns of the training file, whose ``context`` gets the warnings."""

    def __init__(self, file: str, names: Sequence[str], label: str, context: Context) -> None:
        path, self._trained = Path(file).expanduser(), context
        self.context = Context(str(path), context.options, False, warnings=context.warnings)
        columns = open_columns(path, self.context, own_options=False)
        if context.options.header is False:
            columns = self._named_by_position(columns, names, label)
        self.rows = len(columns[0].rows)
        self._columns, self._names = columns, set(names)
        self._by_name = {column.name: column for column in columns}

    def column(self, name: str) -> Column:
        # A column with the exact name of another is not this one in a different letter case.
        free = [name] if name in self._by_name else self._by_name.keys() - self._names
        found = meant_by(name, free)
        if len(found) != 1:
            hint = did_you_mean(name, free) or f" It has {listed([*map(quoted, self._by_name)])}."
            raise self.context.error(
                f"there is no column {quoted(name)}, which {self._trained.file} has.{hint}"
            )
        if len(self._by_name) < len(self._columns):
            check_unique([each.name for each in self._columns if each.name in found], self.context)
        return self._by_name[found[0]]

    def blank(self, name: str) -> Column:
        """In place of a column that the file need not have."""
        return replace(self._columns[0].emptied(np.ones(self.rows, bool)), name=name)

    def features(
        self, trained_on: dict[str, Values], kinds: Kinds, rows: Mask
    ) -> dict[str, Feature]:
        """Those of these rows, read as the training file's ``trained_on`` were."""
        found: dict[str, Values] = {}
        numeric: dict[str, Numerals] = {}
        for name, values in trained_on.items():
            column = self.column(name).only(rows)
            if isinstance(values, Categories):
                found[name] = self._categories(column, values.names)
            else:
                marked = marked_missing(column, USUAL_MARKS, self.context)
                numeric[name] = Numerals.of(column.emptied(marked))
        self.context.decimal_marks = self._trained.decimal_marks
        numbers = dict(zip(numeric, number_values([*numeric.values()], self.context), strict=True))
        measured = {name: each for name, each in numbers.items() if name not in kinds.numeric}
        known = {name: np.asarray(trained_on[name]) for name in measured}
        found |= numbers | without_sentinels(measured, known, self.context)
        features = ticked({name: found[name] for name in trained_on}, trained_on)
        for name, feature in features.items():
            if feature is not found[name] and not isinstance(trained_on[name], Categories):
                self._warn_unseen(numeric[name].column, ~gaps(found[name]) & (feature == 0))
        return features

    def _categories(self, column: Column, names: tuple[str, ...]) -> Categories:
        # The training file may have declared a mark such as NA to be a category.
        known = known_categories(column, names, self.context).codes
        codes = np.where(
            (known == UNSEEN) & marked_in_text(column, TEXT_MARKS, self.context), -1, known
        )
        self._warn_unseen(column, codes == UNSEEN)
        return Categories(names, codes)

    def _warn_unseen(self, column: Column, unseen: Mask) -> None:
        if unseen.any():
            self.context.warn(
                f"{self._trained.file} has no {listed([*map(quoted, column.texts(unseen))])} "
                f"({counted(unseen.sum(), 'row')}). That counts as none of its categories.",
                row=column.first(unseen)[0],
                column=column.name,
            )

    def _named_by_position(
        self, columns: list[Column], names: Sequence[str], label: str
    ) -> list[Column]:
        for meant in (names, [name for name in names if name != label]):
            if len(meant) == len(columns):
                return [replace(each, name=name) for each, name in zip(columns, meant, strict=True)]
        raise self.context.error(
            f"it has {counted(len(columns), 'column')}, and {self._trained.file} has {len(names)}. "
            "Without column names, they must be the same but for the label."
        )
