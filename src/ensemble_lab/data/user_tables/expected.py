"""Find a second file's table by the training file's. Its own rows may be too few to show it."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Self

from ensemble_lab.base.words import counted, listed, quoted
from ensemble_lab.data.user_tables.categories import look_of
from ensemble_lab.data.user_tables.column import USUAL_MARKS, Column, folded, width_of
from ensemble_lab.data.user_tables.context import Context, setting

Rows = Sequence[Sequence[str]]

_SAMPLED = 200
# Looser than a feature's numbers: a new time, such as 12:30, also shows that a row is well cut.
_NUMBER = re.compile(r"(?i)[-+−$€£¥ ]*(\d+ days?,? )?[\d.,:'’]*\d\.?(e[-+]?\d+)? ?[%$€£¥]?")
_WORDS = re.compile(r"(?![-+−$€£¥.,]*\d).*[^\W\d]")
_FOOTER = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|median|sd|std|sem?)(:| \(.*\))?"
    r"|(source|notes?): .*"
)
_NOTE = re.compile(r"[^\w?]+|\(.*\)|(\S+:|\S+ \S+) .*")


@dataclass(frozen=True)
class Expected:
    """The training file, read in the context ``first``. Its ``columns`` go by their names."""

    first: Context
    columns: list[str]
    label: str
    needs_label: bool
    numeric: set[str]
    texts: set[str]
    """The cells that are no numbers and would be no surprise."""
    classes: set[str]
    accepting: str = f"set {setting('accept_drift', True)}"

    @classmethod
    def of(
        cls, first: Context, columns: Sequence[Column], label: Column, used: Container[str] | None
    ) -> Self:
        """For a file to predict, ``used`` has the features: no other column's texts are kept."""
        numeric = {
            column.name
            for column in columns
            for cells in [column.cells.filter(column.filled)[:_SAMPLED].to_pylist()]
            if 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)
        }
        kept = (each for each in columns if used is None or each is label or each.name in used)
        cells = (each.texts(each.filled) for each in kept if each.name not in numeric)
        marks = map(str, first.options.missing or USUAL_MARKS)
        texts = {cell.casefold() for cell in chain([""], marks, *cells)}
        names, classes = [each.name for each in columns], _looks(label.texts(label.filled))
        return cls(first, names, label.name, used is None, numeric, texts, classes)

    @property
    def headless(self) -> bool:
        return self.first.options.header is False

    def fit(self, rows: Rows) -> tuple[int, ...]:
        """The higher, the likelier it is that these rows were cut at the right separator."""
        if self.headless:
            wide = [cells for cells in rows if len(cells) >= len(self.columns) - 1]
            familiar = sum(map(self._is_familiar, chain(*wide)))
            return sum(map(self._is_like_a_row, wide)), familiar, len(wide)
        start, names = self.header_of(rows)
        width = width_of(rows[start]) if rows else 0
        # A title cut at its spaces may hold the names too, among other words.
        return names, -width, sum(width_of(cells) <= width for cells in rows[start:])

    def header_of(self, rows: Rows) -> tuple[int, int]:
        """The place of the row with the most of the columns' names, and how many it has."""
        names, best = {*map(folded, self.columns)}, (0, 0)
        for place, cells in enumerate(rows):
            if (found := len(names.intersection(map(folded, {*cells})))) > best[1]:
                best = place, found
            if 2 * found > len(names):
                break
        return best

    def title_length(self, records: Sequence[tuple[int, Sequence[str]]], context: Context) -> int:
        """Without names: how many rows at the top cannot be data. Gaps alone are no reason."""
        places = self.first.places
        unlabelled = [name for name in places if name != self.label]
        numeric = [
            {*names} - {""} <= self.numeric for names in zip(places, unlabelled, strict=False)
        ]
        for place, (row, cells) in enumerate(records):
            first, *others = filter(None, cells)
            words = [bool(_WORDS.match(cell)) and not self._is_familiar(cell) for cell in cells]
            short, misplaced = len(cells) < len(self.columns) - 1, any(compress(words, numeric))
            if not words[cells.index(first)]:
                return place
            if (misplaced and (short or not others or all(words))) or (short and not others):
                continue
            if others or len(self.columns) == 2:
                return place
            raise context.error(
                f"{quoted(first)} could be a title, or a row with nothing else known. Remove a "
                "title. In a row, write ? for each missing value.",
                row=row,
            )
        return 0

    def named(self, columns: list[Column], context: Context) -> list[Column]:
        """Without names: the columns by their places, with or without the label and empty ones."""
        # Among named columns, one without a name is the index that pandas stores.
        columns = [each for each in columns if each.name] or columns
        filled = [each for each in columns if each.filled.any()]
        names = self.columns
        for given, places in ((columns, self.first.places), (columns, names), (filled, names)):
            whole = _placed(given, places)
            rest = _placed(given, [name for name in places if name != self.label])
            if whole and not self.needs_label:
                whole = whole if self._has_label(whole, bool(rest), context) else []
            if whole or rest:
                return whole or rest
        raise context.error(
            f"it has {counted(len(columns), 'column')}, and {self.first.file} has {len(names)}. "
            "Without column names, they must be the same but for the label."
        )

    def without_footer(self, columns: list[Column], context: Context) -> list[Column]:
        """In the training file, totals and notes below the table go for having no label."""
        rows = columns[0].rows
        for end in range(len(rows), 0, -1):
            first, *others = filter(None, (each.cells[end - 1].as_py() for each in columns))
            lone = len(columns) > 1 and not others
            odd = _FOOTER.fullmatch(first) or (lone and _NOTE.fullmatch(first))
            if not odd or any(_WORDS.match(c) and self._is_familiar(c) for c in (first, *others)):
                break
        if end == len(rows):
            return columns
        context.left_out.append(f"{counted(len(rows) - end, 'row')} below the table")
        context.warn(f"left out totals or notes, in the rows {listed(rows[end:].tolist())}.")
        return [each.only(rows <= rows[end - 1]) for each in columns]

    def _has_label(self, columns: list[Column], fits_without: bool, context: Context) -> bool:
        (label,) = (each for each in columns if each.name == self.label)
        found = _looks(label.texts(label.filled))
        if fits_without:
            # Only in text does a last column that is empty show that it is there.
            return found <= self.classes and bool(found or context.separator)
        # One value may be a placeholder.
        if len(found - self.classes) > max(1, len(found & self.classes)):
            raise context.error(
                f"it has as many columns as {self.first.file}, but no classes where that has the "
                "label. Remove the column that is no feature, such as the rows' numbers.",
                column=label.name,
            )
        return True

    def _is_like_a_row(self, cells: Sequence[str]) -> bool:
        """So 3,5 is one number, unless either half is a class."""
        labelled = any(_looks([cell]) <= self.classes for cell in cells)
        return all(map(self._is_familiar, cells)) and (labelled or len(cells) < len(self.columns))

    def _is_familiar(self, cell: str) -> bool:
        return bool(_NUMBER.fullmatch(cell) or cell.strip(" ").casefold() in self.texts)


def _looks(labels: Sequence[str]) -> set[str]:
    return {look_of(folded(label)) for label in labels} - USUAL_MARKS - {""}


def _placed(columns: list[Column], places: Sequence[str]) -> list[Column]:
    """None unless each name has a column, and the others are empty."""
    names = [*places, *[""] * (len(columns) - len(places))]
    pairs = list(zip(columns, names, strict=False))
    if any(names[len(columns) :]) or any(each.filled.any() for each, name in pairs if not name):
        return []
    return [replace(each, name=name) for each, name in pairs if name]
