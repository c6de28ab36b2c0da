"""Open transactions beside others, isolation levels, and which database is which."""

import asyncio
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import psycopg
import pytest
from psycopg import IsolationLevel
from psycopg.rows import dict_row

from postroom import ConfigurationError, Conflict, RoutingSlip
from postroom.storage.postgres.notifications import CHANNEL
from tests.storage.drivers.using.shop import Ship, make_app
from tests.support import eventually
from tests.support.handles import query, stored
from tests.support.postgres import temporary_database
from tests.support.slips import Parcel, Picked, Shop, ending
from tests.support.streams import lines, write

snapshots = pytest.mark.parametrize("level", [IsolationLevel.REPEATABLE_READ, IsolationLevel.SERIALIZABLE])


@pytest.fixture
def kind():
    return "postgresql async"


@asynccontextmanager
async def connect(url, level=None, **options):
    async with await psycopg.AsyncConnection.connect(url, **options) as connection:
        await connection.set_isolation_level(level)
        await connection.execute("SELECT 1")
        yield connection


async def test_an_open_transaction_blocks_no_other_message(url):
    handled = []
    async with make_app(handled).run(url) as bus:
        async with connect(url) as connection:
            early = await bus.send(Ship("early"), id="x", using=connection)
            await write(bus.streams, "a", using=connection)
            same = asyncio.create_task(bus.send(Ship("early"), id="x"))
            await bus.call(Ship("late"))
            await write(bus.streams, "b", id="other")
            assert (handled, same.done()) == (["late"], False)
        assert (await same).duplicate
        await bus.wait(early)
    assert handled == ["late", "early"]


async def test_an_open_answer_holds_up_no_other_slip_when_its_deadline_passes(url):
    app = Shop()
    pick, other = app.pick(deadline=3600), app.step("a")
    async with app.run(url) as bus:
        held = await bus.slips.start(Parcel(), RoutingSlip([pick]))
        [item] = await eventually(bus.worklist.find)
        query(url, "UPDATE postroom.delayed_messages SET due_at = now() + interval '0.3 s'")
        [due] = query(url, "SELECT now() + interval '0.3 s'")
        async with connect(url) as connection:
            await bus.worklist.complete(item.id, Picked("1"), actor="me", using=connection)
            await eventually(lambda: query(url, "SELECT now()")[0] > due)
            free = await bus.slips.start(Parcel(), RoutingSlip([other]))
            await bus.wait(free, downstream=True)
            assert (await bus.slips.get(free)).status == "completed"
        assert await ending(bus, held) == ("completed", ["pick", "bin 1"])


@pytest.mark.parametrize("leaves", [False, True])
async def test_workers_are_woken_after_the_commit_and_from_another_connection(url, leaves):
    async with connect(url, autocommit=True) as listener, connect(url) as connection:
        await listener.execute(f"LISTEN {CHANNEL}")
        async with make_app().connect(url) as bus:
            assert [each async for each in listener.notifies(timeout=30, stop_after=1)]  # of connecting
            await bus.send(Ship("a"), using=connection)
            assert [each async for each in listener.notifies(timeout=0.1)] == []
            await connection.commit()
            notices = [] if leaves else [each async for each in listener.notifies(timeout=30, stop_after=1)]
        notices = notices or [each async for each in listener.notifies(timeout=30, stop_after=1)]
        assert notices[0].pid != connection.info.backend_pid


@snapshots
async def test_senders_with_snapshots_do_not_fail_one_another(url, level):
    handled = []
    async with make_app(handled).run(url) as bus:
        async with connect(url, level) as one, connect(url, level) as two:
            await bus.call(Ship("0"))
            for number, connection in enumerate([one, two, one, two], 1):
                await bus.send(Ship(str(number)), id=str(number), using=connection)
        await bus.drain()
    assert sorted(handled) == list("01234")


@snapshots
async def test_what_a_snapshot_cannot_see_is_an_error_to_retry(url, bus, level):
    async with connect(url, level) as connection:
        await write(bus.streams, *"abcdefgh")
        await lines(bus.streams)  # so the cache is ahead of the snapshot
        await bus.send(Ship("a"), id="a")
        with pytest.raises(Conflict, match="Another writer"):
            await write(bus.streams, "late", using=connection)
        await connection.execute("SELECT 1")
        with pytest.raises(psycopg.errors.SerializationFailure):
            await bus.send(Ship("a"), id="a", using=connection)
        await connection.rollback()
        assert (await bus.send(Ship("a"), id="a", using=connection)).duplicate
        await write(bus.streams, "i", using=connection)
    assert await lines(bus.streams) == list("abcdefghi")


@pytest.mark.parametrize(
    ("level", "error"),
    [(None, Conflict), (IsolationLevel.REPEATABLE_READ, psycopg.errors.SerializationFailure)],
)
async def test_of_two_open_answers_one_counts(url, level, error):
    app = Shop()
    slip = RoutingSlip([app.pick()])
    async with app.run(url) as bus, connect(url) as one:
        receipt = await bus.slips.start(Parcel(), slip)
        [item] = await eventually(bus.worklist.find)
        async with connect(url, level) as two:
            await bus.worklist.complete(item.id, Picked("1"), actor="one", using=one)
            second = asyncio.create_task(bus.worklist.complete(item.id, Picked("2"), actor="two", using=two))
            await eventually(lambda: query(url, f"SELECT pg_blocking_pids({two.info.backend_pid})")[0])
            await one.commit()
            with pytest.raises(error):
                await second
        assert await ending(bus, receipt) == ("completed", ["pick", "bin 1"])


async def test_factories_and_settings_change_nothing(url, bus):
    options = "-c search_path= -c TimeZone=Asia/Tokyo -c DateStyle=German -c extra_float_digits=-5"
    factories = {"row_factory": dict_row, "cursor_factory": psycopg.AsyncRawCursor}
    async with connect(url, options=options, **factories) as connection, connection.pipeline():
        await write(bus.streams, "a", using=connection)
        await write(bus.streams, "b", using=connection)
    assert await lines(bus.streams) == ["a", "b"]


async def test_a_clone_and_an_empty_database_are_refused(url):
    async with make_app().connect(url):
        pass
    name = urlsplit(url).path[1:]
    with temporary_database(url) as empty:
        clone = url.replace(name, f"{name}_clone")
        query(empty, f"CREATE DATABASE {name}_clone TEMPLATE {name}")
        try:
            async with make_app().connect(url) as bus:
                for other in (clone, empty):
                    async with connect(other) as connection:
                        with pytest.raises(ConfigurationError, match=f"but this bus is on '{name}'"):
                            await bus.send(Ship("a"), using=connection)
                        await connection.execute("SELECT 1")
            assert stored(url) == stored(clone) == []
        finally:
            query(empty, f"DROP DATABASE {name}_clone WITH (FORCE)")


async def test_a_restarted_server_is_the_same_and_a_namesake_is_not(url, cluster):
    namesake = urlsplit(url)._replace(path="/postgres").geturl()
    async with make_app().connect(cluster.url) as bus:
        async with connect(namesake) as connection:
            with pytest.raises(ConfigurationError, match="'postgres' on another server"):
                await bus.send(Ship("a"), using=connection)
        cluster.stop()
        cluster.start()
        async with connect(cluster.url) as connection:
            await bus.send(Ship("a"), id="a", using=connection)
    assert stored(cluster.url) == ["a"]
