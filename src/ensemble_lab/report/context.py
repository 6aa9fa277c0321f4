"""What the report must know of a run beyond its tables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Context:
    run: str
    preset: str
    paper_protocol: frozenset[str]
    """The studies that ran as in their paper, on all of the catalogue's public sets."""
    custom_settings: frozenset[str]
    """The studies whose settings or sets differ from the preset's."""
    own_datasets: frozenset[str]
    """The user's sets, which are never compared with the papers' figures."""

    def caveat(self, study: str) -> str:
        """How a study departs from its paper; empty if it does not."""
        changed = study in self.custom_settings
        if study in self.paper_protocol:
            return "The paper's protocol, with a changed list of sets or methods" if changed else ""
        if self.preset == "paper":
            return "Paper preset, own data or changed settings"
        preset = f"{self.preset.capitalize()} preset"
        if changed:
            preset += ", own data or changed settings"
        return f"{preset}: not the paper's protocol"
