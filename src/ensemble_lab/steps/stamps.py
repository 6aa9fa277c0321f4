"""Stamps: empty files whose names tell which key the files with fixed names were made for."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ensemble_lab.atomic import write_text


def write_stamp(stamp: Path) -> None:
    write_text(stamp, "")


@contextmanager
def stamping(stamp: Path) -> Iterator[None]:
    """Older stamps go first and the new one comes last, so none vouches for a half-done stage."""
    stage = stamp.name.rpartition("-")[0]
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with (stamp.parent / f".{stage}.lock").open("w") as lock:
        # A job of a killed run may still be at this stage. Some file systems have no locks.
        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
        for older in stamp.parent.glob(f"{stage}-*"):
            older.unlink(missing_ok=True)
        yield
        write_stamp(stamp)
