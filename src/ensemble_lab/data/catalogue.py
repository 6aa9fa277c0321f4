"""The data sets of the two studies and the replication, as ``catalogue.yaml`` declares them.

The Snakefile imports this module for every job, so it loads no numerical library.
"""

import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

# Lets the tests of the whole workflow download from a server of their own.
TEST_CATALOGUE_VARIABLE = "ENSEMBLE_LAB_TEST_CATALOGUE"


@dataclass(frozen=True)
class Layout:
    """How to parse one copy of a set. The head of ``catalogue.yaml`` explains the fields."""

    format: str = "text"
    header: bool = False
    label: int = -1
    drop: tuple[int, ...] = ()
    text: bool = False
    label_files: bool = False
    rows_per_class: int | None = None
    rename: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class File:
    """``path`` is its place in the cache or a mirror.

    ``origin`` is the publisher's address, or for an archive the name of its PyPI project.
    ``member`` is its path in the publisher's zip.
    """

    path: PurePosixPath
    sha256: str
    origin: str
    member: str = ""


@dataclass(frozen=True)
class Copy:
    """A whole set: the publisher's files, or the ``members`` of one archive.

    ``zip`` is the address at which the publisher has all the files in one.
    """

    files: tuple[File, ...]
    layout: Layout
    members: tuple[str, ...] = ()
    zip: str | None = None


@dataclass(frozen=True)
class Entry:
    name: str
    studies: tuple[str, ...]
    rows: int
    features: int
    classes: int
    credit: str
    link: str | None
    fingerprint: str | None
    feature_names: tuple[str, ...]
    upstream: Copy | None
    pypi: Copy | None

    @property
    def public(self) -> bool:
        return self.upstream is not None or self.pypi is not None


def catalogue() -> dict[str, Entry]:
    """Every set by name, those that are not public included."""
    path = os.environ.get(TEST_CATALOGUE_VARIABLE) or Path(__file__).with_name("catalogue.yaml")
    return dict(_parse(Path(path).read_bytes()))


@cache
def _parse(text: bytes) -> dict[str, Entry]:
    document = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    archives = document.get("archives", {})
    return {name: _entry(name, spec, archives) for name, spec in document["sets"].items()}


def _entry(name: str, spec: dict[str, Any], archives: dict[str, Any]) -> Entry:
    return Entry(
        name=name,
        studies=tuple(spec["studies"]),
        **spec["shape"],
        credit=spec["credit"],
        link=spec.get("link"),
        fingerprint=spec.get("fingerprint"),
        feature_names=tuple(spec.get("feature_names", ())),
        upstream=_upstream(name, spec["upstream"]) if "upstream" in spec else None,
        pypi=_pypi(spec["pypi"], archives) if "pypi" in spec else None,
    )


def _upstream(name: str, spec: dict[str, Any]) -> Copy:
    files = tuple(
        File(PurePosixPath(name, PurePosixPath(file).name), sha256, spec["url"] + file, file)
        for file, sha256 in spec["files"].items()
    )
    return Copy(files, _layout(spec), zip=spec.get("zip"))


def _pypi(spec: dict[str, Any], archives: dict[str, Any]) -> Copy:
    project = spec["project"]
    archive = archives[project]
    file = File(PurePosixPath("pypi", project, archive["file"]), archive["sha256"], project)
    members = tuple(archive["folder"] + member for member in spec["members"])
    return Copy((file,), _layout(spec), members)


def _layout(spec: dict[str, Any]) -> Layout:
    layout = spec.get("layout", {})
    return Layout(**{**layout, "drop": tuple(layout.get("drop", ()))})
