"""Snakemake's command line in a fresh process, forked from one that has already imported it."""

import multiprocessing
import os

from snakemake.cli import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["snakemake.cli", "snakemake.report"])


def launch(arguments, folder, environment, output):
    process = _FORKS.Process(target=_run, args=(arguments, folder, environment, output))
    process.start()
    return process


def _run(arguments, folder, environment, output):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with output.open("w") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    main(arguments)
