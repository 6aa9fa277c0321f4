"""Refuse work that could not finish, before any of it starts."""

from typing import Any

from ensemble_lab.errors import InputError
from ensemble_lab.plan.costs import network_weights, training_rows
from ensemble_lab.plan.datasets import Dataset

# The papers' largest are 673 and 10 million.
MAX_UNKNOWNS = 5_000
MAX_VOTES = 1_000_000_000


def check_networks(dataset: Dataset, study: dict[str, Any]) -> None:
    hidden, networks = max(study["ecoc"]["hidden"]), study["ecoc"]["networks"]
    weights, rows = network_weights(dataset, hidden), training_rows(dataset, study)
    if min(weights, rows) > MAX_UNKNOWNS:
        raise InputError(
            f"{dataset.name}: a network with {hidden} hidden units on {dataset.features:,} features"
            f" has {weights:,} weights, and would train on {rows:,} rows. Levenberg-Marquardt's"
            f" cost grows with the cube of the smaller number, whose limit is {MAX_UNKNOWNS:,}."
            " Lower comparison.ecoc.hidden or comparison.train_fraction, drop columns, or take"
            " ecoc and ecoc-bw out of comparison.methods."
        )
    needed = (dataset.classes - 1).bit_length()
    if networks < needed:
        raise InputError(
            f"comparison.ecoc.networks: {networks} cannot tell the {dataset.classes} classes of"
            f" {dataset.name} apart. It takes at least {needed}."
        )


def check_votes(dataset: Dataset, study: dict[str, Any]) -> None:
    votes = (dataset.rows - training_rows(dataset, study)) * study["trees"]
    if votes > MAX_VOTES:
        raise InputError(
            f"{dataset.name}: {study['trees']:,} trees would cast {votes:,} test votes, and the"
            f" limit is {MAX_VOTES:,}. Lower strength.trees or raise strength.train_fraction."
        )
