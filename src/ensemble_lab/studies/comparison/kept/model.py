"""A run's winner as a model that labels raw rows."""

import json
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.words import listed
from ensemble_lab.data.user_tables.new_rows import NewRows, Reader
from ensemble_lab.display.table_files import to_csv
from ensemble_lab.methods.fitted import Calibrated, Said


class Model:
    """What ``load_model`` gives.

    Its methods take the path of a table in any format that a run reads, or a DataFrame. Columns are
    found by name, and those that it does not use may be there or not. They raise ``ValueError``,
    with the column's name, for a table that a run would refuse as its file to predict.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        Numbers or booleans if all the labels are such, and otherwise text.
    feature_names_in_ : ndarray of shape (columns,)
        The table's columns that it uses.
    """

    def __init__(
        self, reader: Reader, calibrated: Calibrated, classes: Sequence[str], accept_drift: bool
    ) -> None:
        self._reader, self._calibrated, self._classes = reader, calibrated, list(classes)
        self._accept_drift = accept_drift
        self.classes_ = _typed(classes)
        self.feature_names_in_ = np.array([*reader.features], dtype=object)

    def predict(self, X: Any) -> NDArray[Any]:
        """A label for each row. With a rare class, it need not be the most probable one."""
        return self.classes_[self._said(X).labels]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Rows × classes: calibrated probabilities, in the order of ``classes_``."""
        return self._said(X).probabilities

    def __repr__(self) -> str:
        first = self._reader.expected.first.file.name
        return f"<{self._calibrated.fitted.name} on {first}, for {listed(self._classes)}>"

    def _said(self, X: Any) -> Said:
        new = self._read(X)
        for warning in new.source.context.warnings:
            warnings.warn(warning, stacklevel=3)
        return self._calibrated.said_of(new.source.rows, new.matrix)

    def _read(self, X: Any) -> NewRows:
        try:
            return self._reader.read(X, accept_drift=self._accept_drift)
        except InputError as error:
            # The messages put a table's settings in backticks.
            if "`" not in str(error):
                raise
            raise InputError(f"{error} The table's settings reach only a new model.") from None


def labels_of(model: Model, file: str) -> tuple[NewRows, Iterator[bytes]]:
    """The rows of a file, once they have passed the checks, and the parts of their CSV file."""
    new, classes = model._read(file), np.array(model._classes, dtype=object)
    own = ["row", "predicted"]
    own += [f"class {name}" if {*own} & {*classes} else name for name in classes]
    names: dict[str, list[str]] = {}
    for name, cells in new.names().items():
        while name in own or name in names:
            name = f"file {name}"
        names[name] = cells

    def parts() -> Iterator[bytes]:
        for some in model._calibrated.blocks(new.source.rows):
            labels, _, probabilities = model._calibrated.said(new.matrix(some))
            columns = {"row": 1 + some.start + np.arange(len(labels))}
            columns |= {name: np.array(cells[some], dtype=object) for name, cells in names.items()}
            columns |= zip(own[1:], [classes[labels], *probabilities.T], strict=True)
            yield to_csv(pd.DataFrame(columns), header=not some.start).encode()

    return new, parts()


def _typed(classes: Sequence[str]) -> NDArray[Any]:
    """As pandas would read them, so that predictions can be held against a column of labels."""
    with suppress(ValueError):
        values = [json.loads(name.lower().removeprefix("+")) for name in classes]
        kinds = {*map(type, values)}
        plain = kinds == {bool} or (kinds <= {int, float} and all(map(math.isfinite, values)))
        if plain and len({*values}) == len(values):
            return np.array(values)
    return np.array(classes, dtype=object)
