"""Where a step works."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Task:
    """``output``, like every path in a step's arguments, is relative to the run's ``folder``."""

    folder: Path
    output: str
    threads: int = 1

    @property
    def destination(self) -> Path:
        return self.folder / self.output
