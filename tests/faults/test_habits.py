"""What a Snakemake user expects of any workflow: added rules, modules and the Python API."""

import subprocess
import sys

import pandas as pd
import pytest

from project import ROOT, TINY, Project, kill, wait_until

ADDED = """
rule count_lines:
    input:
        errors=RUN / "tables/errors.csv",
    output:
        "mine/lines.txt",
    params:
        title="first",
    shell:
        "echo {params.title} > {output}; if [ -e stall ]; then sleep 600; fi;"
        "wc -l < {input.errors} >> {output}"
"""
IMPORTER = """
module lab:
    snakefile: {snakefile!r}
    config: {config!r}
    {prefix}

use rule * from lab as lab_*

use rule grow_forest from lab as lab_grow_forest with:
    params:
        trees=9,
        max_features=1,
        stream=[0],

rule copy:
    default_target: True
    input: rules.lab_aggregate_strength.output.tables
    output: "bound.csv"
    shell: "cp $(dirname {{input[0]}})/bound.csv {{output}}"
"""
API = """
from pathlib import Path
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, DAGSettings, ResourceSettings

for seed in (0, 1):
    with SnakemakeApi() as api:
        config = ConfigSettings(configfiles=[Path("tiny.yaml")], config={{"seed": seed}})
        workflow = api.workflow(ResourceSettings(cores=2), config, snakefile=Path({snakefile!r}))
        workflow.dag(DAGSettings(targets={{"data"}})).execute_workflow()
"""


def test_an_added_rule_is_a_target_that_follows_its_params_and_survives_a_kill(finished, tmp_path):
    finished.copy_checkout(tmp_path / "checkout")
    snakefile, lines = finished.root / "Snakefile", finished.folder / "mine/lines.txt"
    snakefile.write_text(snakefile.read_text() + ADDED)
    stored = finished.stored()
    (finished.folder / "stall").touch()
    process = finished.start("mine/lines.txt")
    assert wait_until(lines.exists, process), finished.terminal()
    kill(process)
    (finished.folder / "stall").unlink()
    finished.run("mine/lines.txt")
    assert lines.read_text().split() == ["first", "4"]

    snakefile.write_text(snakefile.read_text().replace('"first"', '"second"'))
    finished.run("count_lines")
    assert lines.read_text().split() == ["second", "4"]
    assert finished.stored() == stored


@pytest.mark.parametrize("prefix", ["", "lab"])
def test_another_workflow_can_use_every_rule_and_change_one(finished, prefix):
    if prefix:
        (finished.folder / prefix).mkdir()
        (finished.folder / "results").rename(finished.folder / prefix / "results")
    text = IMPORTER.format(
        snakefile=str(ROOT / "Snakefile"),
        config=TINY | {"run": "tiny"},
        prefix=f"prefix: {prefix!r}" if prefix else "",
    )
    (finished.folder / "Snakefile").write_text(text)
    finished.root = finished.folder
    terminal = finished.run(configured=False)
    assert pd.read_csv(finished.folder / "bound.csv")["trees"].tolist() == [9]
    assert "rule lab_grow_forest:" in terminal
    assert "rule lab_split:" not in terminal


def test_the_python_api_runs_twice_in_one_process(tmp_path):
    project = Project.create(tmp_path, strength={"datasets": []})
    script = API.format(snakefile=str(ROOT / "Snakefile"))
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=project.variables(), check=True
    )
    assert len(list(project.results.glob("scaling/flowers/*"))) == 2
