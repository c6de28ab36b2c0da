"""URLs as people paste them, mistakes in them, proxies, and Windows' event loop."""

import asyncio
import struct
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import pytest

from postroom import ConfigurationError, Unavailable
from postroom.storage.loops import run_on_new_loop
from postroom.storage.opening import open_database
from postroom.storage.postgres.connections import Server
from postroom.storage.postgres.conninfo import parse_conninfo
from postroom.storage.queries import Query
from postroom.testing import SyncHarness
from tests.support import eventually
from tests.support.bus import Noted, direct


def with_options(url, options):
    return f"{url}{'&' if '?' in url else '?'}{options}"


def show(*names):
    return Query("it", {"it": {None: "SELECT " + ", ".join(f"current_setting('{each}')" for each in names)}})


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("ssl=require", {"sslmode": "require"}),
        ("ssl=True&sslmode=require", {"sslmode": "require"}),
        ("ssl=false&pgbouncer=true&", {"sslmode": "disable"}),
        ("host=a:1&host=[::1]:2&host=c", {"host": "a,::1,c", "port": "1,2,"}),
        ("host=a&port=1&host=b&port=2", {"host": "a,b", "port": "1,2"}),
        ("host=::1&host=/run/a:b", {"host": "::1,/run/a:b"}),
        ("options=-csearch_path=x", {"options": "-csearch_path=x"}),
        ("options=-c+a%3Db+-c+TimeZone%3DUTC+3", {"options": "-c a=b -c TimeZone=UTC+3"}),
        ("password=a+b%26=", {"password": "a+b&="}),
    ],
)
def test_other_drivers_spellings_are_understood(query, expected):
    assert parse_conninfo(f"postgresql:///db?{query}") == ({"dbname": "db", **expected}, None)


@pytest.mark.parametrize("switch", [r"-c role=a\ b", r"-crole=a\ b", r"--role=a\ b"])
def test_a_role_is_taken_out_of_the_options(switch):
    found = parse_conninfo(f"postgresql://me:a?b@?options=-c jit=off {switch} -cx=y")
    assert found == ({"user": "me", "password": "a?b", "options": "-c jit=off -cx=y"}, "a b")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("schema=public", "option 'schema'"),
        ("sslmod=require", "option 'sslmod'.*Did you mean 'sslmode'"),
        ("ssl=true&sslmode=disable", "option 'sslmode' different values"),
        ("host=127.0.0.1:1&port=2", "both in the option 'host' and in 'port'"),
        ("sslmode=requir", 'invalid sslmode value: "requir"'),
        ("connect_timeout=soon", "connect_timeout"),
        ("keepalives_idle=soon", "keepalives_idle"),
        ("options=-cserch_path=x", "serch_path"),
        ("options=-crole=nobody_here", 'role "nobody_here" does not exist'),
        ("user=nobody_here", "nobody_here"),
    ],
)
async def test_a_mistake_is_named_and_is_no_outage(app, postgres_url, options, words):
    with pytest.raises(ConfigurationError, match=words):
        async with app.connect(with_options(postgres_url, options)):
            pass


def test_a_password_that_looks_like_an_option_is_not_named():
    with pytest.raises(ConfigurationError) as refusal:
        parse_conninfo("postgresql://me:1/a?hunter2=b@127.0.0.1/db")
    assert "hunter2" not in str(refusal.value)


async def test_a_wrong_password_is_an_outage_only_if_it_has_worked_before(cluster):
    url = cluster.url.replace("postgres@", "shop:hunter2@")
    with direct(cluster.url) as admin:
        admin.execute("CREATE ROLE shop LOGIN PASSWORD 'hunter2'")
        running = Server(url)
        await (await running.connect()).close()
        admin.execute("ALTER ROLE shop PASSWORD 'other'")
    cluster.stop()
    with pytest.raises(Unavailable):
        await Server(url).connect()
    (cluster._data / "pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256")
    cluster.start()
    for server, error in (running, Unavailable), (Server(url), ConfigurationError):
        with pytest.raises(error, match="password authentication failed") as refusal:
            await server.connect()
        assert "hunter2" not in str(refusal.value)


@asynccontextmanager
async def inventing_process_ids(url):
    """The URL of a proxy that gives each client a session of its own, under another process id."""
    with direct(url) as connection:
        address = connection.info.host, connection.info.port

    async def copy(reader, writer, *, rewrites):
        with suppress(OSError, asyncio.IncompleteReadError):
            while rewrites:
                head = await reader.readexactly(5)
                body = await reader.readexactly(struct.unpack("!I", head[1:])[0] - 4)
                rewrites = head[:1] != b"K"  # BackendKeyData
                writer.write(head + (body if rewrites else struct.pack("!I", 1) + body[4:]))
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection(*address)
        relays.create_task(copy(from_client, to_server, rewrites=False))
        relays.create_task(copy(from_server, to_client, rewrites=True))

    async with asyncio.TaskGroup() as relays, await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        parts = urlsplit(url)
        netloc = f"{parts.netloc.rpartition('@')[0]}@127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        yield parts._replace(netloc=netloc, query="sslmode=disable&gssencmode=disable").geturl()


async def test_a_proxy_that_invents_process_ids_is_no_pooler(app, postgres_url):
    listeners = "SELECT application_name FROM pg_stat_activity WHERE query ^@ 'LISTEN' AND state = 'idle'"
    async with inventing_process_ids(postgres_url) as url, open_database(url) as database:
        assert await database.fetch(show("jit", "application_name")) == [("off", "postroom")]
        database.listen()
        with direct(postgres_url) as observer:
            query = f"{listeners} AND datname = current_database()"
            await eventually(lambda: observer.execute(query).fetchall() == [("postroom",)])
        await eventually(lambda: database.appends)
        before = database.appends
        async with app.connect(postgres_url) as bus:
            await bus.publish(Noted())
        await eventually(lambda: database.appends > before)


@pytest.fixture
def windows_loop(monkeypatch):
    """Makes the default loop a stand-in for that of Windows."""

    class ProactorEventLoop(asyncio.SelectorEventLoop): ...

    monkeypatch.setattr(asyncio, "ProactorEventLoop", ProactorEventLoop, raising=False)
    monkeypatch.setattr(asyncio, "new_event_loop", ProactorEventLoop)
    return ProactorEventLoop


def test_on_windows_postroom_makes_a_loop_that_suits_the_store(app, url, windows_loop):
    async def loop_class():
        async with app.connect(url):
            return type(asyncio.get_running_loop())

    assert (run_on_new_loop(url, loop_class()) is windows_loop) == url.startswith("sqlite")
    for bus in app.connect_sync(url), SyncHarness(app, url=url):
        with bus:
            assert not bus.publish(Noted()).duplicate


def test_on_windows_the_users_own_loop_is_refused_with_the_fix(app, postgres_url, windows_loop):
    with (
        pytest.raises(ConfigurationError, match=r"loop_factory=asyncio\.SelectorEventLoop"),
        asyncio.Runner(loop_factory=windows_loop) as runner,
    ):
        runner.run(app.connect(postgres_url).__aenter__())
