"""A file server on loopback that fails on request, and a tiny catalogue that points at it.

with Server() as server:
    environment = write_catalogue(folder, server)   # publishes the set "tiny"
    server.fail("/tiny/part1.data", "stall")
    ...  # start a run with `environment`; server.stalled.wait(); kill it
"""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self

import numpy as np
import yaml

from ensemble_lab.data.catalogue import TEST_CATALOGUE_VARIABLE, Layout
from ensemble_lab.data.parse import parse_table

ARCHIVE = "copies-1.0-py3-none-any.whl"


class Server(ThreadingHTTPServer):
    """Serves ``files`` by path, and notes each request's path in ``requests``."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files: dict[str, bytes] = {}
        self.requests: list[str] = []
        self.authorization: str | None = None
        self.faults: dict[str, list[int | str]] = {}
        self.stalled = threading.Event()
        self.released = threading.Event()

    def fail(self, path: str, *faults: int | str) -> None:
        """Spoil the next requests for ``path``, one fault each.

        A fault is an HTTP status, or: "silent" (no answer), "stall" (half of the body, then
        nothing until ``released`` is set), "cut" (half of the body, then a hang-up), or "garble"
        (other bytes of the same length). The first two set ``stalled``.
        """
        self.faults[path] = list(faults)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        server = self.server
        server.requests.append(self.path)
        fault = (server.faults.get(self.path) or [None]).pop(0)
        try:
            if self.headers["Authorization"] != server.authorization:
                self.send_error(401)
            elif isinstance(fault, int):
                self.send_error(fault)
            elif self.path not in server.files:
                self.send_error(404)
            elif fault == "silent":
                self._stall()
            else:
                self._send(server.files[self.path], fault)
        except ConnectionError:
            return  # The client gave up or was killed, as the test meant it to.

    def _send(self, body: bytes, fault: str | None) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        body = body[::-1] if fault == "garble" else body
        self.wfile.write(body[: len(body) // 2])
        if fault == "stall":
            self._stall()
        if fault != "cut":
            self.wfile.write(body[len(body) // 2 :])

    def _stall(self) -> None:
        self.server.stalled.set()
        self.server.released.wait()

    def log_message(self, *_: object) -> None:
        """Keep the test output clean."""


def write_catalogue(
    folder: Path, server: Server, names: tuple[str, ...] = ("tiny",), parts: int = 1
) -> dict[str, str]:
    """Publish generated sets of 90 rows, 4 features and 3 classes, for both studies.

    The publisher has each as ``/<name>/part1.data`` and so on, and as ``/<name>.zip``. An index has
    a copy in ``/files/<ARCHIVE>``. Returns the environment variables that point the package there.
    """
    sets, archive = {}, io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        for seed, name in enumerate(names):
            lines = _generated_lines(seed)
            files = {f"part{i + 1}.data": "".join(lines[i::parts]).encode() for i in range(parts)}
            server.files |= {f"/{name}/{file}": content for file, content in files.items()}
            server.files[f"/{name}.zip"] = zipped(files)
            wheel.writestr(f"copies/{name}.csv", "a,b,c,d,class\n" + "".join(reversed(lines)))
            sets[name] = {
                "studies": ["comparison", "strength"],
                "shape": {"rows": 90, "features": 4, "classes": 3},
                "credit": "Generated for the tests.",
                "fingerprint": parse_table(list(files.values()), Layout()).fingerprint(),
                "upstream": {
                    "url": f"{server.url}/{name}/",
                    "zip": f"{server.url}/{name}.zip",
                    "files": {file: _sha256(content) for file, content in files.items()},
                },
                "pypi": {"project": "copies", "members": [f"{name}.csv"], "layout": _HEADED},
            }
    wheel_bytes = server.files[f"/files/{ARCHIVE}"] = archive.getvalue()
    link = f'<a href="{server.url}/files/{ARCHIVE}">{ARCHIVE}</a>'
    server.files["/simple/copies/"] = link.encode()
    archives = {"copies": {"file": ARCHIVE, "sha256": _sha256(wheel_bytes), "folder": "copies/"}}
    path = folder / "catalogue.yaml"
    path.write_text(yaml.safe_dump({"sets": sets, "archives": archives}))
    return {
        TEST_CATALOGUE_VARIABLE: str(path),
        "PIP_INDEX_URL": f"{server.url}/simple/",
        "ENSEMBLE_LAB_MIRROR": "",
        "no_proxy": "127.0.0.1",
    }


def zipped(files: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as members:
        for path, content in files.items():
            members.writestr(path, content)
    return archive.getvalue()


_HEADED = {"header": True}


def _generated_lines(seed: int) -> list[str]:
    y = np.arange(90) % 3
    X = np.random.default_rng(seed).normal(size=(90, 4)) + 1.5 * np.eye(3, 4)[y]
    return [
        ",".join([*(f"{value:.3f}" for value in row), "abc"[label]]) + "\n"
        for row, label in zip(X, y, strict=True)
    ]


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
