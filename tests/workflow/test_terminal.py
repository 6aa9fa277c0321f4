"""What a run shows: the logger plugin's short view, and our messages under any logger."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
from snakemake.cli import parse_args

from project import ROOT, Project

OTHER_LOGGER = """
from snakemake_interface_logger_plugins.base import LogHandlerBase

class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def emit(self, record):
        print("other:", self.format(record), flush=True)
"""


def snakemake(project, *arguments, **options):
    errors = project.folder / "errors.txt"
    output = project.run(*arguments, errors=errors, **options)
    return SimpleNamespace(stdout=output, stderr=errors.read_text())


def test_the_plugin_imports_nothing_of_the_package_and_no_bars():
    code = "import sys, snakemake_logger_plugin_ensemble_lab; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"ensemble_lab", "rich", "snakemake"} & set(modules)


def test_the_profile_turns_the_plugin_on_and_leaves_the_targets():
    _, options = parse_args(["data", "strength", "--snakefile", str(ROOT / "Snakefile")])
    assert (options.logger, options.targets) == (["ensemble-lab"], ["data", "strength"])


def test_the_profile_asks_for_no_plugin_that_is_not_installed(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    _, options = parse_args(["--snakefile", str(ROOT / "Snakefile")])
    assert (options.logger, options.nolock) == ([], True)


def test_the_results_come_last_and_the_log_file_keeps_what_the_view_omits(undisturbed):
    terminal = undisturbed.terminal()
    summary = (undisturbed.results / "summary.md").read_text("utf-8").strip()
    assert "100% done\nFigures: " in terminal
    assert terminal.endswith(f"{summary}\n")
    (log,) = undisturbed.folder.glob(".snakemake/log/*")
    assert "rule train:" in log.read_text()
    assert "rule train:" not in terminal


@pytest.mark.parametrize("options", [[], ["--quiet", "all"], ["--workflow-profile", "none"]])
def test_only_the_results_go_to_standard_output(finished, options):
    (finished.results / "report.html").unlink()
    done = snakemake(finished, *options)
    assert done.stdout.startswith("Figures: ")
    assert "150 rows" in done.stderr


def test_a_users_own_logger_wins_and_our_messages_stay(tmp_path):
    project = Project.create(tmp_path)
    (tmp_path / "snakemake_logger_plugin_other").mkdir()
    (tmp_path / "snakemake_logger_plugin_other/__init__.py").write_text(OTHER_LOGGER)
    # Snakemake finds its plugins as it is imported, so this needs a new Python.
    done = snakemake(project, "--dry-run", "--logger", "other", before=["env"])
    assert done.stdout.index("Expected: about") < done.stdout.index("other: Job stats")
    assert done.stdout.count("Job stats") == done.stdout.count("other: Job stats")
    assert "150 rows" in done.stderr
