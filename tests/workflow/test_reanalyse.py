"""Results that a release stored must open in every later one.

Each folder in tests/fixtures/results is a finished run on generated data, in one format version.
Never regenerate one: a new format adds a folder.
"""

import json
import shutil

import pandas as pd
import pytest
from PIL import Image

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.files import write
from ensemble_lab.display.style import DPI
from ensemble_lab.display.table_files import read_csv, to_csv
from ensemble_lab.run import drawing
from ensemble_lab.run.kind import view_of
from ensemble_lab.run.rebuild import reanalyse as rebuild
from ensemble_lab.run.run_file import FORMAT, read_run, write_run
from project import ROOT, Project
from startup.sitecustomize import sketching

FIXTURES = ROOT / "tests/fixtures/results"
# Up to format 3, the intervals came from a bootstrap, and cross-fitting had a single halving.
INTERVALS = ["low", "high"]
CROSS_FITTED = {"errors": ["cross_fitted", "optimism"], "ablation": ["error"]}


def stored_run(name, folder):
    shutil.copytree(
        FIXTURES / name, folder / "results/tiny", ignore=shutil.ignore_patterns("*.csv")
    )
    return Project(folder).render_only("fig2_errors")


def reanalyse(project, **options):
    return project.run("reanalyse", "--config", "run=tiny", configured=False, **options)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_reanalyse_rebuilds_a_stored_run_without_its_config_data_or_training(
    version, tmp_path, monkeypatch
):
    project = stored_run(f"format-{version}", tmp_path)
    before, stems = project.stored(), ("fig2_errors", "strength_5")
    if version == 1:
        reanalyse(project.render_only(*stems))
    else:
        # The rule does the same for every format.
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(drawing, "draw_figure", sketching(drawing, stems))
        rebuild(project.results, {})
    assert project.stored() == before
    tables = list((FIXTURES / f"format-{version}/tables").iterdir())
    assert len(tables) >= 3
    for table in tables:
        expected = pd.read_csv(table)
        corrected = INTERVALS * (version < 4) + CROSS_FITTED.get(table.stem, []) * (version == 1)
        expected = expected.drop(columns=corrected, errors="ignore")
        rebuilt = pd.read_csv(project.results / "tables" / table.name)
        pd.testing.assert_frame_equal(rebuilt[expected.columns], expected, rtol=1e-9)
    for name in ("figures/fig2_errors.png", "figures/strength_5.png", "report.html"):
        assert (project.results / name).stat().st_size > 1000


def test_figures_that_were_published_in_format_3_are_redrawn_from_the_tables_that_it_had(tmp_path):
    project = stored_run("format-3", tmp_path).render_only()
    reanalyse(project)
    tables = shutil.copytree(project.results / "tables", tmp_path / "figures/tables")
    shutil.copy(project.results / "run.json", tmp_path / "figures")
    for name in ("choice.csv", "left_out.csv", "null_regressions.csv", "null_points.parquet"):
        (tables / name).unlink()
    for name, kept in {"differences": 9, "ablation": 3, "regressions": 13, "held_out": 4}.items():
        write(tables / f"{name}.csv", to_csv(read_csv(tables / f"{name}.csv").iloc[:, :kept]))
    pd.read_parquet(tables / "points.parquet").iloc[:, :4].to_parquet(tables / "points.parquet")
    project.run("redraw", configured=False)
    now, then = ({p.stem for p in f.glob("figures/*.png")} for f in (project.results, tmp_path))
    assert now - then == {"search_null"}


def test_another_style_is_honoured_and_leaves_the_published_figures_alone(tmp_path):
    project, narrow = stored_run("format-5", tmp_path), "style={width: 3.4}"
    project.run("reanalyse", "--config", "run=tiny", narrow, configured=False)
    assert Image.open(project.results / "figures/fig2_errors.png").width == 3.4 * DPI
    shutil.copytree(project.results / "tables", tmp_path / "figures/tables")
    shutil.copy(project.results / "run.json", tmp_path / "figures")
    published = {path: path.stat().st_ino for path in tmp_path.glob("figures/**/*")}
    terminal = project.run("redraw", "--config", "style={width: 3}", configured=False)
    assert terminal.endswith("Wrote the figures in results/quick/redrawn/\n")
    assert Image.open(tmp_path / "results/quick/redrawn/fig2_errors.png").width == 3 * DPI
    assert {path: path.stat().st_ino for path in tmp_path.glob("figures/**/*")} == published


def test_a_newer_format_is_refused_and_left_as_it_is(tmp_path):
    project = stored_run("format-1", tmp_path)
    (project.results / "run.json").write_text(json.dumps({"format": FORMAT + 1}))
    terminal = reanalyse(project, succeeds=False)
    assert f"has format {FORMAT + 1}, and this release reads formats up to {FORMAT}" in terminal
    assert "Traceback" not in terminal
    assert not list(project.results.glob("tables/*"))


def test_an_older_boosting_is_drawn_over_the_grid_that_it_had(tmp_path):
    run = json.loads((FIXTURES / "format-4/run.json").read_text())
    entry = {"estimator": "sklearn.ensemble.HistGradientBoostingClassifier"}
    entry["grid"] = {"max_depth": [2, 4]}
    run["studies"]["comparison"] |= {"methods": ["boosting"], "entries": {"boosting": entry}}
    write_run(tmp_path, run)
    assert view_of(read_run(tmp_path), "comparison").own_methods == {"boosting": entry}


def test_a_run_that_did_not_count_its_tested_groups_has_none(tmp_path):
    run = json.loads((FIXTURES / "format-2/run.json").read_text())
    first, _ = run["datasets"].values()
    del first["tested_groups"]
    write_run(tmp_path, run)
    assert [each["tested_groups"] for each in read_run(tmp_path)["datasets"].values()] == [0, 3]


def test_a_run_that_cannot_be_read_keeps_its_stamps(tmp_path):
    folder = stored_run(f"format-{FORMAT}", tmp_path).results
    write(stamp := folder / "stamps/comparison-tables-0", "")
    next(folder.glob("predictions/*/*/*")).unlink()
    with pytest.raises(InputError, match="is missing"):
        rebuild(folder, {})
    assert stamp.exists()


def test_an_older_run_keeps_the_kind_that_it_was_given():
    kinds = {
        folder.name: read_run(folder)["protocol"]["kinds"]["comparison"]
        for folder in (ROOT / "figures", ROOT / "figures/robustness", FIXTURES / "format-1")
    }
    assert kinds == {"figures": "paper", "robustness": "rerun", "format-1": "own"}
