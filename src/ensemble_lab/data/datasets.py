"""What the workflow must know of a data set before any job starts."""

from dataclasses import dataclass

from ensemble_lab.data.catalogue import catalogue


@dataclass(frozen=True)
class Dataset:
    """``description`` says how a user's table was understood; ``labels`` are its classes."""

    name: str
    rows: int
    features: int
    classes: int
    fingerprint: str
    credit: str = ""
    description: str = ""
    labels: str = ""

    @property
    def cells(self) -> int:
        return self.rows * self.features

    def training_rows(self, share: float) -> int:
        return max(self.classes, round(self.rows * share))


def catalogue_dataset(name: str) -> Dataset:
    entry = catalogue()[name]
    assert entry.fingerprint is not None
    return Dataset(name, entry.rows, entry.features, entry.classes, entry.fingerprint, entry.credit)
