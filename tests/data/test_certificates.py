"""What the user is told when a server's certificate is refused."""

import shutil
import ssl
import subprocess

import pytest

from ensemble_lab.base.errors import InputError
from loopback import Server, write_catalogue

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command")

AUTHORITY = """
[ca]
default_ca = own
[own]
database = issued.txt
new_certs_dir = .
rand_serial = yes
default_md = sha256
copy_extensions = copy
policy = names
[names]
commonName = supplied
"""


@pytest.fixture
def serve(tmp_path, monkeypatch, load):
    """Load the set from a server whose certificate is for these years and this address."""

    def serve(source, since=2000, until=2999, address="127.0.0.1", trusted=True):
        (tmp_path / "ca.conf").write_text(AUTHORITY)
        (tmp_path / "issued.txt").touch()
        for command in (
            "req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out request"
            f" -subj /CN=publisher -addext subjectAltName=IP:{address}",
            "ca -batch -config ca.conf -selfsign -keyfile key -in request -out certificate"
            f" -startdate {since}0101000000Z -enddate {until}0101000000Z",
        ):
            subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
        secure = Server()
        secure.socket = context.wrap_socket(secure.socket, server_side=True)
        secure.url = secure.url.replace("http:", "https:")
        monkeypatch.setenv("PIP_INDEX_URL", write_catalogue(tmp_path, secure)["PIP_INDEX_URL"])
        if trusted:
            monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "certificate"))
        with secure:
            return load(source)

    return serve


def test_a_certificate_that_the_sites_bundle_names_is_accepted(serve):
    assert serve("upstream").X.shape == (90, 4)


@pytest.mark.parametrize("source", ["upstream", "pypi"])
@pytest.mark.parametrize(
    ("certificate", "cause"),
    [
        ({"until": 2001}, "the server's certificate has expired"),
        ({"since": 2998}, "the server's certificate is not valid yet"),
        ({"address": "127.0.0.2"}, "the server's certificate is for another host"),
        ({"trusted": False}, "the certificate's issuer is unknown"),
    ],
)
def test_only_an_unknown_issuer_points_to_the_users_site(serve, source, certificate, cause):
    with pytest.raises(InputError, match=f"{source}: .*: {cause}") as refusal:
        serve(source, **certificate)
    assert ("your site" in str(refusal.value)) == ("trusted" in certificate)


def test_a_server_that_speaks_no_tls_is_not_blamed_on_the_users_site(load, server, tmp_path):
    catalogue = tmp_path / "catalogue.yaml"
    catalogue.write_text(catalogue.read_text().replace("http:", "https:"))
    with pytest.raises(InputError, match=r"part1\.data: no secure connection\n"):
        load("upstream")
