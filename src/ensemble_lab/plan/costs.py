"""What a job is expected to take: fitted to the paper run, and scaled with the data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ensemble_lab.own_methods.build import grid_size
from ensemble_lab.plan.datasets import Dataset

StudySettings = Mapping[str, Any]

# Room for a slower processor, a cold file system, and a kernel that must be compiled first.
_TIME_MARGIN = 5
_SPARE_MINUTES = 10
_MEMORY_MARGIN = 1.5
# Most networks stop long before their cap.
_USUAL_EPOCHS = 30


@dataclass(frozen=True)
class Cost:
    """Processor seconds, and megabytes beyond those of Python and its libraries."""

    seconds: float
    megabytes: float = 0
    threads: int = 1
    urgent: bool = False

    @property
    def priority(self) -> int:
        """Urgent jobs start first, then the longest."""
        return 10**9 * self.urgent + math.ceil(self.seconds)

    def minutes(self, attempt: int) -> int:
        """The run time to ask for. It allows for one thread, and triples with each retry."""
        return math.ceil(_SPARE_MINUTES + _TIME_MARGIN * self.seconds / 60) * 3 ** (attempt - 1)

    def memory(self, attempt: int) -> int:
        """The megabytes to ask for. They double with each retry."""
        return 100 * math.ceil(_MEMORY_MARGIN * (500 + self.megabytes) / 100) * 2 ** (attempt - 1)


TRIVIAL = Cost(seconds=1)
COMPILE = Cost(seconds=15, megabytes=300, urgent=True)
DRAW = Cost(seconds=12, megabytes=500)


def training_rows(dataset: Dataset, study: StudySettings) -> int:
    return max(dataset.classes, round(dataset.rows * study["train_fraction"]))


def network_weights(dataset: Dataset, hidden: int) -> int:
    return hidden * (dataset.features + 2) + 1


def handling(dataset: Dataset) -> Cost:
    """Reading, splitting or scaling a table. Everything else waits for these."""
    cells = dataset.rows * dataset.features
    return Cost(1 + cells / 1e6, 100e-6 * cells, urgent=True)


def train(step: str, dataset: Dataset, study: StudySettings, arguments: Mapping[str, Any]) -> Cost:
    rows, splits = training_rows(dataset, study), len(arguments["repeats"])
    megabytes = 40e-6 * dataset.rows * dataset.features
    if step == "train_forest":
        trees = max(arguments["trees"])
        seconds = trees * _tree_seconds(dataset, rows, math.log2(dataset.features) + 1)
        return Cost(splits * seconds, megabytes + 2e-6 * trees * dataset.rows)
    if step == "train_ecoc":
        networks, sizes = arguments["networks"], arguments["hidden"]
        epochs = min(max(arguments["epochs"]), _USUAL_EPOCHS)
        seconds = networks * epochs * sum(_epoch_seconds(dataset, rows, h) for h in sizes)
        unknowns = min(rows, network_weights(dataset, max(sizes)))
        input_pairs = min(128, 2e-6 * rows * dataset.features**2)
        megabytes += 12e-6 * unknowns**2 + input_pairs + 25e-6 * networks * dataset.rows
        return Cost(splits * seconds, megabytes)
    # Nothing is known of a user's method: allow each setting what a large forest takes.
    settings = grid_size(arguments["method"])
    seconds = settings * 1000 * _tree_seconds(dataset, rows, math.sqrt(dataset.features))
    # Some faults show only in a fit, and should show before the rest is trained.
    return Cost(splits * seconds, 500 + 2 * megabytes, urgent=0 in arguments["repeats"])


def grow_forest(dataset: Dataset, study: StudySettings) -> Cost:
    rows = training_rows(dataset, study)
    seconds = study["trees"] * _tree_seconds(dataset, rows, math.sqrt(dataset.features))
    votes = study["trees"] * (dataset.rows - rows)
    # Threads keep the largest forests from holding up a whole cluster run.
    threads = min(4, math.ceil(seconds / 30))
    return Cost(seconds, 40e-6 * dataset.rows * dataset.features + 12e-6 * votes, threads)


def score_subforests(dataset: Dataset, study: StudySettings, size: int, count: int) -> Cost:
    rows = dataset.rows - training_rows(dataset, study)
    return Cost(
        1 + count * size * (2e-7 + 4e-11 * rows),
        20e-6 * study["trees"] * rows + 8e-6 * count * size,
    )


def aggregate_comparison(datasets: Sequence[Dataset], study: StudySettings) -> Cost:
    rows = [dataset.rows for dataset in datasets]
    grid = len(study["ecoc"]["hidden"]) * len(study["ecoc"]["epochs"])
    per_row = study["forest"]["repeats"] * len(study["forest"]["trees"])
    per_row += 2 * len(study["methods"]) * study["repeats"] * grid
    draws = study["fair"]["resamples"] * study["repeats"] * len(study["methods"])
    return Cost(2 + 3e-9 * draws * sum(rows), 200 + 8e-6 * per_row * max(rows))


def aggregate_strength(datasets: Sequence[Dataset], study: StudySettings) -> Cost:
    search = study["search"]
    points = len(datasets) * len(study["sizes"]) * search["generations"] * search["population"]
    votes = study["trees"] * max(dataset.rows for dataset in datasets)
    return Cost(2 + 1e-6 * points, 100e-6 * points + 2e-6 * votes)


def _tree_seconds(dataset: Dataset, rows: int, features_per_node: float) -> float:
    sorting = rows * math.log2(rows) * features_per_node
    return 4e-4 + 4e-8 * sorting * (1 + dataset.classes / 30)


def _epoch_seconds(dataset: Dataset, rows: int, hidden: int) -> float:
    weights = network_weights(dataset, hidden)
    dual, primal = rows**3 / 3 + rows**2 * hidden, weights**3 / 3 + rows * weights**2 / 4
    # Products of input pairs that are too many to keep are made again in every epoch.
    pairs = rows * dataset.features**2
    remade = 7e-10 * pairs if primal < dual and pairs > 7e7 else 0
    return 3e-5 + 3e-11 * min(dual, primal) + remade
