"""Files that appear whole or not at all, and locks that end with their holder."""

import hashlib
import logging
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from ensemble_lab.base.errors import InputError

PARTIAL_SUFFIX = ".partial"
PARTIALS = f".*{PARTIAL_SUFFIX}"
SCRATCH = Path(".snakemake", "ensemble-lab")

logger = logging.getLogger(__name__)


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of ``path`` once it is complete and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            # Network file systems report a full disk only here.
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with atomic_write(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def content_of(path: Path) -> str:
    """The SHA-256 of a user's file."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        path.unlink(missing_ok=True)


def require_writable(folder: Path) -> None:
    """Refuse a folder that can be neither written nor made."""
    folder = folder.absolute()
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is read-only. Allow writing there, or work in another folder.")


@contextmanager
def locked(path: Path, *, sweep: str = "", refusal: str = "") -> Iterator[None]:
    """Hold the lock file ``path``: wait for it, or refuse with the message ``refusal``.

    ``sweep`` is a pattern of files, beside the lock, that a killed holder may have left.
    """
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    # A "soft" lock is a file that would outlive a killed process.
    lock = FileLock(path, fallback_to_soft=False)
    with ExitStack() as held:
        try:
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                if refusal:
                    raise InputError(refusal) from None
                logger.info("Waiting for another job that is writing to %s", path.parent)
                held.enter_context(lock.acquire())
        except OSError as error:
            # Some cluster file systems have no locks. Atomic writes keep the files whole there too.
            logger.info("Cannot lock %s (%s)", path, error.strerror)
        else:
            remove(path.parent.glob(sweep) if sweep else [])
        yield
