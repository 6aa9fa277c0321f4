"""What a run shows of one study. ``run/kind.py`` works it out from the settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntFlag, auto
from typing import Any


class Shows(IntFlag):
    PAPER = auto()
    """It is a rerun, whose results stand beside the paper's."""
    VERDICTS = auto()
    """It ran as in the paper, on all of its public sets, so the claims are judged."""
    ANSWER = auto()
    """It asks more than the paper did, so the report says which method is best."""


@dataclass(frozen=True)
class View:
    shows: Shows
    settings: Mapping[str, Any]
    """The study's own."""
    style: Mapping[str, Any]
    own_datasets: Sequence[str]
    """The user's sets, which are never compared with the paper's figures."""
    own_methods: Mapping[str, Any]
    """The entries of the user's methods."""
    labels: Mapping[str, str]
    departure: str
    """How a rerun differs from its paper."""
    remark: str
    lack: str
    """What is left out because its jobs failed."""

    @property
    def fair(self) -> str:
        """The word for a number whose setting was chosen without its rows."""
        return fair_word(self.settings["tuning"])

    def label(self, method: str) -> str:
        return self.labels.get(method, method)

    def caveat(self, *, remarked: bool = True) -> str:
        return ". ".join(filter(None, [self.departure, self.remark if remarked else "", self.lack]))


def fair_word(tuning: str) -> str:
    return "inner-tuned" if tuning == "inner" else "cross-fitted"
