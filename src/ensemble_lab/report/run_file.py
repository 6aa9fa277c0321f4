"""``run.json``: what a run was, and which stored files its results come from."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from ensemble_lab.errors import InputError
from ensemble_lab.files import write

FORMAT = 1


def write_run(folder: Path, run: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **run}, indent=1, ensure_ascii=False)
    write(folder / "run.json", f"{text}\n")


def read_run(folder: Path) -> dict[str, Any]:
    path = folder / "run.json"
    try:
        run = json.loads(path.read_bytes())
        newer = run["format"] > FORMAT
    except FileNotFoundError:
        raise InputError(f"{path} is missing, so {folder} holds no finished run.") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged: it is not the record of a run.") from None
    if newer:
        raise InputError(
            f"{path} has format {run['format']}, and this release reads formats up to {FORMAT}."
            " Upgrade ensemble-lab to open it."
        )
    return run


@dataclass(frozen=True)
class Context:
    """What the report must know of a run beyond its tables: the ``protocol`` of ``run.json``."""

    run: str
    preset: str
    paper_protocol: frozenset[str]
    """The studies that ran as in their paper, on all of the catalogue's public sets."""
    custom_settings: frozenset[str]
    """The studies whose settings or sets differ from the preset's."""
    own_datasets: frozenset[str]
    """The user's sets, which are never compared with the papers' figures."""
    missing: Mapping[str, str] = field(default_factory=dict)
    """By study, what is left out because its jobs failed."""

    @classmethod
    def of(cls, protocol: Mapping[str, Any]) -> Self:
        lists = ("paper_protocol", "custom_settings", "own_datasets")
        return cls(**{**protocol, **{key: frozenset(protocol[key]) for key in lists}})

    def caveat(self, study: str) -> str:
        """How a study departs from its paper, and what it lacks; empty if neither."""
        return ". ".join(filter(None, [self._departure(study), self.lack(study)]))

    def lack(self, study: str) -> str:
        return (
            f"Missing because a job failed: {self.missing[study]}" if study in self.missing else ""
        )

    def _departure(self, study: str) -> str:
        changed = study in self.custom_settings
        if study in self.paper_protocol:
            return "The paper's protocol, with a changed list of sets or methods" if changed else ""
        if self.preset == "paper":
            return "Paper preset, own data or changed settings"
        preset = f"{self.preset.capitalize()} preset"
        if changed:
            preset += ", own data or changed settings"
        return f"{preset}: not the paper's protocol"
