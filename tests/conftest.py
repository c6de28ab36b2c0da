"""Fixtures for all tests."""

import asyncio
import gc
import importlib.util
import os
import sqlite3
import uuid
from functools import partial

import pytest

from postroom import App
from postroom.model.errors import storable
from tests.support import amqp, azure, s3
from tests.support.bus import Gate
from tests.support.fleet import Fleet
from tests.support.postgres import Cluster, empty_database, temporary_database
from tests.support.processes import ROOT, Spawner
from tests.support.schemas import ReusedSchema
from tests.support.servers import postgres_binaries, shared_server, without_postgres


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the tests marked long")


def pytest_configure(config):
    """Every Python process that a test starts finds tests/support/startup/sitecustomize.py."""
    patch = pytest.MonkeyPatch()
    patch.setenv("PYTHONPATH", str(ROOT / "tests" / "support" / "startup"), prepend=os.pathsep)
    config.add_cleanup(patch.undo)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Exempt the modules and the collected tests from garbage collection, which would scan them often."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.collect()
        gc.freeze()
        gc.enable()


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not item.config.getoption("--long"):
        pytest.skip("it runs with --long")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Some tests log lone surrogates, which xdist cannot send between its processes."""
    report = yield
    report.sections = [(title, storable(text, len(text) * 6)) for title, text in report.sections]
    return report


@pytest.fixture(autouse=True)
def _no_default_database(monkeypatch):
    """No test may reach the developer's own database by default."""
    monkeypatch.delenv("POSTROOM_URL", raising=False)


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    """An empty database, once for each store."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'test.db'}"


@pytest.fixture
def postgres_url(request, postgres_schema):
    """postroom's tables are there and empty, unless the test is marked `no_schema`."""
    if request.node.get_closest_marker("no_schema"):
        empty_database(postgres_schema.url)
    else:
        postgres_schema.reset()
    return postgres_schema.url


@pytest.fixture
def folder_url(tmp_path):
    """An empty location for `open_store`, as are `s3_url` and `azure_url`, whose servers start once."""
    return (tmp_path / "store").as_uri()


@pytest.fixture
def s3_url(s3_port, _no_cloud_settings):
    return s3.url(s3_port, uuid.uuid4().hex)


@pytest.fixture
def azure_url(azure_port, _no_cloud_settings):
    return azure.url(azure_port, uuid.uuid4().hex)


@pytest.fixture(scope="session")
def s3_port(tmp_path_factory):
    with shared_server(tmp_path_factory, s3) as port:
        yield port


@pytest.fixture(scope="session")
def azure_port(tmp_path_factory):
    with shared_server(tmp_path_factory, azure) as port:
        yield port


@pytest.fixture
def _no_cloud_settings(monkeypatch):
    """No test may use the developer's own keys or endpoints, or go through a proxy."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "GOOGLE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture(scope="session")
def amqp_url():
    return amqp.broker_url()


@pytest.fixture
def amqp_name(amqp_url):
    """amqp_name() gives an unused name for a queue or an exchange, which is deleted after the test."""
    names = []

    def amqp_name():
        names.append(f"postroom-test-{uuid.uuid4().hex}")
        return names[-1]

    yield amqp_name
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(amqp.delete(amqp_url, names))


@pytest.fixture
def cluster(_new_cluster):
    """A PostgreSQL server that this test may stop and start."""
    with Cluster(_new_cluster.binaries, copy_of=_new_cluster) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def _new_cluster():
    with Cluster(postgres_binaries()) as cluster:
        cluster.shut_down()
        yield cluster


@pytest.fixture
def spawn():
    """spawn("-m", "module", ...) starts Python and returns the Popen; what is left is killed."""
    spawner = Spawner()
    yield spawner
    spawner.close()


@pytest.fixture
def app():
    return App("shop")


@pytest.fixture
def gate():
    """Holds handlers until the test releases them."""
    return Gate()


@pytest.fixture
def fleet(url, spawn, tmp_path):
    """Worker processes on `url`."""
    return Fleet(url, spawn, tmp_path)


@pytest.fixture
def sqlite_connections(monkeypatch):
    """Every SQLite connection that is opened. Their `steps` count the instructions that they have run."""
    opened = []

    class Counted(sqlite3.Connection):
        def __init__(self, *args, **options):
            super().__init__(*args, **options)
            self.steps = 0
            self.set_progress_handler(self._count, 20)
            opened.append(self)

        def _count(self):
            self.steps += 20

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Counted))
    return opened


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets, which is not part of the repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def postgres_schema():
    """One database for each pytest process."""
    if importlib.util.find_spec("psycopg") is None:
        without_postgres("psycopg is not installed")
    if server_url := os.environ.get("POSTROOM_TEST_POSTGRES_URL"):
        with temporary_database(server_url) as url:
            yield ReusedSchema(url)
    else:
        with Cluster(postgres_binaries()) as cluster, temporary_database(cluster.url) as url:
            yield ReusedSchema(url)
