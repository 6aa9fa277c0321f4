from pathlib import Path

from ensemble_lab.files import write
from ensemble_lab.report.run_file import read_run, write_run
from ensemble_lab.workflow.job import running

with running() as snakemake:
    folder, destination = snakemake.params.folder, snakemake.params.destination
    for file in map(Path, snakemake.input.results):
        if file.parent != folder:
            name = file.relative_to(folder).as_posix().removeprefix("figures/")
            write(destination / name, file.read_bytes())
    run = read_run(folder)
    # A path on this machine, and nothing that a number depends on.
    run["settings"]["mirror"] = None
    write_run(destination, run)
