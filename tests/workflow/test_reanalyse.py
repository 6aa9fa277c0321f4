"""Results that a release stored must open in every later one.

Each folder in tests/fixtures/results is a finished run on generated data, in one format version.
Never regenerate one: a new format adds a folder.
"""

import json
import shutil

import pandas as pd
import pytest

from ensemble_lab.report.run_file import FORMAT
from project import ROOT, Project

FIXTURES = ROOT / "tests/fixtures/results"


def stored_run(name, folder):
    shutil.copytree(
        FIXTURES / name, folder / "results/tiny", ignore=shutil.ignore_patterns("*.csv")
    )
    return Project(folder)


def reanalyse(project, **options):
    return project.run("reanalyse", "--config", "run=tiny", configured=False, **options)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_reanalyse_rebuilds_a_stored_run_without_its_config_data_or_training(version, tmp_path):
    project = stored_run(f"format-{version}", tmp_path)
    before = project.stored()
    reanalyse(project)
    assert project.stored() == before
    tables = list((FIXTURES / f"format-{version}/tables").iterdir())
    assert len(tables) >= 3
    for table in tables:
        expected = pd.read_csv(table)
        rebuilt = pd.read_csv(project.results / "tables" / table.name)
        pd.testing.assert_frame_equal(rebuilt[expected.columns], expected, rtol=1e-9)
    for name in ("figures/fig2_errors.png", "figures/strength_5.png", "report.html"):
        assert (project.results / name).stat().st_size > 1000


def test_a_newer_format_is_refused_and_left_as_it_is(tmp_path):
    project = stored_run("format-1", tmp_path)
    (project.results / "run.json").write_text(json.dumps({"format": FORMAT + 1}))
    terminal = reanalyse(project, succeeds=False)
    assert f"has format {FORMAT + 1}, and this release reads formats up to {FORMAT}" in terminal
    assert "Traceback" not in terminal
    assert not list(project.results.glob("tables/*"))
