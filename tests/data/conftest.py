import pytest

from ensemble_lab.data import download
from ensemble_lab.data.load import load_table
from loopback import Server, write_catalogue


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Publisher and index of the set "tiny", which has three files."""
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0)
    with Server() as server:
        for name, value in write_catalogue(tmp_path, server, parts=3).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def mirror(tmp_path, server):
    folder = tmp_path / "mirror"
    (folder / "tiny").mkdir(parents=True)
    for path, content in server.files.items():
        if path.startswith("/tiny/"):
            (folder / path[1:]).write_bytes(content)
    return folder


@pytest.fixture
def load(server, cache):
    def load(*sources, mirror=None, cache=cache):
        return load_table("tiny", sources=sources, mirror=mirror, cache=cache)

    return load
