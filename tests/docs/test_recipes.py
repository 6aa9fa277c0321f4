"""The recipes of docs/development.md, followed to the letter in a copy of the code."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from ensemble_lab.base.files import write
from project import ROOT, Project

PAGE = (ROOT / "docs/development.md").read_text()
BLOCKS = re.findall(r"```(python|diff)\n# (\S+)\n(.*?)```", PAGE, re.DOTALL)


def follow(root):
    for kind, name, text in BLOCKS:
        file = root / name
        source = file.read_text() if file.exists() else ""
        if kind == "diff":
            lines = text.splitlines(keepends=True)
            before = "".join(line[1:] for line in lines if line[0] != "+")
            assert source.count(f"\n{before}") == 1, name
            write(file, source.replace(f"\n{before}", "\n" + "".join(line[1:] for line in lines)))
        else:
            write(file, source + text)


def test_a_rule_a_method_a_metric_a_figure_and_a_split_are_added_as_the_page_says(tmp_path):
    comparison = {"methods": ["neighbours"], "metrics": ["worst_recall", "error"], "train_rows": 50}
    project = Project.create(tmp_path / "work", comparison=comparison, strength={"datasets": []})
    project.copy_checkout(tmp_path / "ensemble-lab")
    follow(project.root)
    terminal = project.render_only("optimism", "scores_worst_recall").run("all", "winners.csv")

    tables = {file.stem: pd.read_csv(file) for file in project.results.glob("tables/*.csv")}
    assert pd.read_csv(project.folder / "winners.csv")["method"].tolist() == ["neighbours"]
    assert tables["sensitivity"]["setting"].tolist() == ["k=1", "k=3", "k=5"]
    worst, error = tables["scores"]["value"]
    assert 0.5 < worst < 1 - error
    assert tables["optimism"]["points"][0] == pytest.approx(100 * tables["errors"]["optimism"][0])
    assert tables["confusion"]["count"].sum() == pytest.approx(2 * (150 - 50), abs=4)
    assert "The rows were split at random, about 50 for training." in terminal
    for stem in ("optimism", "scores_worst_recall"):
        assert (project.results / f"figures/{stem}.pdf").read_bytes().startswith(b"%PDF")
    assert (project.results / "report.html").read_text().count("the test rows gains.") == 3


def test_another_workflow_imports_this_one_as_the_page_says(tmp_path):
    (text,) = (text for _, name, text in BLOCKS if name == "your/Snakefile")
    (tmp_path / "ensemble-lab").symlink_to(ROOT)
    (tmp_path / "Snakefile").write_text(text)
    jobs = Project(tmp_path, root=tmp_path).dry_run("lab_comparison", settings={}).jobs
    trained = [params for job in jobs for params in job.params.get("other_jobs", {}).values()]
    assert {params["stream"][0] for params in trained} == {1}
    assert "lab_grow_forest" not in {job.rule.name for job in jobs}


def test_the_python_api_gets_the_short_view_as_the_page_says():
    (text,) = (text for _, name, text in BLOCKS if name == "your/script.py")
    text += "print(*(type(each).__module__ for each in api.logger_manager.queue_listener.handlers))"
    handlers = subprocess.check_output([sys.executable, "-c", text], text=True)
    assert "snakemake_logger_plugin_ensemble_lab" in handlers.split()


def test_every_file_that_the_page_names_is_there():
    named = re.findall(r"`([\w/.]+/[\w.]*)`", PAGE)
    roots = ROOT, ROOT / "src/ensemble_lab", ROOT / "src/ensemble_lab/studies/comparison"
    absent = {name for name in named if not any(Path(root, name).exists() for root in roots)}
    assert absent == {"stamps/"}
