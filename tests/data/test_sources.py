import shutil
from pathlib import Path

import ncompress
import pytest

from ensemble_lab.base.errors import InputError
from loopback import ARCHIVE


def test_every_source_gives_the_same_table(load, mirror, tmp_path):
    first, *others = (
        load(source, mirror=mirror, cache=tmp_path / f"{source}-cache")
        for source in ("mirror", "upstream", "pypi")
    )
    assert first.X.shape == (90, 4)
    for table in others:
        assert (table.X.tobytes(), table.y.tobytes()) == (first.X.tobytes(), first.y.tobytes())
        assert (table.classes, table.features) == (first.classes, first.features)


def test_sources_are_tried_in_the_order_given(load, server, mirror, tmp_path):
    load("mirror", "upstream", "pypi", mirror=mirror)
    assert server.requests == []
    load("pypi", "mirror", "upstream", mirror=mirror, cache=tmp_path / "other")
    assert server.requests == ["/simple/copies/", f"/files/{ARCHIVE}"]


def test_the_publisher_supplies_what_is_damaged_in_the_mirror(load, server, mirror):
    (mirror / "tiny/part3.data").write_text("cut short")
    load("mirror", "upstream", mirror=mirror)
    assert server.requests == ["/tiny/part3.data"]


@pytest.mark.parametrize("source", ["mirror", "upstream", "pypi"])
def test_a_copy_cached_from_any_source_spares_the_network(load, server, mirror, source):
    load(source, mirror=mirror)
    server.requests.clear()
    load("mirror", "upstream", "pypi")
    assert server.requests == []


def test_files_put_by_hand_need_no_source(load, mirror, cache):
    shutil.copytree(mirror, cache)
    assert load().classes == ("a", "b", "c")


def test_another_machines_cache_serves_as_a_mirror(load, server, tmp_path):
    expected = load("pypi", cache=tmp_path / "laptop").fingerprint()
    server.requests.clear()
    assert load("mirror", mirror=tmp_path / "laptop").fingerprint() == expected
    assert server.requests == []


@pytest.mark.parametrize("place", ["publisher", "mirror", "cache"])
@pytest.mark.parametrize("name", ["part1.data", "part1.data.Z"])
@pytest.mark.parametrize("packed", [False, True])
def test_a_z_file_is_accepted_in_both_forms(load, server, mirror, tmp_path, place, name, packed):
    catalogue = tmp_path / "catalogue.yaml"
    catalogue.write_text(catalogue.read_text().replace("part1.data", "part1.data.Z"))
    plain = server.files.pop("/tiny/part1.data")
    content = server.files["/tiny/part1.data.Z"] = ncompress.compress(plain) if packed else plain
    (mirror / "tiny/part1.data").unlink()
    (mirror / "tiny" / name).write_bytes(content)
    if place == "cache":
        table = load(cache=mirror)
    else:
        table = load("mirror" if place == "mirror" else "upstream", mirror=mirror)
    assert table.X.shape == (90, 4)


def test_a_damaged_z_file_is_refused(load, mirror):
    (mirror / "tiny/part1.data").write_bytes(b"\x1f\x9d\x90" + b"\xff" * 50)
    with pytest.raises(InputError, match=r"part1\.data is damaged"):
        load("mirror", mirror=mirror)


def test_with_no_source_left_the_error_says_what_was_tried_and_what_to_do(
    load, server, cache, tmp_path
):
    server.files.clear()
    with pytest.raises(InputError) as refusal:
        load("mirror", "upstream", "pypi", mirror=tmp_path / "usb")
    lines = [line.strip() for line in str(refusal.value).splitlines()]
    assert lines == [
        'No source has the data set "tiny". Tried:',
        f"mirror: {tmp_path / 'usb/tiny/part1.data'} is not there",
        f"upstream: {server.url}/tiny/part1.data: HTTP 404; {server.url}/tiny.zip: HTTP 404",
        f"pypi: {ARCHIVE} from the index in PIP_INDEX_URL: not listed",
        "To supply it by hand, save",
        *(f"{server.url}/tiny/part{i}.data as {cache / f'tiny/part{i}.data'}" for i in (1, 2, 3)),
        f"The same files are in {server.url}/tiny.zip",
        "To run without it, set `exclude: [tiny]` in the config.",
    ]


def test_a_set_that_only_an_archive_has_can_be_put_where_the_error_says(load, server, tmp_path):
    catalogue = tmp_path / "catalogue.yaml"
    catalogue.write_text(catalogue.read_text().replace("upstream:", "withdrawn:"))
    with pytest.raises(InputError, match="upstream: it has no copy") as refusal:
        load("upstream")
    place = Path(str(refusal.value).splitlines()[-2].rpartition(" as ")[2])
    place.parent.mkdir(parents=True)
    place.write_bytes(server.files[f"/files/{ARCHIVE}"])
    assert load("upstream").X.shape == (90, 4)


def test_a_misspelt_source_is_refused(load):
    with pytest.raises(InputError, match='Did you mean "upstream"'):
        load("upstrem")
