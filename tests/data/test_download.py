import base64
import logging
import re
import socket
import traceback

import pytest

from ensemble_lab.base.errors import InputError
from ensemble_lab.data import download
from loopback import ARCHIVE, Server

FIRST, ZIP = "/tiny/part1.data", "/tiny.zip"
FROM_INDEX = ["/simple/copies/", f"/files/{ARCHIVE}"]


def test_a_download_shows_progress(load, capsys):
    load("upstream")
    assert re.search(r"part1\.data .* 100%", capsys.readouterr().err)


@pytest.mark.parametrize("path", [FIRST, *FROM_INDEX])
@pytest.mark.parametrize("fault", [500, 503, 429, "cut"])
def test_a_passing_fault_is_retried(load, server, path, fault):
    server.fail(path, fault, fault)
    load("upstream" if path == FIRST else "pypi")
    assert server.requests.count(path) == 3


def test_a_lasting_server_error_leads_to_the_next_source(load, server):
    for path in (FIRST, ZIP):
        server.fail(path, *[503] * 10)
    load("upstream", "pypi")
    assert server.requests == [FIRST] * 4 + [ZIP] * 4 + FROM_INDEX


@pytest.mark.parametrize(
    ("fault", "cause", "asked"),
    [
        (404, "HTTP 404", [FIRST, ZIP]),
        ("garble", "SHA-256", [FIRST, ZIP]),
        ("silent", "timed out", [FIRST]),
        ("stall", "timed out", [FIRST]),
    ],
)
def test_a_hopeless_publisher_is_asked_once_for_the_whole_set(
    load, server, cache, monkeypatch, fault, cause, asked
):
    monkeypatch.setattr(download, "PUBLISHER_SILENCE_SECONDS", 0.5)
    server.fail(FIRST, fault)
    server.fail(ZIP, fault)
    with pytest.raises(InputError, match=f"upstream: .*{cause}"):
        load("upstream")
    assert server.requests == asked
    assert not list(cache.glob("tiny/part*"))


def test_a_publisher_that_is_down_leads_to_the_next_source(load, server, tmp_path, caplog):
    catalogue = tmp_path / "catalogue.yaml"
    with socket.socket() as not_listening, caplog.at_level(logging.INFO):
        not_listening.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        catalogue.write_text(catalogue.read_text().replace(server.url, address))
        load("upstream", "pypi")
    assert caplog.text.count("cannot connect") == 1
    assert server.requests == FROM_INDEX


def test_an_archive_with_another_hash_is_never_opened(load, server):
    server.fail(f"/files/{ARCHIVE}", "garble")
    with pytest.raises(InputError, match="SHA-256 differs"):
        load("pypi")


def test_the_login_in_the_index_address_is_used_for_its_files_too(load, server, monkeypatch):
    server.authorization = "Basic " + base64.b64encode(b"ada:s3cret").decode()
    monkeypatch.setenv("PIP_INDEX_URL", server.url.replace("//", "//ada:s3cret@") + "/simple")
    load("pypi")
    assert server.requests == FROM_INDEX


def test_the_login_is_not_sent_to_another_server(load, server, monkeypatch):
    with Server() as index:
        index.authorization = "Basic " + base64.b64encode(b"ada:s3cret").decode()
        index.files = server.files
        monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//ada:s3cret@") + "/simple")
        load("pypi")
    assert (index.requests, server.requests) == (FROM_INDEX[:1], FROM_INDEX[1:])


@pytest.mark.parametrize("address", ["http://ada:s3cret@{}/simple", "ada:s3cret@{}/simple"])
def test_the_password_is_never_shown(load, server, monkeypatch, caplog, capsys, address):
    monkeypatch.setenv("PIP_INDEX_URL", address.format(server.url.removeprefix("http://")))
    with caplog.at_level(logging.DEBUG), pytest.raises(InputError) as refusal:
        load("pypi")
    shown = "".join([*traceback.format_exception(refusal.value), caplog.text, *capsys.readouterr()])
    assert "PIP_INDEX_URL" in shown
    assert "s3cret" not in shown
