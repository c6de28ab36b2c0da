import os
import sqlite3
import threading
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from postroom import App, Command, Retry, View, applies
from postroom.storage.drivers.pool import SIZES
from postroom.storage.queries import stored_functions
from tests.support import eventually
from tests.support.apps.admin_shop import Noted, Place, Placed, handler_status, reaches
from tests.support.bus import Job, direct, sql
from tests.support.timings import set_timings


def unknown(status):
    return [(each.name, each.version, each.count, each.known_version) for each in status.unknown]


async def test_a_new_database_lists_the_handlers_and_nothing_else(bus):
    status = await bus.admin.status()

    assert (status.backlog, status.dead_letters, status.workers, status.unknown) == (0, 0, [], [])
    assert (status.timers.count, status.timers.next_due) == (0, None)
    assert [(each.name, each.backlog, each.oldest_age, each.has_worker) for each in status.handlers] == [
        ("billing.charge", 0, None, False),
        ("sales.place", 0, None, False),
        ("shipping.ship", 0, None, False),
    ]


async def test_unrouted_messages_count_once_in_all_and_once_for_each_handler(bus):
    before = datetime.now(UTC)
    await bus.send_all([Place("A"), Place("B"), Placed("C"), Noted()])

    status = await bus.admin.status()

    assert status.backlog == 3
    assert {each.name: (each.unrouted, each.backlog) for each in status.handlers} == {
        "billing.charge": (1, 1),
        "sales.place": (2, 2),
        "shipping.ship": (1, 1),
    }
    elapsed = (datetime.now(UTC) - before).total_seconds()
    assert all(0 <= each.oldest_age <= elapsed + 1 for each in status.handlers)
    assert unknown(status) == [("Place", 1, 2, None), ("Placed", 1, 1, None)]

    await bus.drain()
    status = await bus.admin.status()
    assert (status.backlog, status.unknown) == (0, [])


async def test_deliveries_are_counted_by_state(shop, url):
    gate = shop.hold("place A")
    shop.broken |= {"place C", "charge D"}
    async with shop.app(place={"retry": Retry(2, delay=300)}).run(url, concurrency=7) as bus:
        a, b, c, d = await bus.send_all([Place("A", ["cup"]), Place("B", ["cup"]), Place("C"), Place("D")])
        for id, state in [(a, "running"), (b, "waiting"), (c, "retrying")]:
            await reaches(bus, id, state)
        await reaches(bus, d, "dead", "billing.charge")
        status = await bus.admin.status()
        gate.set()

    billing, sales, shipping = status.handlers
    assert sales.states == {
        "waiting": 1,
        "ready": 0,
        "running": 1,
        "retrying": 1,
        "deferred": 0,
        "parked": 0,
        "suspended": 0,
        "dead": 0,
    }
    assert (billing.states["dead"], billing.backlog, billing.oldest_age) == (1, 0, None)
    assert (shipping.states["waiting"], shipping.backlog) == (1, 1)
    assert (status.backlog, status.dead_letters, status.unknown) == (4, 1, [])
    [worker] = status.workers
    assert (worker.app, worker.pid, worker.concurrency, worker.running) == ("shop", os.getpid(), 7, 1)
    assert worker.alive
    assert worker.started_at < worker.expires_at


async def test_a_handler_whose_queue_nobody_serves_has_no_worker(shop, url):
    async with shop.app(place={"queue": "front"}).run(url, queues=["front"]) as bus:
        await reaches(bus, await bus.send(Place("A")), "ready", "billing.charge")
        status = await bus.admin.status()

    assert [each.name for each in status.handlers if each.has_worker] == ["sales.place"]


async def test_timers_are_not_backlog(bus):
    due = datetime.now(UTC) + timedelta(hours=1)
    await bus.send(Place("A"), at=due + timedelta(hours=1))
    await bus.send(Place("B"), at=due)

    status = await bus.admin.status()

    assert (status.backlog, status.timers.count, status.timers.next_due) == (0, 2, due)


async def test_names_and_versions_that_no_worker_knows_are_shown(shop, url):
    @dataclass
    class Refund(Command):
        pass

    @dataclass
    class NewPlace(Command, name="Place", version=2):
        order: str

        @classmethod
        def upcast(cls, data, version):
            return data

    async with shop.app().run(url) as bus, App("newer").connect(url) as newer:
        await newer.send_all([Refund(), Refund(), NewPlace("A")])
        await bus.wait(await bus.publish(Placed("B")))  # the worker has looked at all before this
        status = await bus.admin.status()

    assert unknown(status) == [("Place", 2, 1, 1), ("Refund", 1, 2, None)]
    assert status.backlog == 3


async def test_an_app_without_the_handlers_sees_their_backlog(bus, url):
    await bus.admin.pause("sales.place")
    await bus.send_all([Place("A"), Place("B")])
    await bus.drain()

    async with App("monitor").connect(url) as monitor:
        sales = await handler_status(monitor, "sales.place")

    assert (sales.backlog, sales.paused) == (2, True)


async def test_a_killed_worker_is_shown_as_not_alive(bus, url, spawn):
    program = (
        "import asyncio, sys\nfrom tests.support.apps.admin_shop import Shop\n"
        "async def main():\n"
        "    async with Shop().app().run(sys.argv[1], lease=1):\n"
        "        await asyncio.Event().wait()\n"
        "asyncio.run(main())"
    )
    process = spawn("-c", program, url)

    async def workers(alive):
        return [each.pid for each in (await bus.admin.status()).workers if each.alive is alive]

    assert await eventually(lambda: workers(True)) == [process.pid]
    process.kill()
    assert await eventually(lambda: workers(False)) == [process.pid]
    assert not (await handler_status(bus, "sales.place")).has_worker


async def test_the_age_of_an_open_transaction_is_shown(postgres_url):
    import psycopg

    async with App("monitor").connect(postgres_url) as bus:
        with psycopg.connect(postgres_url) as connection:
            connection.execute("SELECT pg_current_xact_id(), pg_sleep(0.2)")
            assert (await bus.admin.status()).oldest_transaction_age >= 0.2


async def test_sqlite_has_no_snapshot_age(sqlite_url):
    async with App("monitor").connect(sqlite_url) as bus:
        assert (await bus.admin.status()).oldest_transaction_age is None


async def test_deliveries_that_wait_for_a_handle_are_ready(url):
    app, started, go_on = App("shop"), [], threading.Event()

    @app.handler
    def job(command: Job, db: sqlite3.Connection | psycopg.Connection):
        started.append(command.n)
        go_on.wait()

    async with app.run(url, concurrency=10) as bus:
        handles = SIZES[bus._runtime.database.dialect]
        try:
            await bus.send_all(map(Job, range(30)))
            await eventually(lambda: len(started) == handles)
            status = await bus.admin.status()
        finally:
            go_on.set()

    [handler], [worker] = status.handlers, status.workers
    assert {state: n for state, n in handler.states.items() if n} == {
        "running": handles,
        "ready": 30 - handles,
    }
    assert worker.running == handles


async def test_a_paused_view_is_no_handler(url):
    app = App("shop")

    @app.view
    @dataclass
    class Orders(View):
        @applies(by="order")
        def placed(self, event: Placed):
            pass

    async with app.run(url) as bus:
        await bus.admin.pause("Orders")
        status = await bus.admin.status()
    assert (status.handlers, [each.paused for each in status.read_models]) == ([], [True])


async def test_the_age_of_a_transaction_that_the_role_may_not_see_is_unknown(postgres_url):
    role = f"monitor_{uuid.uuid4().hex}"
    sql(postgres_url, f"CREATE ROLE {role} IN ROLE pg_read_all_data, pg_write_all_data")
    try:
        as_role = f"{postgres_url}{'&' if '?' in postgres_url else '?'}options=-crole%3D{role}"
        async with App("monitor").connect(as_role) as bus:
            with direct(postgres_url) as other:
                other.execute("BEGIN; SELECT pg_current_xact_id()")
                assert (await bus.admin.status()).oldest_transaction_age is None
    finally:
        sql(postgres_url, f"DROP ROLE {role}")


async def test_a_worker_warns_once_of_a_command_that_nobody_handles(url, caplog):
    app = App("shop")
    set_timings(app, unhandled_interval=0.01)
    async with app.run(url) as bus:
        await bus.send(Job())
        await eventually(lambda: "no handler for Job" in caplog.text)
        await bus.send_all([Job(), Place("A")])
        await eventually(lambda: "no handler for Place" in caplog.text)
    assert caplog.text.count("no handler for Job") == 1


@pytest.mark.parametrize("analysed_at", [0, 5, 5000])
async def test_a_cursors_lag_is_found_without_walking_the_log(postgres_url, analysed_at):
    """The statistics are of a log that has only the cursor's name, which then never comes again."""
    fill = "INSERT INTO postroom.log SELECT n, n, '{}' FROM generate_series({}, {}) AS n"
    read = stored_functions().versioned("SELECT * FROM postroom.logged_after('Rare', %s)")
    with direct(postgres_url) as connection, connection.transaction(force_rollback=True):
        connection.execute(fill.format("Rare", 1, analysed_at) + "; ANALYZE postroom.log")
        connection.execute(fill.format("Common", 10_000, 30_000))
        assert len(connection.execute(read, [analysed_at - 2]).fetchall()) == min(analysed_at, 2)
        [([run],)] = connection.execute(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {read}", [analysed_at])
    assert run["Plan"]["Shared Hit Blocks"] + run["Plan"]["Shared Read Blocks"] < 20
