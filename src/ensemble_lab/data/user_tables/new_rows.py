"""Read rows to label by what the training file settled, which a saved model carries along."""

from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from ensemble_lab.data.user_tables.column import Floats
from ensemble_lab.data.user_tables.companion import Companion
from ensemble_lab.data.user_tables.context import Context, Notation, Options
from ensemble_lab.data.user_tables.expected import Expected
from ensemble_lab.data.user_tables.features import Feature, matrix_of
from ensemble_lab.data.user_tables.seen import Seen

_SETS = "numeric", "texts", "classes"


@dataclass(frozen=True)
class NewRows:
    """``naming`` has the columns that named the training file's rows."""

    source: Companion
    features: dict[str, Feature]
    naming: list[str]

    def matrix(self, rows: slice = slice(None)) -> Floats:
        return matrix_of(self.features.values(), rows)

    def names(self) -> dict[str, list[str]]:
        """The cells of the columns that say which row is which."""
        return self.source.row_names([*self.features], self.naming)


@dataclass(frozen=True)
class Reader:
    expected: Expected
    features: dict[str, Seen]
    naming: list[str]

    def read(self, rows: Any, *, accept_drift: bool = False) -> NewRows:
        """From a file, or from anything that makes a DataFrame."""
        first = self.expected.first
        options = replace(first.options, accept_drift=accept_drift)
        first = replace(first, options=options, warnings=[], marks_met={*first.marks_met})
        expected = replace(self.expected, first=first)
        if isinstance(rows, str | PathLike):
            source = Companion.of_file(rows, expected)
        else:
            source = Companion.of_frame(rows, expected, self.features)
        features = source.features(self.features, np.ones(source.rows, bool))
        return NewRows(source, features, self.naming)

    def state(self) -> dict[str, Any]:
        """In Python's own types, and without the folders that the files were in."""
        first = self.expected.first
        context = {
            "file": first.file.name,
            "options": asdict(replace(first.options, test=None, predict=None)),
            "notations": {name: each._asdict() for name, each in first.notations.items()},
            "marks_met": sorted(first.marks_met),
            **{name: vars(first)[name] for name in ("form", "separator", "row_names", "places")},
        }
        # In order, so that the same table gives the same bytes.
        sets = {name: sorted(vars(self.expected)[name]) for name in _SETS}
        return {
            "expected": vars(self.expected) | sets | {"first": context},
            "features": {name: seen._asdict() for name, seen in self.features.items()},
            "naming": self.naming,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], accepting: str) -> Self:
        """``accepting`` tells the user how to take a column that has drifted."""
        first = dict(state["expected"]["first"])
        first |= {"file": Path(first["file"]), "options": Options(**first["options"])}
        first["marks_met"] = {*first["marks_met"]}
        first["notations"] = {name: Notation(**each) for name, each in first["notations"].items()}
        given = state["expected"] | {name: {*state["expected"][name]} for name in _SETS}
        given |= {"first": Context(**first), "accepting": accepting}
        features = {name: Seen(**each) for name, each in state["features"].items()}
        return cls(Expected(**given), features, state["naming"])
