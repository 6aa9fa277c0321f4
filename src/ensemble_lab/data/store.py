"""Folders of verified files: the cache, and a mirror, which has the same layout."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import ncompress

from ensemble_lab.atomic import PARTIAL_SUFFIX, atomic_write
from ensemble_lab.data.catalogue import File
from ensemble_lab.errors import InputError

logger = logging.getLogger(__name__)

_UNIX_COMPRESS = b"\x1f\x9d"


class Unavailable(Exception):
    """Says why one source cannot give a file. Another source may."""


class Corrupt(Unavailable):
    """The file is there, with the wrong content."""


def read_stored(file: File, folder: Path) -> bytes:
    """The file's verified content. A ``.Z`` file may be there in either form."""
    problem = Unavailable(f"{folder / file.path} is not there")
    for path in dict.fromkeys([_unpacked_path(file, folder), folder / file.path]):
        try:
            return verified(file, path.read_bytes(), str(path))
        except FileNotFoundError:
            continue
        except OSError as error:
            problem = Unavailable(f"{path} cannot be read ({error.strerror})")
        except Corrupt as error:
            problem = error
    raise problem


def read_or_fetch(file: File, cache: Path, fetch: Callable[[File], bytes]) -> bytes:
    """The file's verified content, from the cache or else from ``fetch``, to be cached."""
    path = _unpacked_path(file, cache)
    try:
        with _locked(path.parent):
            try:
                # Another run may have fetched it while this one waited for the lock.
                return read_stored(file, cache)
            except Unavailable:
                content = fetch(file)
            with atomic_write(path) as stream:
                stream.write(content)
            return content
    except OSError as error:
        raise InputError(
            f"Cannot save {path}: {error.strerror}. "
            "Make room there or allow writing, then run the same command again."
        ) from error


def verified(file: File, raw: bytes, where: str) -> bytes:
    """The content, if it has the catalogue's hash. That of a ``.Z`` file is of its plain form."""
    try:
        content = ncompress.decompress(raw) if raw.startswith(_UNIX_COMPRESS) else raw
    except ValueError:
        content = raw
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise Corrupt(f"{where} is damaged or is another file (its SHA-256 differs)")
    return content


def _unpacked_path(file: File, folder: Path) -> Path:
    return folder / str(file.path).removesuffix(".Z")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Be the folder's only writer. The system releases the lock when its holder dies."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    # A "soft" lock is a file that would outlive a killed process.
    lock = FileLock(folder / ".lock", fallback_to_soft=False)
    with ExitStack() as held:
        try:
            try:
                held.enter_context(lock.acquire(timeout=1))
            except Timeout:
                logger.info("Waiting for another job that is downloading to %s", folder)
                held.enter_context(lock.acquire())
        except OSError as error:
            # Some cluster file systems have no locks. Writes are atomic, so the worst that can
            # happen is that two jobs download one file.
            logger.info("Cannot lock %s (%s)", folder, error.strerror)
        else:
            for left_by_killed_run in folder.glob(f".*{PARTIAL_SUFFIX}"):
                left_by_killed_run.unlink(missing_ok=True)
        yield
