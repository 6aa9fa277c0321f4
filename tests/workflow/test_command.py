import json
import subprocess
import sys
from pathlib import Path

import pytest
from snakemake.cli import get_argument_parser, parse_args

from ensemble_lab import __version__
from ensemble_lab.workflow.command import PIPELINE, snakemake_command


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parsed(command):
    return get_argument_parser().parse_args(command[1:])


def test_data_and_label_reach_the_workflow_as_typed_under_the_users_config():
    Path("my.yaml").write_text("seed: 1")
    command = snakemake_command(
        ["strength", "--data", "in/007.csv", "--label", "Price #1: b", "--configfile", "my.yaml"]
    )
    table, config = parsed(command).configfile
    assert str(config) == "my.yaml"
    assert json.loads(Path(table).read_text()) == {
        "preset": "nested",
        "run": "007",
        "datasets": {"007": {"path": "in/007.csv", "label": "Price #1: b"}},
        "comparison": {"datasets": ["007"]},
        "strength": {"datasets": ["007"]},
    }


def test_a_profile_is_the_users_folder_if_there_is_one_else_the_packaged_one():
    command = snakemake_command(["--profile", "slurm"])
    assert parsed(command).profile == [str(PIPELINE / "profiles/slurm")]
    Path("slurm").mkdir()
    assert parsed(snakemake_command(["--profile", "slurm"])).profile == ["slurm"]


def test_several_profiles_are_all_passed_on_in_order():
    command = snakemake_command(["--profile", "generic", "--profile", "mine"])
    assert parsed(command).profile == [str(PIPELINE / "profiles/generic"), "mine"]


def test_the_default_profile_holds_without_being_announced_and_the_user_overrides_it(capsys):
    _, options = parse_args(snakemake_command([])[1:])
    assert (options.scheduler, options.nolock, options.rerun_incomplete) == ("greedy", True, True)
    assert options.logger == ["ensemble-lab"]
    assert capsys.readouterr().err == ""
    assert parsed(snakemake_command(["--scheduler", "ilp"])).scheduler == "ilp"


def test_the_logger_takes_no_target_for_its_own():
    assert parsed(snakemake_command(["data", "strength"])).targets == ["data", "strength"]


def test_targets_may_follow_two_dashes():
    options = parsed(snakemake_command(["-R", "train", "--config", "seed=1", "--", "comparison"]))
    assert (options.targets, options.forcerun, options.config) == (
        ["comparison"],
        {"train"},
        ["seed=1"],
    )


def test_settings_given_in_two_places_are_all_kept():
    command = snakemake_command(["--config", "seed=1", "-c2", "strength", "--config", "run=a"])
    assert parsed(command).config == ["seed=1", "run=a"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "There is no config file my.yaml"),
        (b"# caf\xe9\nseed: 1", "my.yaml is not UTF-8"),
        (b"comparison:\n\trepeats: 1", "my.yaml, line 2"),
        (b"seed:1", "my.yaml has no settings"),
        (b"a:\n  b: 1\n  b: 2", 'line 3: "b" is already set on line 2'),
    ],
)
def test_a_faulty_config_file_is_refused_with_its_name_and_line(content, message):
    if content:
        Path("my.yaml").write_bytes(content)
    with pytest.raises(SystemExit, match=message):
        snakemake_command(["--configfile", "my.yaml"])


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["--version"], 0, f"ensemble-lab {__version__}"),
        (["--help"], 0, "usage: ensemble-lab --cores N"),
        (["--label", "x"], 2, "--label names a column of the table given with --data"),
        (["--config", "preset=paper", "strength"], 2, "Targets go before it"),
        (["--config", "comparison.repeats=2"], 2, "comparison={repeats: 2}"),
        (["--preset", "paper"], 2, "there is no option --preset"),
        (["--data", "a.csv", "--dro", "ticket"], 2, 'no option --dro. Did you mean "--drop"?'),
        (["--drop", "x"], 2, "--drop names a column of the table given with --data"),
        (["--data", "a.csv", "--group", "x", "--no-group"], 2, "not with --group"),
    ],
)
def test_the_command_answers_for_itself(capsys, arguments, status, text):
    with pytest.raises(SystemExit) as stop:
        snakemake_command(arguments)
    assert stop.value.code == status
    assert text in "".join(capsys.readouterr())


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, ensemble_lab; print({'numpy', 'sklearn', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("file", ["leaves.csv", "leaves.tsv.gz", "in/leaves.ZIP"])
def test_a_table_has_one_name_however_it_is_packed(file):
    command = snakemake_command(["--data", file])
    config = json.loads(Path(command[command.index("--configfile") + 1]).read_text())
    assert (config["run"], list(config["datasets"])) == ("leaves", ["leaves"])


def data_config(*arguments):
    command = snakemake_command(arguments)
    return json.loads(Path(command[command.index("--configfile") + 1]).read_text())


def test_the_options_of_a_table_reach_its_entry():
    config = data_config(
        "--data", "a.csv", "--drop", "x", "--no-group", "--time", "t", "--drop", "z", "-np"
    )
    assert config["datasets"]["a"] == {
        "path": "a.csv",
        "drop": ["x", "z"],
        "group": False,
        "time": "t",
    }


def test_a_config_files_columns_to_drop_join_those_of_the_command():
    Path("my.yaml").write_text("datasets: {a: {drop: [notes]}}")
    last = parsed(
        snakemake_command(["--data", "a.csv", "--drop", "x", "--configfile", "my.yaml"])
    ).configfile[-1]
    assert json.loads(Path(last).read_text()) == {"datasets": {"a": {"drop": ["x", "notes"]}}}


def test_a_folder_gives_each_of_its_tables_the_options(capsys):
    Path("all/old").mkdir(parents=True)
    for name in ("b.CSV", "a.tsv.gz", "README.txt", "plot.png", ".hidden.csv", "~$b.xlsx"):
        Path("all", name).touch()
    config = data_config("--data", "all/", "--group", "site")
    assert config["datasets"] == {
        "a": {"path": "all/a.tsv.gz", "group": "site"},
        "b": {"path": "all/b.CSV", "group": "site"},
    }
    assert (config["run"], config["comparison"]) == ("all", {"datasets": ["a", "b"]})
    assert "README.txt, old, plot.png" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ([], [], "holds no table"),
        (["a.csv", "a.xlsx"], [], 'would both be "a"'),
        (["a.csv"], ["--test", "b.csv"], "--test goes with one table"),
    ],
)
def test_an_unclear_folder_is_refused(files, options, message):
    Path("all").mkdir()
    for name in files:
        Path("all", name).touch()
    with pytest.raises(SystemExit, match=message):
        data_config("--data", "all", *options)


@pytest.mark.parametrize(
    ("options", "strength"),
    [
        ([], False),
        (["strength"], True),
        (["--config", "seed=1", "--", "strength"], True),
        (["--config", "strength={trees: 300}"], True),
        (["--config", "preset=paper"], True),
        (["--config", "preset=nested"], False),
        (["--configfile", "my.yaml"], False),
        (["--configfile", "my.yaml", "--config", "preset=quick"], True),
    ],
)
def test_a_table_joins_only_the_studies_of_the_preset(options, strength):
    Path("my.yaml").write_text("preset: nested")
    assert ("strength" in data_config("--data", "a.csv", *options)) == strength
