"""Keys: digests of all that a result is made from.

A job's key covers its inputs' names, its params, the code that its script imports and the
versions of the libraries in those imports. It stands in the output's path, so a result is reused
exactly when it would come out the same, whatever file times and ``.snakemake/`` say.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

from ensemble_lab.base import imports
from ensemble_lab.base.files import SCRATCH, content_of, write

# Under --sdm conda it holds a digest of the environment's file, which stands for all versions.
CONDA_VARIABLE = "ENSEMBLE_LAB_CONDA"


@dataclass(frozen=True)
class Code:
    """A function, as ``"module:name"``, that is not imported until it is needed.

    In a key it stands for what it uses of its own module, and for the whole of the modules that
    this imports. So a new function beside it changes no key. ``"module"`` is a whole module.
    """

    name: str

    @classmethod
    def of(cls, function: Callable[..., Any]) -> Self:
        if "<" in function.__qualname__:
            raise TypeError(f"No key can follow {function.__qualname__}. Define it in its module.")
        return cls(f"{function.__module__}:{function.__name__}")

    def load(self) -> Any:
        return resolve_name(self.name)


@dataclass(frozen=True)
class Content:
    """A user's file, or a folder's files. In a key it stands for their bytes."""

    path: str


def digest(*parts: object) -> str:
    """Twelve hex digits that identify JSON-like values, paths, dataclasses, code and content."""
    text = json.dumps(parts, sort_keys=True, default=_describe)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def job_key(script: Path, inputs: Iterable[str], params: Mapping[str, Any]) -> str:
    """The same for the workflow, which names the output, and for the job, which checks it."""
    if "content" in params:
        # The job holds what it stores against this, so nothing else can change the result.
        return digest(params["content"])
    code, modules = imports.read_source(script.read_bytes())
    return digest([Path(file).parts[-2:] for file in inputs], params, code, _software(*modules))


def read_code_anew(*, search_again: bool = True) -> None:
    """Forget the code, contents and versions that were read, so that later keys see any change."""
    if search_again:
        imports.places.cache_clear()
    imports.file_of.cache_clear()
    _software.cache_clear()
    _contents.cache_clear()
    imports.requirements.cache_clear()


def share_readings() -> None:
    """Spare the jobs parsing the code again, which takes up to a fifth of a short one's time."""
    write(_readings_file(), json.dumps(imports.readings))


def recall_readings() -> None:
    with suppress(OSError, ValueError):
        imports.readings.update(json.loads(_readings_file().read_bytes()))


def _readings_file() -> Path:
    return SCRATCH / f"readings-{content_of(Path(imports.__file__))[:12]}.json"


def _describe(value: Any) -> object:
    if isinstance(value, Code):
        return _software(value.name)
    if isinstance(value, Content):
        return _contents(Path(value.path).expanduser())
    if is_dataclass(value):
        return vars(value)
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{value!r} cannot be part of a key. Give a keyed rule plain values.")


@cache
def _software(*names: str) -> str:
    sources, libraries = imports.trace(*names)
    return digest(sources, os.environ.get(CONDA_VARIABLE) or imports.versions(libraries))


@cache
def _contents(path: Path) -> dict[str, str]:
    files = filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]
    return {file.relative_to(path).as_posix(): content_of(file) for file in files}
