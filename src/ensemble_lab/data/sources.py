"""Find one whole copy of a set: in the cache, else from each source in turn."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ensemble_lab.base.errors import InputError, did_you_mean
from ensemble_lab.data.cache import Corrupt, Unavailable, read_or_fetch, read_stored
from ensemble_lab.data.catalogue import Copy, Entry, File

logger = logging.getLogger(__name__)

SOURCES = ("mirror", "upstream", "pypi")


def obtain(
    entry: Entry, sources: Sequence[str], mirror: Path | None, cache: Path
) -> tuple[Copy, list[bytes]]:
    """The first copy to be had, and the verified content of its files."""
    for source in sources:
        if source not in SOURCES:
            raise InputError(
                f'There is no source "{source}".{did_you_mean(source, SOURCES)} '
                f"`sources` takes {', '.join(SOURCES)}."
            )

    tried = []
    # Files put by hand count whatever the sources are.
    for copy in filter(None, [entry.upstream, entry.pypi]):
        try:
            return copy, [read_stored(file, cache) for file in copy.files]
        except Corrupt as problem:
            logger.warning("%s; looking for a sound copy", problem)
            tried.append(f"cache: {problem}")
        except Unavailable:
            continue

    for source in sources:
        try:
            return _from_source(entry, source, mirror, cache)
        except Unavailable as problem:
            logger.info("%s is not available from %s: %s", entry.name, source, problem)
            tried.append(f"{source}: {problem}")
    raise InputError("\n".join(_explain(entry, tried, cache)))


def _from_source(
    entry: Entry, source: str, mirror: Path | None, cache: Path
) -> tuple[Copy, list[bytes]]:
    fetch: Callable[[File], bytes]
    if source == "mirror":
        if mirror is None:
            raise Unavailable("none is set (`mirror`, or ENSEMBLE_LAB_MIRROR)")
        # Another machine's cache can serve as a mirror, and may hold archives.
        copies, fetch = [entry.upstream, entry.pypi], partial(read_stored, folder=mirror)
    else:
        from ensemble_lab.data.download import Publisher, from_index

        copies = [entry.upstream if source == "upstream" else entry.pypi]
        publisher = Publisher(entry.upstream.zip if entry.upstream else None)
        fetch = publisher.fetch if source == "upstream" else from_index

    problems = []
    for copy in filter(None, copies):
        try:
            # The first failure ends the attempt, so a dead host costs one time-out per set.
            return copy, [read_or_fetch(file, cache, fetch) for file in copy.files]
        except Unavailable as problem:
            problems.append(problem)
    raise problems[0] if problems else Unavailable("it has no copy of this set")


def _explain(entry: Entry, tried: list[str], cache: Path) -> Iterator[str]:
    yield f'No source has the data set "{entry.name}". Tried:'
    yield from (f"  {attempt}" for attempt in tried or ["only the cache, as `sources` is empty"])
    yield "To supply it by hand, save"
    if entry.upstream:
        for file in entry.upstream.files:
            yield f"  {file.origin} as {cache.absolute() / file.path}"
        if entry.upstream.zip:
            yield f"The same files are in {entry.upstream.zip}"
    elif entry.pypi:
        (file,) = entry.pypi.files
        yield f"  {file.path.name}, of PyPI's {file.origin}, as {cache.absolute() / file.path}"
    yield f"To run without it, set `exclude: [{entry.name}]` in the config."
