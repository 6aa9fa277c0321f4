"""What every stage of reading one table shares: the options, the limits and the messages."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.words import quoted

if TYPE_CHECKING:
    from ensemble_lab.data.user_tables.expected import Expected

# The endings of compressed files. The ending before it gives the format.
PACKINGS = (".gz", ".bz2", ".xz", ".zip")

MAX_ROWS = 1_000_000
MAX_FEATURES = 10_000
MAX_CELLS = 50_000_000

INDEPENDENT = "If the rows are independent, use --no-group or set `group: false` for this table."
PREDICT = "If the classes of its rows are not known, give it as --predict or `predict` instead."

# Room for a title, the header, the label and row names, while they are not yet told apart.
_SPARE_ROWS = 100
_SPARE_COLUMNS = 5


@dataclass(frozen=True)
class Options:
    """The keys of one entry of ``datasets:``. ``None`` leaves one to be inferred."""

    label: str | None = None
    group: str | Literal[False] | None = None
    time: str | None = None
    test: str | None = None
    predict: str | None = None
    drop: Collection[str] = ()
    categorical: Collection[str] = ()
    numeric: Collection[str] = ()
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | bool | None = None
    sheet: str | None = None
    missing: Sequence[str | float] | None = None
    case_sensitive: bool | None = None
    drop_classes: Sequence[str | float] = ()
    accept_drift: bool = False

    def sets_kind(self, name: str) -> bool:
        return name in self.categorical or name in self.numeric


class Notation(NamedTuple):
    """How a column's numbers are written. ``mark`` is empty where nothing shows it."""

    mark: str
    unit: str
    stored: bool


@dataclass
class Context:
    """A second file is ``expected`` to be as the training file's context has recorded."""

    file: Path
    options: Options
    expected: "Expected | None" = None
    # How the file was taken, such as "separated by semicolons".
    form: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    separator: str = ""
    # Whether each row starts with a name of its own, which the header leaves out.
    row_names: bool = False
    # The columns' names from the left, with "" for one that is empty and has none.
    places: list[str] = field(default_factory=list)
    notations: dict[str, Notation] = field(default_factory=dict)
    marks_met: set[str] = field(default_factory=set)

    @property
    def first(self) -> "Context":
        """The training file's, which may be this one."""
        return self.expected.first if self.expected else self

    def second(self, file: str | PathLike[str], expected: "Expected") -> "Context":
        """For a file with a form of its own. Its warnings join those of this one."""
        has_names = self.options.header is not False
        return Context(
            Path(file).expanduser(),
            replace(self.options, separator=None, decimal=None, header=has_names),
            expected,
            warnings=self.warnings,
            marks_met=self.marks_met,
        )

    def error(self, text: str, *, row: int | None = None, column: str | None = None) -> InputError:
        return InputError(self._placed(text, row, column))

    def warn(self, text: str, *, row: int | None = None, column: str | None = None) -> None:
        self.warnings.append(self._placed(text, row, column))

    def advice(self, words: str, *, for_second: str = "") -> str:
        """A setting of the form is no way out for a second file: it is the training file's."""
        return for_second if self.expected else words

    def unless_misread(self, *keys: str) -> str:
        """A last piece of advice."""
        *others, last = keys
        either = "".join(f"`{key}` or " for key in others)
        resave = f"save it in the form of {self.first.file}"
        remedy = self.advice(f"set {either}{setting(last)}", for_second=resave)
        return f"If the table was misread, {remedy}."

    def missing_with(self, mark: str) -> str:
        """The setting that adds a mark. It replaces the usual ones, so it keeps those in use."""
        return setting("missing", [*(self.options.missing or sorted(self.marks_met)), mark])

    def check_outline(self, rows: int, columns: int) -> None:
        """Refuse a file that is clearly too large, before its cells are converted."""
        if limit := limit_passed(max(rows - _SPARE_ROWS, 0), max(columns - _SPARE_COLUMNS, 0)):
            raise self.error(
                f"it has {rows:,} rows and {columns:,} columns, and the limit is {limit}. "
                "Save a sample of the rows, or fewer columns."
            )

    def _placed(self, text: str, row: int | None, column: str | None) -> str:
        place = [str(self.file)]
        if row is not None:
            place.append(f"row {row}")
        if column is not None:
            place.append(f"column {quoted(column)}")
        return f"{', '.join(place)}: {text}"


def setting(key: str, *values: object) -> str:
    """Words that follow "set": each value as it is typed in the config, and where it goes."""
    typed = [f"`{key}: {json.dumps(value, ensure_ascii=False)}`" for value in values]
    return f"{' or '.join(typed or [f'`{key}`'])} for this table under `datasets:` in the config"


def limit_passed(rows: int, features: int) -> str | None:
    if rows > MAX_ROWS:
        return f"{MAX_ROWS:,} rows"
    if features > MAX_FEATURES:
        return f"{MAX_FEATURES:,} features"
    if rows * features > MAX_CELLS:
        return f"{MAX_CELLS:,} cells (rows × features)"
    return None
