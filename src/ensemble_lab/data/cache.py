"""Folders of verified files: the cache, and a mirror, which has the same layout."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import ncompress

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.files import PARTIALS, locked, write
from ensemble_lab.data.catalogue import File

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
        with locked(path.parent / ".lock", sweep=PARTIALS):
            try:
                # Another run may have fetched it while this one waited for the lock.
                return read_stored(file, cache)
            except Unavailable:
                content = fetch(file)
            write(path, content)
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
