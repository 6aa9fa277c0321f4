"""What kind of run is being reported, and how its figures and names are to look."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from ensemble_lab.methods.method import built_in_methods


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
    own_methods: frozenset[str] = frozenset()
    adjusted_methods: frozenset[str] = frozenset()
    """Those of the user's that are the built-in method of their name, with other options."""
    own_studies: frozenset[str] = frozenset()
    """The studies that are no rerun of their paper, and so are not set beside it."""
    remarks: Mapping[str, str] = field(default_factory=dict)
    """By study, what its results are of, where a reader would assume otherwise."""
    tuning: str = "test"
    width: float = 7.2
    """Of the figures, in inches. This is the text width of a two-column page."""
    notes: bool = True

    @classmethod
    def of(cls, protocol: Mapping[str, Any]) -> Self:
        sets = {key: frozenset(value) for key, value in protocol.items() if isinstance(value, list)}
        return cls(**{**protocol, **sets})

    @property
    def fair(self) -> str:
        """The word for a number whose setting was chosen without its rows."""
        return "inner-tuned" if self.tuning == "inner" else "cross-fitted"

    def label_of(self, method: str) -> str:
        """A built-in method's, unless the user has another method of that name or that label."""
        others, built_in = self.own_methods - self.adjusted_methods, built_in_methods().get(method)
        if built_in is None or method in others:
            return method
        return method if built_in.label.casefold() in map(str.casefold, others) else built_in.label

    def is_rerun(self, study: str) -> bool:
        return study not in self.own_studies

    def caveat(self, study: str, *, remark: bool = True) -> str:
        """How a rerun departs from its paper, any remark, and what the study lacks."""
        departure = self._departure(study) if self.is_rerun(study) else ""
        return ". ".join(
            filter(None, [departure, self.remarks.get(study, "") * remark, self.lack(study)])
        )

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


_PLAIN = Context("", "", frozenset(), frozenset(), frozenset())
_SHOWN: ContextVar[Context] = ContextVar("shown", default=_PLAIN)


@contextmanager
def showing(context: Context) -> Iterator[Context]:
    """Every figure and every name made inside follows this run's style and its user's names."""
    token = _SHOWN.set(context)
    try:
        yield context
    finally:
        _SHOWN.reset(token)


def shown_run() -> Context:
    return _SHOWN.get()
