"""One file over HTTP, from its publisher or from a package index.

No message quotes an exception or the index's address: either may hold a password.
"""

import io
import logging
import math
import os
import zipfile
import zlib
from collections.abc import Callable
from functools import cache
from typing import TypeVar
from urllib.parse import urlsplit

import requests
import tenacity
from rich.console import Console
from rich.progress import track
from urllib3.exceptions import HTTPError, ProtocolError, ReadTimeoutError

from ensemble_lab.data.cache import Corrupt, Unavailable, verified
from ensemble_lab.data.catalogue import File

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 4.0
PUBLISHER_SILENCE_SECONDS = 10.0
# The last resort; and a proxy may fetch a whole archive before it sends the first byte.
INDEX_SILENCE_SECONDS = 60.0
FIRST_PAUSE_SECONDS = 0.5
_CHUNK_BYTES = 1 << 16

# By OpenSSL's X509_V_ERR codes. Only an unknown issuer points to the user's site.
_CERTIFICATE_FAULTS = {
    9: "the server's certificate is not valid yet, by this machine's clock",
    10: "the server's certificate has expired",
    **dict.fromkeys([62, 64], "the server's certificate is for another host"),
    **dict.fromkeys(
        [2, 18, 19, 20, 21],
        "the certificate's issuer is unknown (if your site has its own certificates,"
        " REQUESTS_CA_BUNDLE can name them)",
    ),
}

Result = TypeVar("Result")


class Unreachable(Unavailable):
    """The host gave no answer, so its other addresses would give none."""


class Publisher:
    """One set's files: each from its own address, or else from the set's zip on the same host."""

    def __init__(self, zip_url: str | None) -> None:
        self._zip_url, self._download_once = zip_url, cache(_download)

    def fetch(self, file: File) -> bytes:
        try:
            return verified(file, _download(file.origin), file.origin)
        except Unavailable as first:
            if self._zip_url is None or isinstance(first, Unreachable):
                raise
            try:
                return _member(file, self._download_once(self._zip_url), self._zip_url)
            except Unavailable as second:
                raise Unavailable(f"{first}; {second}") from None


def _download(url: str) -> bytes:
    logger.info("Downloading %s", url)
    name = url.rpartition("/")[2]
    return _with_retries(lambda: _get(url, name, PUBLISHER_SILENCE_SECONDS), url)


def _member(file: File, archive: bytes, url: str) -> bytes:
    """The zip has no hash of its own, as a publisher may pack the same files again."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            raw = zipped.read(file.member)
    except KeyError:
        raise Unavailable(f"{url} has no {file.member}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise Corrupt(f"{url} is damaged or is not a zip file") from None
    return verified(file, raw, f"{file.member} in {url}")


def from_index(file: File) -> bytes:
    """Fetch an archive by project and file name, from ``$PIP_INDEX_URL`` if that is set."""
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    own_index = os.environ.get("PIP_INDEX_URL")
    index = own_index or PYPI_SIMPLE_ENDPOINT
    where = f"{file.path.name} from {'the index in PIP_INDEX_URL' if own_index else 'PyPI'}"
    logger.info("Downloading %s", where)
    url = _with_retries(lambda: _archive_url(index, file), where)
    if url is None:
        raise Unavailable(f"{where}: not listed")
    raw = _with_retries(lambda: _get(url, file.path.name, INDEX_SILENCE_SECONDS), where)
    return verified(file, raw, where)


def _archive_url(index: str, file: File) -> str | None:
    import pypi_simple

    try:
        with pypi_simple.PyPISimple(index) as client:
            page = client.get_project_page(
                file.origin, timeout=(CONNECT_SECONDS, INDEX_SILENCE_SECONDS)
            )
    except (
        pypi_simple.NoSuchProjectError,
        pypi_simple.UnsupportedContentTypeError,
        pypi_simple.UnsupportedRepoVersionError,
    ):
        return None
    urls = [package.url for package in page.packages if package.filename == file.path.name]
    return _with_login_of(index, urls[0]) if urls else None


def _with_login_of(index: str, url: str) -> str:
    """As pip does, log in for files on the index's own host, and nowhere else."""
    home, target = urlsplit(index), urlsplit(url)
    if (home.scheme, home.hostname, home.port) == (target.scheme, target.hostname, target.port):
        return target._replace(netloc=home.netloc).geturl()
    return url


def _get(url: str, name: str, silence: float) -> bytes:
    with requests.get(url, stream=True, timeout=(CONNECT_SECONDS, silence)) as response:
        response.raise_for_status()
        total = math.ceil(int(response.headers.get("Content-Length", 0)) / _CHUNK_BYTES)
        chunks = response.iter_content(_CHUNK_BYTES)
        return b"".join(track(chunks, name, total or None, console=Console(stderr=True)))


def _with_retries(request: Callable[[], Result], where: str) -> Result:
    """Retry a server that answers badly. One that does not answer is given up at once."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(lambda error: _diagnose(error)[1]),
        stop=tenacity.stop_after_attempt(4),
        wait=tenacity.wait_exponential(FIRST_PAUSE_SECONDS),
        before_sleep=lambda _: logger.warning("%s: trying again", where),
        reraise=True,
    )
    try:
        return retrying(request)
    except (OSError, ValueError, HTTPError) as error:
        cause, passing = _diagnose(error)
        silent = isinstance(error, requests.ConnectionError | requests.Timeout) and not passing
        raise (Unreachable if silent else Unavailable)(f"{where}: {cause}") from None


def _diagnose(error: BaseException) -> tuple[str, bool]:
    """The cause in words, and whether another attempt may succeed."""
    inner = error.args[0] if error.args else None
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"HTTP {status}", status >= 500 or status == 429
    if isinstance(error, requests.Timeout) or isinstance(inner, ReadTimeoutError):
        return "timed out", False
    if isinstance(inner, ProtocolError):
        return "the connection broke off", True
    if isinstance(error, requests.exceptions.SSLError):
        # urllib3 wraps OpenSSL's error twice.
        cause, *_ = getattr(getattr(inner, "reason", None), "args", None) or [None]
        code = getattr(cause, "verify_code", 0)
        return _CERTIFICATE_FAULTS.get(code, "no secure connection"), False
    if isinstance(error, requests.ConnectionError):
        return "cannot connect", False
    return f"not a usable address or answer ({type(error).__name__})", False
