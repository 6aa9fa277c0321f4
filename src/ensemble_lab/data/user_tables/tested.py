"""A test file's rows that have a class, and what they add to the training file's table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.words import quoted
from ensemble_lab.data.table import LabelledRows
from ensemble_lab.data.user_tables.categories import (
    UNSEEN,
    Categories,
    as_written,
    categories_of,
    known_categories,
    known_classes,
    labelled_rows,
)
from ensemble_lab.data.user_tables.column import (
    TEXT_MARKS,
    Column,
    Mask,
    check_saved,
    marked_in_text,
)
from ensemble_lab.data.user_tables.companion import Companion
from ensemble_lab.data.user_tables.context import PREDICT, Context, limit_passed
from ensemble_lab.data.user_tables.copies import NO_NEW_ROWS, kept_apart
from ensemble_lab.data.user_tables.drift import FEWEST_ROWS
from ensemble_lab.data.user_tables.features import Feature, cells_of, encoded
from ensemble_lab.data.user_tables.groups import groups_of, joined
from ensemble_lab.data.user_tables.levels import Codes, Levels, equal_rows, levels_of
from ensemble_lab.data.user_tables.seen import Seen
from ensemble_lab.data.user_tables.times import Clock, are_interleaved, stretches_of_test
from ensemble_lab.data.user_tables.together import Together


@dataclass(frozen=True)
class Tested:
    """``y`` has the classes of the ``rows`` of the ``file``."""

    file: Companion
    rows: Mask
    y: Codes

    @classmethod
    def of(cls, file: Companion, label: Column, labelled: Mask, classes: Categories) -> Self:
        """The other arguments are the training file's."""
        own = file.column(label.name)
        rows = labelled_rows(own, file.context, label)
        known = known_classes(own.only(rows), label.only(labelled), classes, file.context)
        return cls(file, rows, known.codes)

    def refutes(self, trained: Column, y: Codes) -> bool:
        """Whether a column that repeats the training file's label ``y`` often errs here."""
        try:
            column = self.file.column(trained.name).only(self.rows)
        except InputError:
            return False
        known = as_written(trained)
        codes = known_categories(column, trained, known, self.file.context).codes
        filled, classes = (codes >= 0) & (codes != UNSEEN), y.max() + 1
        new = ~np.isin(codes[filled] * classes + self.y[filled], known.codes * classes + y)
        return bool(new.sum() >= max(FEWEST_ROWS, len(self.y) / 10))

    def added_to(
        self,
        table: LabelledRows,
        columns: Mapping[str, Column],
        trained_on: Mapping[str, Feature],
        seen: Mapping[str, Seen],
        together: Together,
    ) -> tuple[LabelledRows, dict[str, str]]:
        """The training file's table with these rows below, and the summary's lines on them."""
        context, learnt = self.file.context, len(table.y)
        features = self.file.features(seen, self.rows)
        y = np.append(table.y, self.y)
        if limit := limit_passed(len(y), len(table.features)):
            raise context.error(f"with the training file, it passes the limit of {limit}.")
        X = np.vstack([table.X, encoded(features, context)[0]])
        table = replace(table, X=X, y=y, test=np.arange(len(y)) >= learnt)
        levels = levels_of(_stacked(trained_on, features))
        # Where rows recur by chance, only having all of them, as often, gives it away.
        equal = equal_rows(levels)
        if np.array_equal(np.sort(equal[learnt:]), np.sort(equal[:learnt])):
            raise context.error(NO_NEW_ROWS)
        if together.groups is not None:
            groups = self._groups(columns, together) + together.groups.max() + 1
            table = replace(table, groups=np.append(together.groups, groups))
        table, line = kept_apart(table, levels, together, context)
        self._check_classes(table)
        return table, {"Groups": line, "Test": self.file.described(len(table.y) - learnt, features)}

    def _groups(self, trained_on: Mapping[str, Column], together: Together) -> Codes:
        """By the columns that hold the training rows ``together``."""
        context = self.file.context
        undoing, partitions = together.undoing(context.options), []
        for name in together.sources:
            column = self._grouping_column(name, undoing)
            if name == context.options.group:
                partitions.append(groups_of(column, context).codes)
            else:
                column = column.emptied(marked_in_text(column, TEXT_MARKS, context))
                partitions.append(Levels.of(as_written(column)).as_groups())
            _check_new_groups(column, trained_on[name], undoing, context)
        if len(partitions) > 1:
            partitions = [joined(*partitions)]
        if not (clock := together.clock):
            return partitions[0]
        times = Clock.of(self._grouping_column(clock.name, undoing), context, clock).times
        if are_interleaved(clock.times, times):
            raise context.error(
                "its times are strewn among the training file's, and a stretch of time must stay "
                f"on one side. Test on a period of its own. {undoing or 'Or do not set `time`.'}",
                column=clock.name,
            )
        return stretches_of_test(times, partitions[0] if partitions else None)

    def _grouping_column(self, name: str, undoing: str) -> Column:
        try:
            column = self.file.column(name, undoing).only(self.rows)
        except InputError:
            if name in self.file.context.options.drop:
                return self.file.blank(name).only(self.rows)
            raise
        check_saved([column], self.file.context, advice="")
        return column

    def _check_classes(self, table: LabelledRows) -> None:
        """Of the rows that are scored. A placeholder would reward the method that says it most."""
        y = table.y[np.asarray(table.test)]
        if len(y) >= FEWEST_ROWS and (y == y[0]).all():
            raise self.file.context.error(
                f"all {len(y):,} rows to score have the class {quoted(table.classes[y[0]])}, so "
                f"always saying that would win. Add rows of other classes. {PREDICT}"
            )


def _check_new_groups(column: Column, trained_on: Column, undoing: str, context: Context) -> None:
    # Its spellings were compared when the training file was read, with any warning.
    quiet = replace(context, warnings=[], options=replace(context.options, case_sensitive=True))
    known = known_categories(column, trained_on, categories_of(trained_on, quiet), context).codes
    if (shared := (known != UNSEEN) & column.filled).any():
        row, cell = column.first(shared)
        raise context.error(
            f"the group {quoted(cell)} is in the training file too, and a group must stay on one "
            f"side. Move its rows or, if it only shares the name, rename it. {undoing}".strip(),
            row=row,
            column=column.name,
        )


def _stacked(first: Mapping[str, Feature], second: Mapping[str, Feature]) -> dict[str, Feature]:
    return {
        name: replace(each, codes=np.append(each.codes, cells_of(second[name])))
        if isinstance(each, Categories)
        else np.append(each, cells_of(second[name]))
        for name, each in first.items()
    }
