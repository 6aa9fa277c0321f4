"""Whose run a folder holds, so that no table takes the place of another unasked."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.files import content_of
from ensemble_lab.base.words import listed
from ensemble_lab.run.run_file import finished_run


def own_tables(run: Mapping[str, Any]) -> dict[str, str | None]:
    """The path of each of the user's tables, with the digest of its file if that is recorded."""
    entries, facts = run["settings"]["datasets"], run["datasets"]
    return {entries[name]["path"]: facts[name].get("content") for name in facts if name in entries}


def is_of(run: Mapping[str, Any], files: Collection[str]) -> bool:
    """An edited table keeps its place, and one that has moved keeps its content. A copy is new."""
    tables = own_tables(run)
    if {*map(_place, tables)} & {*map(_place, files)}:
        return True
    if any(_place(file).exists() for file in tables):
        return False
    # A file that cannot be read is for the reader to refuse.
    with suppress(InputError):
        return {*tables.values()} == {content_of(_place(file)) for file in files}
    return False


def lacks_a_table(run: Mapping[str, Any], earlier: Mapping[str, Any]) -> bool:
    now = own_tables(run)
    places = {*map(_place, now)}
    return any(
        _place(file) not in places and content not in now.values()
        for file, content in own_tables(earlier).items()
    )


def folder_for(wanted: Path, files: Collection[str]) -> Path:
    """``wanted``, or else the first numbered one that is free or holds these tables' run."""
    folders = (Path(f"{wanted}-{number}") if number > 1 else wanted for number in count(1))
    return next(each for each in folders if not (run := finished_run(each)) or is_of(run, files))


def require_own_folder(folder: Path, files: Collection[str], config: str) -> None:
    """For a run that is named after its ``config`` files, or its preset. Those may be edited."""
    run = finished_run(folder)
    if not (run and files and own_tables(run)) or is_of(run, files):
        return
    if not config or run.get("config", config) != config:
        raise InputError(
            f"{folder} holds the run of {listed([*own_tables(run)])}. Give this one another name "
            f"with --config run=NAME or, to replace that run, add --config run={folder.name}."
        )


def _place(file: str) -> Path:
    return Path(file).expanduser().resolve()
