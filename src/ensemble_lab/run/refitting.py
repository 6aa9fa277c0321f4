"""The command that a run was started with, for a saved model to name. No key depends on it."""

import shlex
import sys
from pathlib import Path

from ensemble_lab.base.files import write

_FILE = "logs/command.txt"


def note_command(folder: Path) -> None:
    words = sys.orig_argv[1:]
    # A script's path would name the environment that is being replaced.
    if words and (name := Path(words[0]).name) in ("ensemble-lab", "snakemake"):
        words = [name, *words[1:]]
    else:
        words = ["python", *words]
    text = f"{shlex.join(['cd', str(Path.cwd())])} && {shlex.join(words)}"
    write(folder / _FILE, text.encode(errors="replace"))


def refitting_advice(folder: Path) -> str:
    """A workflow that imports this one runs none of its hooks, so it leaves no note."""
    note = folder / _FILE
    return note.read_text("utf-8") if note.exists() else f"run the workflow that made {folder}."
