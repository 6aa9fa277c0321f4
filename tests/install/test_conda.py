import json
import shutil

import pytest

from project import Project


@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda on PATH")
def test_jobs_run_in_the_conda_environment(tmp_path):
    project = Project.create(tmp_path)
    assert "Activating conda environment" in project.run("--sdm", "conda", "-p")
    (packages,) = tmp_path.glob(".snakemake/conda/*/conda-meta")
    versions = json.loads((project.results / "run.json").read_text())["versions"]
    for library in ("python", "numpy", "numba"):
        assert list(packages.glob(f"{library}-{versions[library]}-*"))
    assert "Nothing to be done" in project.run("--sdm", "conda")
