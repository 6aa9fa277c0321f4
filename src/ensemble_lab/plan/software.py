"""Which Python runs the steps, and with which libraries."""

import os
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import yaml

from ensemble_lab.digests import PACKAGE, digest
from ensemble_lab.plan.layout import SCRATCH


@dataclass(frozen=True)
class Software:
    """``conda_environment`` is the file that Snakemake deploys, or None without ``--sdm conda``."""

    conda_environment: Path | None

    def version_of(self, library: str) -> str:
        if self.conda_environment:
            return digest(yaml.safe_load(self.conda_environment.read_bytes()))
        try:
            return version(library)
        except PackageNotFoundError:
            return ""

    def python(self) -> str:
        """The start of a shell command whose Python imports this very package."""
        if self.conda_environment:
            interpreter, folders = "python", [str(_package_alone())]
        else:
            interpreter = sys.executable
            checkout = [str(PACKAGE.parent)] if PACKAGE.parent.name == "src" else []
            folders = [*checkout, *filter(None, [os.environ.get("PYTHONPATH")])]
        # -P: a file in the working folder must not shadow a library.
        return f"PYTHONPATH={shlex.quote(os.pathsep.join(folders))} {shlex.quote(interpreter)} -P"


def _package_alone() -> Path:
    """A folder that holds only this package: all of site-packages would shadow conda's NumPy."""
    folder = (SCRATCH / "path" / digest(str(PACKAGE))).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / PACKAGE.name).symlink_to(PACKAGE)
    return folder
