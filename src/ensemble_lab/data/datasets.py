"""What the workflow must know of a data set before any job starts."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ensemble_lab.data.catalogue import catalogue

# The columns that became features, in order, each with its categories; one of numbers has none.
Columns = list[tuple[str, list[str]]]

# Where one class has this share of the rows, always naming it has an error that looks good.
_LOPSIDED = 0.8


@dataclass(frozen=True)
class Dataset:
    """The fields after ``credit`` are known only of a user's table."""

    name: str
    rows: int
    features: int
    classes: int
    fingerprint: str
    columns: Columns = field(default_factory=list)
    credit: str = ""
    content: str = ""
    """A digest of its file."""
    summary: str = ""
    """How it was understood."""
    warnings: list[str] = field(default_factory=list)
    labels: str = ""
    """A digest of its classes' names."""
    class_rows: dict[str, int] = field(default_factory=dict)
    class_groups: dict[str, int] = field(default_factory=dict)
    group: str = ""
    """The column that holds the groups; empty if they are only the copies of rows."""
    in_time: bool = False
    groups: int = 0
    test_rows: int = 0
    test_groups: int = 0
    """With ``test_rows``, what a test file adds. Only ``rows`` counts that too."""
    new_rows: int = 0
    """Of the file to predict."""

    @property
    def cells(self) -> int:
        return self.rows * self.features

    @property
    def unit(self) -> str:
        """What one group is, as it follows "each" or "one"."""
        if self.in_time:
            return f'stretch of "{self.group}"'
        return f'"{self.group}"' if self.group else "set of copies"

    def training_rows(self, share: float) -> int:
        return max(self.classes, round(self.rows * share))


def catalogue_dataset(name: str) -> Dataset:
    entry = catalogue()[name]
    assert entry.fingerprint is not None
    shape = entry.rows, entry.features, entry.classes
    names = entry.feature_names or [f"x{index + 1}" for index in range(entry.features)]
    columns: Columns = [(feature, []) for feature in names]
    return Dataset(name, *shape, entry.fingerprint, columns, entry.credit)


def is_lopsided(class_rows: Collection[int]) -> bool:
    return max(class_rows, default=0) >= _LOPSIDED * sum(class_rows) > 0
