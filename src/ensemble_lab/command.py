"""The ``ensemble-lab`` command: Snakemake on the packaged workflow, from any folder."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ensemble_lab import __version__
from ensemble_lab.config_checks import check_config_file
from ensemble_lab.errors import InputError, refusing_plainly
from ensemble_lab.files import SCRATCH, require_writable, write
from ensemble_lab.imports import PACKAGE
from ensemble_lab.keys import digest
from ensemble_lab.names import folder_name
from ensemble_lab.user_tables.folder import table_name, tables_in

# A wheel carries the workflow inside the package; a checkout has it at the top.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]

_USAGE = """\
ensemble-lab --cores N [TARGET] [--data FILE] [--label COLUMN] [--group COLUMN]
                    [--test FILE] [--predict FILE] [--configfile FILE]
                    [--config preset=nested] [--profile slurm] [Snakemake's options]"""

# The keys of an entry of `datasets:` that are options too.
_TABLE_OPTIONS = {
    "label": ("COLUMN", "the table's class column (default: the last)"),
    "group": ("COLUMN", "keep the rows with one value in this column on one side of every split"),
    "test": ("FILE", "test on this file's rows in every split"),
    "predict": ("FILE", "label this file's rows with the best method"),
}

_EPILOG = """\
targets (before --config and --configfile, or after --; the default is both studies):
  comparison   random forest against ECOC: the bar chart and the bias-variance table
  strength     sub-forests: error against correlation over squared strength
  data         only download, split and scale, as on a login node
  reanalyse    rebuild the tables and figures of --config run=NAME, with no training
  publish      copy the results of preset=paper, replication or robustness to figures/
  redraw       draw figures/ again from its tables

examples:
  ensemble-lab --cores 2                                    the quick preset
  ensemble-lab --cores 2 --config preset=paper              both papers in full
  ensemble-lab --cores 2 --data leaves.csv --label species  your table
  ensemble-lab --cores 2 --data tables/ --config preset=nested
                                                            nested cross-validation, with baselines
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
    entry = {key: vars(ours)[key] for key in _TABLE_OPTIONS if vars(ours)[key] is not None}
    for key in entry if not ours.data else ():
        what = "names a column of" if _TABLE_OPTIONS[key][0] == "COLUMN" else "goes with"
        parser.error(f"--{key} {what} the table given with --data")
    if len(ours.data) > 1:
        parser.error(
            "--data takes one table or one folder; or list them under `datasets:` in a config file"
        )
    _check_options(parser, ours.config, theirs)
    with refusing_plainly():
        if ours.data:
            require_writable(Path())
        for file in ours.configfile:
            check_config_file(file)
        files = [*(_data_config(data, entry, ours) for data in ours.data), *ours.configfile]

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
        help="a table, or a folder of tables, run with the papers' settings by default",
    )
    for key, (kind, text) in _TABLE_OPTIONS.items():
        add(f"--{key}", metavar=kind, help=text)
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


def _data_config(data: str, entry: dict[str, str], ours: argparse.Namespace) -> str:
    """Write ``--data`` and its options as a config file, since ``--config`` mangles names."""
    folder = Path(data).expanduser()
    if folder.is_dir():
        for key in entry.keys() & {"test", "predict"}:
            raise InputError(
                f"--{key} goes with one table, and {data} is a folder. Give each table its `{key}`"
                " under `datasets:` in a config file."
            )
        run, tables = folder.resolve().name or "tables", tables_in(folder)
    else:
        run = table_name(data)
        tables = {run: data}
    config = {
        "preset": "paper",
        "run": folder_name(run),
        "datasets": {name: {"path": file} | entry for name, file in tables.items()},
        **{
            study: {"datasets": list(tables)} for study in _studies_of(ours.configfile, ours.config)
        },
    }
    path = SCRATCH / f"{digest(config)}.json"
    write(path, json.dumps(config))
    return str(path)


def _studies_of(files: Sequence[Path], settings: Sequence[str]) -> list[str]:
    """The studies of the preset that is named last."""
    from snakemake.common.configfile import load_configfile
    from snakemake.exceptions import WorkflowError

    named = []
    for file in files:
        # Snakemake says what is wrong with such a file.
        with suppress(WorkflowError):
            named.append(load_configfile(str(file)).get("preset"))
    named += [each.removeprefix("preset=") for each in settings if each.startswith("preset=")]
    presets = load_configfile(str(PIPELINE / "config.yaml"))["presets"]
    preset = next((name for name in reversed(named) if name in list(presets)), "paper")
    return presets[preset]["studies"]
