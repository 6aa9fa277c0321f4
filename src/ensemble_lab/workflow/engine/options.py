"""Snakemake's own reading of a command line and of config files. It is slow to import."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any


def split_arguments(arguments: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """The targets, the words that Snakemake cannot place, and the names of all its options."""
    from snakemake.cli import get_argument_parser

    parser = get_argument_parser()
    # Otherwise a slip such as --dro would be taken for the start of --drop-metadata.
    parser.allow_abbrev = False
    known, rest = parser.parse_known_args(list(arguments))
    return list(known.targets or []), rest, re.findall(r"--[\w-]+", parser.format_usage())


def run_snakemake(command: Sequence[str]) -> None:
    """In this process, which has loaded it to check the command, and which gets the signals."""
    from snakemake.cli import main

    sys.argv[:] = command
    main()


def load_configs(files: Sequence[Path]) -> list[dict[str, Any]]:
    from snakemake.common.configfile import load_configfile
    from snakemake.exceptions import WorkflowError

    configs = []
    for file in files:
        # Snakemake says what is wrong with such a file.
        with suppress(WorkflowError):
            configs.append(load_configfile(str(file)))
    return configs
