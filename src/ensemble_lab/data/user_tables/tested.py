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
    known_categories,
    known_classes,
    labelled_rows,
)
from ensemble_lab.data.user_tables.column import Column, Mask
from ensemble_lab.data.user_tables.companion import Companion
from ensemble_lab.data.user_tables.context import PREDICT, limit_passed
from ensemble_lab.data.user_tables.drift import FEWEST_ROWS
from ensemble_lab.data.user_tables.features import Feature, cells_of, encoded
from ensemble_lab.data.user_tables.levels import Codes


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
        return cls(
            file,
            rows,
            known_classes(own.only(rows), label.only(labelled), classes, file.context).codes,
        )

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

    def added_to(self, table: LabelledRows, features: dict[str, Feature]) -> LabelledRows:
        y, context = np.append(table.y, self.y), self.file.context
        if limit := limit_passed(len(y), len(table.features)):
            raise context.error(f"with the training file, it passes the limit of {limit}.")
        X = np.vstack([table.X, encoded(features, len(self.y), context)[0]])
        return replace(table, X=X, y=y, test=np.arange(len(y)) >= len(table.y))

    def check_classes(self, table: LabelledRows) -> None:
        """Of the rows that are scored. A placeholder would reward the method that says it most."""
        y = table.y[np.asarray(table.test)]
        if len(y) >= FEWEST_ROWS and (y == y[0]).all():
            raise self.file.context.error(
                f"all {len(y):,} rows to score have the class {quoted(table.classes[y[0]])}, so "
                f"always saying that would win. Add rows of other classes. {PREDICT}"
            )


def stacked(first: Mapping[str, Feature], second: Mapping[str, Feature]) -> dict[str, Feature]:
    return {
        name: replace(each, codes=np.append(each.codes, cells_of(second[name])))
        if isinstance(each, Categories)
        else np.append(each, cells_of(second[name]))
        for name, each in first.items()
    }
