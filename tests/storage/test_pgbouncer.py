"""Everything works through PgBouncer in transaction mode, and leaves nothing in its shared sessions."""

import asyncio
from contextlib import ExitStack, aclosing
from itertools import chain

import psycopg
import pytest

from postroom import App, ConfigurationError, Conflict, Context, RoutingSlip
from postroom.storage.postgres.connections import Server
from postroom.storage.queries import Query
from tests.support import slips
from tests.support.apps.ledger import Balance, Booked, app_with, documents, folded
from tests.support.apps.sql_shop import STYLES, Shop
from tests.support.bus import ONCE, Entered, Job, Ledger, Noted, direct, entries, keys_of
from tests.support.handles import open_caller
from tests.support.pgbouncer import PgBouncer

pytestmark = pytest.mark.no_schema  # setting up must work through the pooler too

SIZE = 4


@pytest.fixture
def pooler(postgres_url):
    with PgBouncer(postgres_url, SIZE) as pooler:
        in_each_session(pooler, "SELECT 1")  # opens them all, so that there are several to rotate
        yield pooler


def in_each_session(pooler, query):
    with ExitStack() as stack:
        clients = [stack.enter_context(psycopg.connect(pooler.url)) for _ in range(SIZE)]
        return [client.execute(query).fetchall() for client in clients]


@pytest.fixture
def work(app, gate):
    @app.handler(keys=keys_of, retry=ONCE)
    async def job(command: Job, ctx: Context):
        await gate.hold(command.n)
        (await ctx.load(Ledger, command.keys[0])).emit(Entered(command.n))


async def test_workers_keep_each_keys_order_also_beside_one_that_connects_directly(
    app, pooler, postgres_url, work, gate
):
    gate.lift()
    async with app.run(pooler.url) as bus, app.run(pooler.url), app.run(postgres_url):
        await bus.send_all(Job(n, [f"k{n % 3}"]) for n in range(30))
        await bus.wait(await bus.send(Job(30, ["k0"]), delay=0.05))
        await bus.drain(timeout=30)
        assert [await entries(bus, f"k{k}") for k in range(3)] == [list(range(k, 31, 3)) for k in range(3)]
    assert sorted(gate.arrived) == list(range(31))


async def test_a_crash_of_the_pooler_costs_no_attempt(app, pooler, work, gate):
    async with app.run(pooler.url) as bus:
        receipts = await bus.send_all(Job(n, ["k"]) for n in range(3))
        await gate.reached_by(0)
        pooler.stop()
        gate.lift()
        await asyncio.to_thread(pooler.start)
        assert [(await bus.wait(each)).status for each in receipts] == ["done"] * 3
        assert await entries(bus, "k") == [0, 1, 2]


@pytest.mark.parametrize("style", STYLES)
async def test_a_handlers_own_sql_commits_once(pooler, style):
    shop = Shop(pooler.url, style)
    shop.create()
    shop.stock()
    async with shop.app.run(pooler.url) as bus:
        await bus.send_all(map(Job, range(12)))  # more than psycopg needs to start preparing statements
        await bus.drain(timeout=30)
    assert (shop.items(), shop.noted()) == (list(range(12)), 12)


@pytest.mark.parametrize("kind", ["psycopg", "async", "django", "session psycopg2", "session psycopg_async"])
async def test_messages_share_the_fate_of_the_callers_transaction(app, pooler, work, gate, kind):
    gate.lift()
    async with app.run(pooler.url) as bus, open_caller(f"postgresql {kind}", pooler.url) as caller:
        for n, end in enumerate([caller.commit, caller.rollback, caller.commit]):
            await bus.send(Job(n, ["k"]), using=caller.handle)
            await end()
        await bus.drain(timeout=30)
        assert await entries(bus, "k") == [0, 2]


async def test_views_projections_and_live_streams_follow_another_bus(pooler):
    app = app_with(Balance)
    numbers = app.projection("numbers")

    @numbers.reset
    def create(db: psycopg.Connection):
        db.execute("DROP TABLE IF EXISTS numbers; CREATE TABLE numbers (n integer)")

    @numbers.on
    def insert(event: Booked, db: psycopg.Connection):
        db.execute("INSERT INTO numbers VALUES (%s)", [event.number])

    events = [Booked(f"a{n % 3}", n) for n in range(20)]
    async with app.run(pooler.url) as bus, App("till").connect(pooler.url) as till:
        async with aclosing(bus.events(Booked)) as changes, asyncio.timeout(30):
            for part in (events[:10], events[10:]):
                await till.send_all(part)
                assert [(await anext(changes)).event for _ in part] == part
        await bus.drain(timeout=30)
        assert await documents(bus) == folded(events)
    with direct(pooler.url) as connection:
        assert connection.execute("SELECT n FROM numbers ORDER BY n").fetchall() == [(n,) for n in range(20)]


async def test_a_slip_travels_and_is_undone(pooler):
    app = slips.Shop()
    routes = RoutingSlip(app.steps("abc"))
    app.faults["c"] = OSError("down")
    async with app.run(pooler.url) as bus:
        receipt = await bus.slips.start(slips.Parcel(), routes)
        assert await slips.ending(bus, receipt) == ("failed", ["a", "b", "-b", "-a"])


@pytest.mark.parametrize("size", [1, 3])
async def test_more_buses_than_sessions_start_on_an_empty_database_at_once(postgres_url, size):
    with PgBouncer(postgres_url, size) as pooler:
        async with asyncio.timeout(25), asyncio.TaskGroup() as starts:

            async def start(n):
                async with App("till").connect(pooler.url) as bus:
                    await bus.publish(Noted(n))

            for n in range(6):
                starts.create_task(start(n))
    with direct(postgres_url) as connection:
        assert connection.execute("SELECT count(*) FROM postroom.messages").fetchone() == (6,)


async def test_nothing_is_left_in_the_sessions_that_others_share(pooler):
    """A LISTEN there would send our notifications to whichever client has the session next."""
    state = """
        SELECT name || '=' || setting FROM pg_settings
        WHERE source = 'session' AND name !~ '^(application_name|client_encoding|transaction_)'
        UNION ALL SELECT pg_listening_channels()
        UNION ALL SELECT statement FROM pg_prepared_statements
        UNION ALL SELECT name FROM pg_cursors
        UNION ALL SELECT locktype FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory'"""
    shop = Shop(pooler.url, "driver")
    shop.create()
    shop.stock()
    async with shop.app.run(pooler.url) as bus:
        for n in range(12):
            await bus.call(Job(n))
    assert list(chain(*in_each_session(pooler, state))) == []
    assert "when not linked" not in pooler.log()


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
async def test_a_stricter_default_isolation_is_refused_and_not_lowered_for_others(app, postgres_url, level):
    with direct(postgres_url) as connection:
        connection.execute(
            f"ALTER DATABASE {connection.info.dbname} SET default_transaction_isolation = '{level}'"
        )
    with PgBouncer(postgres_url, SIZE) as pooler:
        with pytest.raises(ConfigurationError, match=f"pooler.*{level}.*ALTER ROLE"):
            async with app.connect(pooler.url):
                pass
        assert in_each_session(pooler, "SHOW default_transaction_isolation") == [[(level,)]] * SIZE
    async with app.run(postgres_url) as bus:  # a session of its own it may change
        assert (await bus.wait(await bus.publish(Noted()))).status == "done"


async def test_a_role_is_assumed_in_each_transaction_and_left_in_no_session(app, cluster):
    """Django's `assume_role` comes as this option."""

    @app.handler(retry=ONCE)
    def job(command: Job, db: psycopg.Connection):
        return db.execute("SELECT current_user").fetchone()[0]

    with direct(cluster.url) as admin:
        admin.execute("CREATE ROLE owner; GRANT CREATE ON DATABASE postgres TO owner")
    who = Query("it", {"it": {None: "SELECT current_user::text"}})
    with PgBouncer(cluster.url, SIZE) as pooler:
        async with app.run(f"{pooler.url}?options=-c%20role%3Downer") as bus:
            assert (await bus.wait(await bus.send(Job(), id="a"))).result == "owner"
            with pytest.raises(Conflict):
                await bus.send(Job(1), id="a")
            database = bus._runtime.database
            assert await database.fetch(who) == database.fetch_blocking(who) == [("owner",)]
        assert in_each_session(pooler, "SELECT current_user") == [[("postgres",)]] * SIZE
        owners = "SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'postroom'"
        assert in_each_session(pooler, owners)[0] == [("owner",)]


async def test_an_option_that_the_pooler_refuses_is_no_outage(app, pooler):
    with pytest.raises(ConfigurationError, match="unsupported startup parameter"):
        async with app.connect(f"{pooler.url}?options=-cwork_mem=9MB"):
            pass


async def test_a_pooler_that_names_its_sessions_is_still_a_pooler(postgres_url):
    with PgBouncer(postgres_url, SIZE, application_name="postroom") as pooler:
        connection = await Server(pooler.url).connect()
        await connection.close()
    assert not connection.is_direct
