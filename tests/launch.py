"""Snakemake's command line in a fresh process, forked from one that has already imported it."""

import gc
import multiprocessing
import os

from snakemake.cli import main

_FORKS = multiprocessing.get_context("forkserver")
# Not the package itself: the Snakefile chooses whose code runs.
_FORKS.set_forkserver_preload(
    [
        *("snakemake.cli", "snakemake.report.html_reporter", "smart_open", "jsonschema"),
        *("numpy", "pandas", "pyarrow.csv", "rich.progress", "filelock", "platformdirs"),
    ]
)


class Forked:
    """As much of ``subprocess.Popen`` as the tests use."""

    def __init__(self, arguments, folder, environment, output, errors=None):
        output.write_text("")
        given = arguments, folder, environment, output, errors
        self._process = _FORKS.Process(target=_run, args=given)
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, "The run did not end."
        return self.poll()


def _run(arguments, folder, environment, output, errors):
    gc.freeze()
    gc.set_threshold(20_000)
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with output.open("w") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    if errors:
        with errors.open("w") as file:
            os.dup2(file.fileno(), 2)
    main(arguments)
