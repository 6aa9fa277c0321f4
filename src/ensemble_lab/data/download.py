"""One file over HTTP, from its publisher or from a package index.

No message quotes an exception or the index's address: either may hold a password.
"""

import logging
import os
import time
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

import requests
from tqdm import tqdm
from urllib3.exceptions import HTTPError, ProtocolError, ReadTimeoutError

from ensemble_lab.data.catalogue import File
from ensemble_lab.data.store import Unavailable, verified

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 4.0
PUBLISHER_SILENCE_SECONDS = 10.0
# The last resort; and a proxy may fetch a whole archive before it sends the first byte.
INDEX_SILENCE_SECONDS = 60.0
RETRY_PAUSES = (0.5, 1.0, 2.0)

Result = TypeVar("Result")


def from_publisher(file: File) -> bytes:
    logger.info("Downloading %s", file.origin)
    raw = _with_retries(
        lambda: _get(file.origin, file.path.name, PUBLISHER_SILENCE_SECONDS), file.origin
    )
    return verified(file, raw, file.origin)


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
        size = int(response.headers.get("Content-Length", 0)) or None
        chunks = []
        with tqdm(desc=name, total=size, unit="B", unit_scale=True, mininterval=1) as progress:
            for chunk in response.iter_content(1 << 16):
                chunks.append(chunk)
                progress.update(len(chunk))
    return b"".join(chunks)


def _with_retries(request: Callable[[], Result], where: str) -> Result:
    """Retry a server that answers badly. One that does not answer is given up at once."""
    pauses = list(RETRY_PAUSES)
    while True:
        try:
            return request()
        except (OSError, ValueError, HTTPError) as error:
            cause, may_pass = _diagnose(error)
        if not (may_pass and pauses):
            raise Unavailable(f"{where}: {cause}")
        logger.warning("%s: %s; trying again", where, cause)
        time.sleep(pauses.pop(0))


def _diagnose(error: Exception) -> tuple[str, bool]:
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
        return "no secure connection (REQUESTS_CA_BUNDLE can name your site's certificates)", False
    if isinstance(error, requests.ConnectionError):
        return "cannot connect", False
    return f"not a usable address or answer ({type(error).__name__})", False
