"""What postroom relies on PostgreSQL for, and the settings that it must not rely on."""

import asyncio
import os
import signal
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from postroom import App, ConfigurationError, Conflict, Context
from postroom.storage import queue as workers
from postroom.storage.opening import open_database
from postroom.storage.postgres.database import PostgresDatabase
from postroom.storage.queries import Query, stored_functions
from postroom.storage.rows import (
    Demand,
    Finish,
    PlannedDelivery,
    PollState,
    Unit,
    WorkerCapability,
    WorkerProfile,
)
from tests.support import eventually, wait_until
from tests.support.bus import ONCE, Entered, Job, Ledger, Noted, direct, entries

pytestmark = pytest.mark.no_schema  # setting up must work under these settings too

psycopg = pytest.importorskip("psycopg")


def set_defaults(url, **settings):
    with direct(url) as connection:
        for name, value in settings.items():
            connection.execute(f"ALTER DATABASE {connection.info.dbname} SET {name} = '{value}'")


def waits_for_a_lock(connection):
    return connection.execute(
        "SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)"
        " WHERE NOT granted AND datname = current_database()"
    ).fetchall()


@pytest.mark.parametrize("isolation", ["repeatable read", "serializable"])
async def test_odd_defaults_change_nothing(app, postgres_url, isolation):
    set_defaults(
        postgres_url,
        default_transaction_isolation=isolation,
        synchronous_commit="off",
        search_path="nowhere",
        DateStyle="SQL, DMY",
        IntervalStyle="sql_standard",
        TimeZone="Pacific/Kiritimati",
        client_encoding="LATIN1",
        extra_float_digits=-15,
        standard_conforming_strings="off",
    )
    key, actor = "a\\b'\N{SNOWMAN}", "\N{GRINNING FACE}" * 255

    @app.handler(keys=[key])
    async def job(command: Job, ctx: Context, connection: psycopg.AsyncConnection):
        (await ctx.load(Ledger, key)).emit(Entered(command.n))
        return ctx.envelope.actor

    async with app.run(postgres_url) as bus, app.run(postgres_url):
        live = bus.events(Entered)
        receipts = [await bus.send(Job(n), actor=actor) for n in range(10)]
        await bus.send(Job(), at=(due := datetime(9999, 1, 2, 3, 4, 5, 678901, UTC)))
        assert (await bus.wait(receipts[-1])).result == actor
        assert await entries(bus, key) == [(await anext(live)).event.n for _ in range(10)] == list(range(10))
        assert (await bus.admin.status()).timers.next_due == due


async def test_a_commit_may_outlast_the_servers_time_limits(app, postgres_url):
    """Or it would be sent again for ever, and fail every unit that shares its batch."""
    async with app.connect(postgres_url):
        pass
    with direct(postgres_url) as connection:
        connection.execute(
            "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS"
            " 'BEGIN PERFORM pg_sleep(1.1); RETURN NULL; END';"
            "CREATE TRIGGER slow AFTER INSERT ON postroom.messages EXECUTE FUNCTION slow()"
        )
        if connection.info.server_version >= 170000:
            set_defaults(postgres_url, transaction_timeout="1s")
    set_defaults(postgres_url, statement_timeout="1s")
    async with app.connect(postgres_url) as bus:
        assert not (await bus.send(Job())).duplicate


async def test_a_time_limit_in_the_url_stands(postgres_url):
    url = f"{postgres_url}{'&' if '?' in postgres_url else '?'}options=-cstatement_timeout%3D7min"
    async with open_database(url) as database:
        assert await database.fetch(Query("it", {"it": {None: "SHOW statement_timeout"}})) == [("7min",)]


@pytest.mark.parametrize("busy_in", ["the server", "the handler"])
async def test_a_handler_that_passes_the_transaction_timeout_uses_an_attempt(app, postgres_url, busy_in):
    @app.handler(retry=ONCE)
    async def job(command: Job, connection: psycopg.AsyncConnection):
        await connection.execute("SET LOCAL transaction_timeout = 50")
        if busy_in == "the server":
            await connection.execute("SELECT pg_sleep(60)")
        await eventually(lambda: connection.closed)

    with direct(postgres_url) as connection:
        if connection.info.server_version < 170000:
            pytest.skip("transaction_timeout came with PostgreSQL 17")
    async with app.run(postgres_url, lease=2) as bus:
        outcome = await bus.wait(await bus.send(Job()), timeout=20)
    assert "transaction_timeout" in outcome.errors["shop.job"]


async def test_an_older_server_is_refused_by_its_version(app, postgres_url, monkeypatch):
    real = PostgresDatabase.execute

    async def as_13(self, query, **parameters):
        rows = await real(self, query, **parameters)
        return [(130022, *rows[0][1:])] if query.name == "server" else rows

    monkeypatch.setattr(PostgresDatabase, "execute", as_13)
    with pytest.raises(ConfigurationError, match="runs PostgreSQL 13; postroom needs 14"):
        async with app.connect(postgres_url):
            pass


@pytest.mark.parametrize("change", ["a delivery", "a worker"])
async def test_forget_sees_what_the_tick_before_it_did(app, postgres_url, change):
    @app.handler
    async def note(event: Noted): ...

    async with app.connect(postgres_url) as bus:
        await bus.publish(Noted())
    async with App("shop").connect(postgres_url) as bus:
        with direct(postgres_url) as tick, direct(postgres_url) as observer:
            tick.execute(stored_functions().versioned("BEGIN; SELECT postroom.head()"))
            forgetting = asyncio.create_task(bus.admin.forget("shop.note"))
            await eventually(lambda: waits_for_a_lock(observer))
            tick.execute(
                "INSERT INTO postroom.worker_capabilities"
                " SELECT 'w', name, subscriber, 1, true FROM postroom.routing_cursors;"
                + stored_functions().versioned(
                    "SELECT postroom.route('w', 0, '{}', 9,"
                    ' \'[[1, 1, "shop.note", "shop.note", [], [], 1, 0, 0, null, false]]\', now())'
                )
            )
            if change == "a worker":
                tick.execute(
                    "INSERT INTO postroom.worker_leases VALUES ('w', 'shop', 'h', 1, 1, 9, now(), '3000-1-1')"
                )
            tick.execute("COMMIT")
            if change == "a worker":
                with pytest.raises(Conflict, match="in use by the worker"):
                    await forgetting
            else:
                await forgetting
            left = observer.execute("SELECT handler FROM postroom.deliveries").fetchall()
            assert left == ([("shop.note",)] if change == "a worker" else [])


async def test_no_turn_is_lost_when_a_crash_makes_the_server_reuse_transaction_ids(cluster):
    """After one of its processes dies, the server recovers from its WAL and keeps its start time."""

    def is_up():
        with suppress(psycopg.OperationalError), direct(cluster.url) as connection:
            return (
                connection.execute("SELECT FROM pg_stat_activity WHERE pid = %s", [wal_writer]).rowcount == 0
            )

    async with App("shop").connect(cluster.url) as bus:
        await bus.send_all([Job(0), Job(1)])
    session = PollState("w")
    async with open_database(cluster.url) as database:
        await workers.register(
            database, "w", WorkerProfile("shop", 9, 3600, [WorkerCapability("Job", "", 1, True)])
        )
        with direct(cluster.url) as connection:
            connection.execute("INSERT INTO postroom.routing_cursors VALUES ('Job', '', 0, 0, 'shop')")
            routes = [PlannedDelivery(seq, 1, "", "shop.job", ("k",), ()) for seq in (1, 2)]
            [first] = (await database.tick(session, routes, Demand(9, True, 9))).claims
            [(wal_writer,)] = connection.execute(
                "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'"
            )
            wait_until(lambda: stopped_at_rest(connection, wal_writer))
            try:
                for _ in range(50):  # these commits write nothing, so they wait for no flush
                    connection.execute("SELECT pg_current_xact_id()")
                await database.tick(session, [], Demand(9, False, 9))
            finally:
                os.kill(wal_writer, signal.SIGKILL)
    wait_until(is_up)
    async with open_database(cluster.url) as database:
        await database.commit([Unit(finish=Finish(first.delivery, "w", first.ticket, "done", 1))])
        assert [claim.seq for claim in (await database.tick(session, [], Demand(9, True, 9))).claims] == [2]


def stopped_at_rest(connection, pid):
    """Stops a process of the test's own server, unless it is at work and may hold a lock."""
    os.kill(pid, signal.SIGSTOP)
    [(event,)] = connection.execute("SELECT wait_event FROM pg_stat_activity WHERE pid = %s", [pid])
    if event != "WalWriterMain":
        os.kill(pid, signal.SIGCONT)
    return event == "WalWriterMain"
