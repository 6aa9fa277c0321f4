"""``ensemble-lab predict``: label a file with a saved model. It needs no run and no Snakemake."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

from ensemble_lab.base.errors import InputError, refusing_plainly
from ensemble_lab.base.files import atomic_write
from ensemble_lab.base.words import counted


def main(arguments: Sequence[str]) -> None:
    given = _parser().parse_args(arguments)
    # As in a run, a user's modules come last, so that none shadows a library.
    sys.path.append(str(Path.cwd()))
    with refusing_plainly():
        if output := given.output:
            _check_output(output, given.model, given.file)
        # Only now, so that a slip in the command is answered at once.
        from ensemble_lab.studies.comparison.kept.model import labels_of
        from ensemble_lab.studies.comparison.kept.model_file import load_model

        stdout = sys.stdout.buffer
        # What a user's class prints is no part of the labels.
        with redirect_stdout(sys.stderr):
            model = load_model(given.model, accept_drift=given.accept_drift)
            new, parts = labels_of(model, str(given.file))
            for warning in new.source.context.warnings:
                print(f"Warning: {warning}")
            try:
                with atomic_write(output.resolve()) if output else nullcontext(stdout) as file:
                    file.writelines(parts)
            except OSError as error:
                where = output or "The output"
                raise InputError(f"{where} cannot be written: {error.strerror}.") from None
            if output:
                print(f"Labelled {counted(new.source.rows, 'row')} of {given.file} in {output}")


def _check_output(output: Path, *inputs: Path) -> None:
    if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
        raise InputError(f"--output would replace {output}, which is read. Give it another name.")
    if output.suffix.lower() not in (".csv", ".txt", "") or (
        output.exists() and not output.is_file()
    ):
        raise InputError(
            f"--output takes the name of a CSV file, such as labels.csv, not {output}."
        )


def _parser() -> argparse.ArgumentParser:
    def path(text: str) -> Path:
        return Path(text).expanduser()

    parser = argparse.ArgumentParser(
        prog="ensemble-lab predict",
        description="Label the rows of a table with a model that a run has saved.",
        epilog="Loading a model runs code from its file, so use only those that you trust.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("model", metavar="MODEL", type=path, help="a run's models/<set>.joblib, or a copy")
    add("file", metavar="FILE", type=path, help="the rows, in any format that a run reads")
    add("--output", "-o", metavar="OUT.csv", type=path, help="default: standard output")
    add("--accept-drift", action="store_true", help="take columns unlike the training file's")
    return parser
