import socket
import subprocess
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from postroom import ConfigurationError, Unavailable, open_store
from tests.support import azure, s3
from tests.support.apps.tally import TableStorage, note, notes

pytestmark = pytest.mark.usefixtures("_no_cloud_settings")
HIDDEN = "hunter22"


async def refusal(kind, *where):
    with pytest.raises(kind) as caught:
        await notes("a", *where)
    assert HIDDEN not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.fixture
def closed_port():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        yield ours.getsockname()[1]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ([], "needs a location"),
        (["events"], "without a scheme"),
        ([f"redis://:{HIDDEN}@127.0.0.1"], "redis://... is not one"),
        ([Path("events")], "as_uri()"),
        ([["file:a", "file:b"]], "*locations"),
        ([TableStorage], "an instance"),
        (["file://events"], "file:relative/path"),
        (["file:"], "file:relative/path"),
        (["file:~no-such-user/events"], "names no folder"),
    ],
)
async def test_a_wrong_location_is_explained(where, message):
    assert message in await refusal(ConfigurationError, *where)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("s3://", f"s3://id:{HIDDEN}/x@", "go after the '?'"),
        ("?", "&", "go after the '?'"),
        ("&access", f"&{HIDDEN}&access", "Option 2 of"),
        ("key_id=", "key_id=%0A", "on one line"),
        ("http://", "", "must look like https://host"),
        ("http://", f"http://me:{HIDDEN}@", "must look like https://host"),
        ("?", "?regoin=x&", "'regoin' is not valid"),
        ("?", "?timeout=soon&", "soon"),
    ],
)
async def test_a_wrong_bucket_url_is_explained_without_its_secrets(closed_port, old, new, message):
    url = s3.url(closed_port, "shop").replace(s3.SECRET, HIDDEN).replace(old, new)
    assert message in await refusal(ConfigurationError, url)


async def test_wrong_keys_and_buckets_are_not_outages(s3_url, azure_url):
    for url, code in [
        (s3_url.replace(s3.SECRET, HIDDEN), "SignatureDoesNotMatch"),
        (s3_url.replace("//events", "//absent"), "NoSuchBucket"),
        (azure_url.replace(azure.SECRET, HIDDEN), "AuthorizationFailure"),
        (azure_url.replace("//events", "//absent"), "ContainerNotFound"),
    ]:
        assert code in await refusal(ConfigurationError, url)


async def test_an_outage_does_not_show_a_signed_url(closed_port):
    url = azure.url(closed_port, "shop").replace(
        f"account_key={azure.SECRET}", f"sas_key=sv=1%26sig={HIDDEN}"
    )
    assert "'az://events/shop' cannot be reached" in await refusal(Unavailable, url)


async def test_a_token_that_the_server_repeats_is_not_shown(monkeypatch):
    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(403)
            self.end_headers()
            self.wfile.write(f"bad token {self.headers['x-amz-security-token']}".encode())

    monkeypatch.setenv("AWS_SESSION_TOKEN", HIDDEN)
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        assert "bad token ***" in await refusal(ConfigurationError, s3.url(server.server_port, "shop"))


async def test_settings_come_from_the_environment(s3_url, s3_port, azure_url, azure_port, monkeypatch):
    for url in (s3_url, azure_url):
        async with open_store(url) as store:
            await note(store, "a", "kept")
    blobs = f"http://127.0.0.1:{azure_port}/{azure.ACCOUNT}"
    amazon = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{s3_port}",
        "AWS_ACCESS_KEY_ID": s3.KEY_ID,
        "AWS_SECRET_ACCESS_KEY": s3.SECRET,
    }
    parts = {
        "AZURE_STORAGE_ENDPOINT": blobs,
        "AZURE_STORAGE_ACCOUNT_NAME": azure.ACCOUNT,
        "AZURE_STORAGE_ACCOUNT_KEY": azure.SECRET,
    }
    string = f"AccountName={azure.ACCOUNT};AccountKey={azure.SECRET};BlobEndpoint={blobs};"
    for url, variables in [
        (s3_url, amazon),
        (azure_url, parts),
        (azure_url, {"AZURE_STORAGE_CONNECTION_STRING": string}),
    ]:
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            assert await notes("a", url.partition("?")[0]) == ["kept"]


async def test_the_url_outranks_the_environment(s3_url, closed_port, monkeypatch):
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
    assert await notes("a", s3_url) == []


async def test_a_storage_that_overwrites_is_refused(tmp_path):
    class Careless(TableStorage):
        async def append(self, *commit):
            self._run("REPLACE INTO commits VALUES (?, ?, ?)", *commit)

    for _ in range(2):
        assert "would lose updates" in await refusal(ConfigurationError, Careless(tmp_path / "own.db"))


def test_only_buckets_need_the_extra(spawn, folder_url, closed_port):
    program = (
        "import asyncio, sys; sys.modules['obstore'] = None; from tests.support.apps.tally import notes\n"
        "for url in sys.argv[1:]: print(asyncio.run(notes('a', url)))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    output, errors = spawn("-c", program, folder_url, s3.url(closed_port, "shop"), **pipes).communicate()
    assert output == "[]\n"
    assert "pip install 'postroom[objects]'" in errors
