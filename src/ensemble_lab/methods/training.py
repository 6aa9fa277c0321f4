"""Fit a method on a batch of repeats, and store its predictions for every setting."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.scaling import Parts
from ensemble_lab.errors import InputError
from ensemble_lab.seeds import derive_seed
from ensemble_lab.store import Arrays, key_of, load, save

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SplitFit:
    """One method on one split.

    ``predictions`` is settings × test rows. ECOC also gives ``other_weighting``: what the same
    networks predict with the weighting that the method does not use. The seconds, one per
    setting, are the processor time of the model that the setting was read from.
    """

    settings: list[dict[str, Any]]
    predictions: NDArray[np.integer]
    fit_seconds: NDArray[np.float64]
    predict_seconds: NDArray[np.float64]
    other_weighting: NDArray[np.integer] | None = None


def train_batch(
    path: Path, fit: Callable[..., SplitFit], parts: Callable[[int], Iterable[Parts]], stream: Any
) -> None:
    """Store the repeats that ``path`` is named for. ``parts`` gives the splits of a repeat."""
    repeats, finished = repeats_of(path.name), dict(_finished_repeats(path))
    batch = [finished.get(each) or _trained(fit, parts(each), stream, each) for each in repeats]
    stacked = {name: [arrays[name] for arrays in batch] for name in batch[0]}
    save(path, **{**stacked, "repeats": repeats, "settings": batch[0]["settings"]})


def span(repeats: range) -> str:
    """The start of a batch's file name."""
    return f"{repeats[0]}-{repeats[-1]}" if len(repeats) > 1 else str(repeats[0])


def repeats_of(name: str) -> range:
    """The repeats of a ``span``, or of a batch's file name."""
    ends = [end for end in name.split("-") if end.isdecimal()]
    return range(int(ends[0]), int(ends[-1]) + 1)


def overlapping(path: Path) -> list[Path]:
    """The stored batches that hold some of this one's repeats. They all have the same key."""
    batches = sorted(path.parent.glob(f"[0-9]*-{key_of(path)}.npz"))
    return [each for each in batches if {*repeats_of(each.name)} & {*repeats_of(path.name)}]


def can_be_copied(path: Path) -> bool:
    held = {repeat for each in overlapping(path) for repeat in repeats_of(each.name)}
    return bool(held) and held >= set(repeats_of(path.name))


def _finished_repeats(path: Path) -> Iterator[tuple[int, Arrays]]:
    """Each repeat of this batch that another holds, with its arrays."""
    for other in overlapping(path):
        # A damaged batch is no loss: its repeats are trained again.
        with suppress(InputError):
            batch = load(other)
            settings = {"settings": batch.pop("settings")}
            for index, repeat in enumerate(batch.pop("repeats").tolist()):
                if repeat in repeats_of(path.name):
                    log.info("Repeat %d is in %s", repeat, other.name)
                    yield repeat, settings | {name: array[index] for name, array in batch.items()}


def _trained(
    fit: Callable[..., SplitFit], splits: Iterable[Parts], stream: Any, repeat: int
) -> Arrays:
    log.info("Training repeat %d", repeat)
    arrays: Arrays = {}
    seconds = []
    for index, parts in enumerate(splits):
        # A repeat's first split has the repeat's own seed.
        seed = derive_seed(*stream, repeat, index) if index else derive_seed(*stream, repeat)
        result = fit(parts.X_train, parts.y_train, parts.X_test, seed=seed)
        narrowest = np.min_scalar_type(-int(parts.y_train.max()) - 1)
        for name in ("predictions", "other_weighting"):
            if (predictions := getattr(result, name)) is not None:
                untested = np.full((len(predictions), len(parts.train)), -1, narrowest)
                arrays.setdefault(name, untested)[:, ~parts.train] = predictions
        seconds.append((result.fit_seconds, result.predict_seconds))
    arrays["fit_seconds"], arrays["predict_seconds"] = np.mean(seconds, axis=0)
    return arrays | {"settings": np.array(json.dumps(result.settings))}
