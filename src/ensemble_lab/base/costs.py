"""What a job is expected to take. The formulas are fitted to the paper run."""

import math
from dataclasses import dataclass

# Room for a slower processor, a cold file system, and a kernel that must be compiled first.
_TIME_MARGIN = 5
_SPARE_MINUTES = 10
_MEMORY_MARGIN = 1.5
_LIBRARY_MEGABYTES = 500
# Added to a job's priority, which is otherwise its seconds.
URGENT = 10**9


@dataclass(frozen=True)
class Cost:
    """Processor seconds, and megabytes beyond those of Python and its libraries.

    ``guesses`` counts the parts of the job that may each take far longer than expected.
    ``advice`` says what the time goes to, and which settings cut it. A method's cost also has the
    number of ``predictions`` that it stores for a test row.
    """

    seconds: float
    megabytes: float = 0
    urgent: bool = False
    guesses: int = 0
    advice: str = ""
    predictions: int = 1

    @property
    def peak(self) -> float:
        """The megabytes in all."""
        return _LIBRARY_MEGABYTES + self.megabytes

    @property
    def priority(self) -> int:
        """Urgent jobs start first, then the longest."""
        return URGENT * self.urgent + math.ceil(self.seconds)

    def minutes(self, attempt: int) -> int:
        """The run time to ask for. It allows for one thread, and triples with each retry."""
        first = _SPARE_MINUTES * max(1, self.guesses) + _TIME_MARGIN * self.seconds / 60
        return math.ceil(first) * 3 ** (attempt - 1)

    def memory(self, attempt: int) -> int:
        """The megabytes to ask for. They double with each retry."""
        return 100 * math.ceil(_MEMORY_MARGIN * self.peak / 100) * 2 ** (attempt - 1)


def tree_seconds(rows: int, classes: int, features_per_node: float, guided: bool = False) -> float:
    sorting = rows * math.log2(rows) * features_per_node
    return (5e-6 + 4e-9 * sorting * (1 + classes / 200)) * (1.3 if guided else 1)
