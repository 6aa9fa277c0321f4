import os
import shutil

import pytest
from filelock import FileLock

from project import Project


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """A finished run, made once for all of pytest's workers. Tests only read it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "undisturbed"
    with FileLock(f"{folder}.lock"):
        if not (folder / "results/tiny/run.json").exists():
            Project.create(folder).run()
    return Project(folder)


@pytest.fixture
def finished(undisturbed, tmp_path):
    """A copy of that run, to change."""
    return Project(shutil.copytree(undisturbed.folder, tmp_path / "copy"))
