"""A set's second address, which serves when its files' own do not."""

import hashlib
import re
from dataclasses import replace

import ncompress
import pytest

from ensemble_lab.base.errors import InputError
from ensemble_lab.data.catalogue import catalogue
from ensemble_lab.data.sources import obtain
from loopback import zipped

PARTS, ZIP = [f"/tiny/part{i}.data" for i in (1, 2, 3)], "/tiny.zip"
UCI = "https://archive.ics.uci.edu"
AT_UCI = [e for e in catalogue().values() if e.upstream and UCI in e.upstream.files[0].origin]


def test_the_zip_is_left_alone_while_the_files_are_there(load, server):
    load("upstream")
    assert server.requests == PARTS


@pytest.mark.parametrize("fault", [404, 403, 503, "garble", "cut"])
def test_the_zip_is_fetched_once_and_fills_the_cache_as_the_files_would(load, server, cache, fault):
    for part in PARTS:
        server.fail(part, *[fault] * 4)
    assert load("upstream").X.shape == (90, 4)
    assert server.requests.count(ZIP) == 1
    stored = {f"/tiny/{file.name}": file.read_bytes() for file in cache.glob("*/[!.]*")}
    assert stored == {part: server.files[part] for part in PARTS}


@pytest.mark.parametrize("entry", AT_UCI, ids=lambda entry: entry.name)
def test_no_set_needs_ucis_old_addresses(entry, server, cache):
    """The catalogue's own paths, with a few bytes in place of each file."""
    contents, files, members = [], [], {}
    for file in entry.upstream.files:
        content = file.path.name.encode()
        contents.append(content)
        path = re.search(r"(MADELON/)?[^/]+$", file.origin)[0]
        members[path] = ncompress.compress(content) if path.endswith(".Z") else content
        origin, sha256 = file.origin.replace(UCI, server.url), hashlib.sha256(content).hexdigest()
        files.append(replace(file, origin=origin, sha256=sha256))
    server.files[entry.upstream.zip.removeprefix(UCI)] = zipped(members)
    here = replace(entry.upstream, files=files, zip=entry.upstream.zip.replace(UCI, server.url))
    assert obtain(replace(entry, upstream=here), ["upstream"], None, cache)[1] == contents


ANOTHER = zipped({"part1.data": bytes(range(256))})


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (ANOTHER, r"part1\.data in \S+ is damaged or is another file"),
        (zipped({"other.data": b""}), r"tiny\.zip has no part1\.data"),
        (b"<html>Moved</html>", "is not a zip file"),
        (ANOTHER[:40] + b"\xff" * 9 + ANOTHER[49:], "is damaged or is not a zip file"),
        (ANOTHER[100:], "is damaged or is not a zip file"),
    ],
    ids=["wrong member", "no member", "a page", "spoilt", "headless"],
)
def test_a_wrong_zip_is_refused_and_leads_to_the_next_source(load, server, cache, archive, cause):
    del server.files[PARTS[0]]
    server.files[ZIP] = archive
    with pytest.raises(InputError, match=f"upstream: .*HTTP 404; .*{cause}"):
        load("upstream")
    assert not list(cache.glob("tiny/part*"))
    assert load("upstream", "pypi").X.shape == (90, 4)
