"""Users' names as parts of paths."""

import re

from ensemble_lab.base.keys import digest


def slug(name: str) -> str:
    """A set's or a method's name as part of a path. Different names never share one."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    return name if name == plain else f"{plain or 'name'}_{digest(name)[:6]}"


def folder_name(name: str) -> str:
    """The nearest name that a run can have: one folder, with nothing that reads as a wildcard."""
    return re.sub(r"^[.\s]|\s$|[/\\{}\x00-\x1f]", "_", name)
