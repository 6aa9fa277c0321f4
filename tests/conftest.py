import gc
import os
import shutil
from collections import defaultdict

import pytest
from filelock import FileLock

from project import Project

# With so many libraries loaded, the usual rate of collection takes a good part of the time.
gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    """One worker makes the finished run at once, so that no other has to wait for it later."""
    for item in [item for item in items if "undisturbed" in getattr(item, "fixturenames", ())][:1]:
        items.remove(item)
        items.insert(0, item)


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
    """A copy of that run, to change. Figures that it draws anew are not rendered."""
    return Project(shutil.copytree(undisturbed.folder, tmp_path / "copy")).render_only()


@pytest.fixture
def beside_flowers(tmp_path, monkeypatch):
    """Work in a folder that has the table flowers.csv."""
    monkeypatch.chdir(Project.create(tmp_path).folder)


@pytest.fixture
def plan(tmp_path):
    """The jobs of a run with these settings, beside a table flowers.csv, by rule.

    This is a dry run. What the plans alone decide is tested far quicker through ``planned``.
    """
    project = Project.create(tmp_path)

    def plan(targets=(), **settings):
        jobs = defaultdict(list)
        for job in project.dry_run(*targets, settings=settings).jobs:
            jobs[job.rule.name].append(job)
        return jobs

    return plan
