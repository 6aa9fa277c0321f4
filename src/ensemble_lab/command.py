"""The ``ensemble-lab`` command: Snakemake on the packaged workflow, from any folder."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ensemble_lab import __version__
from ensemble_lab.config_checks import check_config_file
from ensemble_lab.errors import refusing_plainly
from ensemble_lab.files import SCRATCH, require_writable, write
from ensemble_lab.imports import PACKAGE
from ensemble_lab.keys import digest
from ensemble_lab.settings import folder_name
from ensemble_lab.studies.study import studies
from ensemble_lab.user_tables.context import PACKINGS

# A wheel carries the workflow inside the package; a checkout has it at the top.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]

_USAGE = """\
ensemble-lab --cores N [TARGET] [--data FILE [--label COLUMN]] [--configfile FILE]
                    [--config preset=paper] [--profile slurm] [Snakemake's options]"""

_EPILOG = """\
targets (before --config and --configfile, or after --; the default is both studies):
  comparison   random forest against ECOC: the bar chart and the bias-variance table
  strength     sub-forests: error against correlation over squared strength
  data         only download, split and scale, as on a login node
  reanalyse    rebuild the tables and figures of --config run=NAME, with no training
  publish      copy the paper run's figures and tables to figures/
  redraw       draw figures/ again from its tables

examples:
  ensemble-lab --cores 2                                    the quick preset
  ensemble-lab --cores 2 --config preset=paper              both papers in full
  ensemble-lab --cores 2 --data leaves.csv --label species  your table
  ensemble-lab --cores 2 --configfile my.yaml               your tables and methods

Results go to results/<run>/. After an interruption, the same command resumes.
-p shows Snakemake's full log. Every other option goes to Snakemake: see `snakemake --help`."""


def main() -> None:
    command = snakemake_command()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    # Become Snakemake, so that signals reach it.
    os.execve(sys.executable, command, {**os.environ, "PATH": path})


def snakemake_command(arguments: Sequence[str] | None = None) -> list[str]:
    parser = _parser()
    ours, theirs = parser.parse_known_args(arguments)
    if ours.label is not None and not ours.data:
        parser.error("--label names a column of the table given with --data")
    if len(ours.data) > 1:
        parser.error("--data takes one table; list several under `datasets:` in a config file")
    _check_options(parser, ours.config, theirs)
    with refusing_plainly():
        if ours.data:
            require_writable(Path())
        for file in ours.configfile:
            check_config_file(file)
    files = [*(_table_config(table, ours.label) for table in ours.data), *ours.configfile]

    command = [sys.executable, "-P", "-m", "snakemake"]
    for profile in ours.profile:
        packaged = PIPELINE / "profiles" / profile.removeprefix("profiles/")
        use_packaged = packaged.is_dir() and not Path(profile).exists()
        command += ["--profile", str(packaged) if use_packaged else profile]
    # Given twice, either option would lose its first values.
    for option, values in (("--config", ours.config), ("--configfile", files)):
        command += [option, *map(str, values)] if values else []
    command += ["--workflow-profile", str(ours.workflow_profile)]
    # Theirs come last, since all that follows a `--` among them is a target.
    return [*command, "--snakefile", str(PIPELINE / "Snakefile"), *theirs]


def _check_options(
    parser: argparse.ArgumentParser, settings: Sequence[str], theirs: Sequence[str]
) -> None:
    """Snakemake answers these slips with a traceback, or with pages of its own usage."""
    from snakemake.cli import get_argument_parser

    for setting in settings:
        key, equals, _ = setting.partition("=")
        if not (equals and key.isidentifier() and key.isascii() and len(key) > 1):
            parser.error(
                f'--config takes key=value, not "{setting}". Targets go before it, a file goes with'
                ' --configfile, and a nested key is written "comparison={repeats: 2}"'
            )
    for word in get_argument_parser().parse_known_args(list(theirs))[1]:
        if word.startswith("-") and word != "--":
            parser.error(f"there is no option {word}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ensemble-lab",
        usage=_USAGE,
        description="Rerun two studies of classifier ensembles, on the papers' data or on yours.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--version", action="version", version=f"ensemble-lab {__version__}")
    add(
        "--data",
        metavar="FILE",
        action="append",
        default=[],
        help="run both studies on this table, with the paper's settings unless a preset is named",
    )
    add("--label", metavar="COLUMN", help="the table's class column (default: the last)")
    add(
        "--configfile",
        "--configfiles",
        metavar="FILE",
        type=lambda file: Path(file).expanduser(),
        action="extend",
        nargs="+",
        default=[],
        help="settings to put on top of the preset",
    )
    add(
        "--config",
        "-C",
        metavar="KEY=VALUE",
        action="extend",
        nargs="+",
        default=[],
        help="single settings, such as preset=paper",
    )
    add(
        "--profile",
        metavar="NAME",
        action="append",
        default=[],
        help="slurm, generic, or the folder of a Snakemake profile; may be given several times",
    )
    add("--workflow-profile", default=PIPELINE / "profiles/default", help=argparse.SUPPRESS)
    return parser


def _table_config(table: str, label: str | None) -> str:
    """Write ``--data`` and ``--label`` as a config file, since ``--config`` mangles names."""
    file = Path(table)
    # The name seeds the splits, so it is the same whether or not the file is compressed.
    name = Path(file.stem if file.suffix.lower() in PACKINGS else file).stem or table
    config = {
        "preset": "paper",
        "run": folder_name(name),
        "datasets": {name: {"path": table} | ({} if label is None else {"label": label})},
        **{study: {"datasets": [name]} for study in studies()},
    }
    path = SCRATCH / f"{digest(config)}.json"
    write(path, json.dumps(config))
    return str(path)
