"""One writer, and what a user may have done to a connection."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from postroom import ConfigurationError, Conflict, RoutingSlip, Unavailable
from tests.storage.drivers.using.shop import Ship, make_app
from tests.support.handles import EACH_DRIVER, open_caller, path_of, stored
from tests.support.slips import Parcel, Picked, Shop, ending
from tests.support.streams import Notebook, Written, lines, write
from tests.support.timings import set_timings

each_driver = pytest.mark.parametrize("kind", [kind for kind in EACH_DRIVER if kind.startswith("sqlite")])


@pytest.fixture
def kind():
    return "sqlite sqlite3"


@pytest.fixture
def connection(url):
    with closing(sqlite3.connect(path_of(url), timeout=100)) as connection:
        yield connection


@each_driver
async def test_waiting_for_the_lock_leaves_the_loop_to_its_holder(kind, url, bus, connection):
    async with open_caller(kind, url) as caller:
        await bus.send(Ship("a"), id="a", using=connection)
        second = asyncio.create_task(bus.send(Ship("b"), id="b", using=caller.handle))
        assert (await asyncio.wait([second], timeout=0.1))[1] == {second}
        connection.commit()
        await second
        await caller.commit()
    assert stored(url) == ["a", "b"]
    assert connection.execute("PRAGMA busy_timeout").fetchall() == [(100_000,)]


async def test_a_lock_that_is_never_freed_is_named(url, bus, connection):
    set_timings(bus, write_lock_timeout=0.01)
    connection.execute("BEGIN IMMEDIATE")
    async with open_caller("sqlite sqlite3", url) as caller:
        with pytest.raises(Unavailable, match="held the write lock"):
            await bus.send(Ship("a"), using=caller.handle)


async def test_a_read_and_anothers_commit_do_not_lock_the_caller_out(url, bus, connection):
    connection.execute("SELECT * FROM orders").fetchall()
    async with bus.streams.edit(Notebook, "n", using=connection) as notebook:
        await bus.send(Ship("between"))
        notebook.emit(Written("a"))
    connection.commit()

    connection.execute("BEGIN")
    async with bus.streams.edit(Notebook, "n", using=connection) as notebook:
        between = asyncio.create_task(bus.send(Ship("between")))
        await asyncio.wait([between], timeout=0.1)
        notebook.emit(Written("b"))
    connection.commit()
    await between
    assert await lines(bus.streams) == ["a", "b"]


@each_driver
async def test_a_snapshot_that_can_no_longer_write_is_explained(kind, url, bus):
    async with open_caller(kind, url, autocommit=True) as caller:
        await caller.execute("BEGIN")
        await caller.execute("SELECT * FROM orders")
        await bus.send(Ship("a"), id="a")
        with pytest.raises(Conflict, match="BEGIN IMMEDIATE"):
            await bus.send(Ship("b"), id="b", using=caller.handle)
        await caller.execute("ROLLBACK")
        await bus.send(Ship("b"), id="b", using=caller.handle)
    assert stored(url) == ["a", "b"]


@pytest.mark.parametrize("isolation_level", ["", None])
async def test_a_failure_midway_leaves_nothing(url, bus, connection, isolation_level):
    connection.isolation_level = isolation_level
    connection.execute(
        "CREATE TEMP TRIGGER full BEFORE INSERT ON postroom_log BEGIN SELECT raise(ABORT, 'no room'); END"
    )
    connection.execute("INSERT INTO orders VALUES ('kept')")
    with pytest.raises(sqlite3.IntegrityError, match="no room"):
        await bus.send_all([Ship("a"), Ship("b")], using=connection)
    assert connection.in_transaction == (isolation_level is not None)
    connection.commit()
    assert (stored(url), connection.execute("SELECT * FROM orders").fetchall()) == ([], [("kept",)])


async def test_factories_and_converters_change_nothing(url, monkeypatch):
    for name in ("TEXT", "INTEGER"):
        monkeypatch.setitem(sqlite3.converters, name, lambda value: "converted")
    app = Shop()
    slip = RoutingSlip([app.pick()])
    detect = sqlite3.PARSE_DECLTYPES | sqlite3.PARSE_COLNAMES
    with closing(sqlite3.connect(path_of(url), detect_types=detect)) as connection:
        connection.row_factory = lambda cursor, row: {"row": row}
        connection.text_factory = bytes
        async with app.connect(url) as bus:
            with connection:
                await write(bus.streams, "é", using=connection)
                await write(bus.streams, "b", using=connection)
                receipt = await bus.slips.start(Parcel(), slip, using=connection)
            await bus.drain()
            [item] = await bus.worklist.find()
            with connection:
                await bus.worklist.complete(item.id, Picked("1"), actor="me", using=connection)
            assert await ending(bus, receipt) == ("completed", ["pick", "bin 1"])
            assert await lines(bus.streams) == ["é", "b"]
        assert connection.execute("SELECT 'x'").fetchall() == [{"row": (b"x",)}]


async def test_the_file_counts_and_not_its_name(url, bus, connection, tmp_path):
    (tmp_path / "link.db").symlink_to(path_of(url))
    with closing(sqlite3.connect(tmp_path / "link.db")) as linked, linked:
        await bus.send(Ship("a"), id="a", using=linked)
    assert stored(url) == ["a"]
    for name, named in [(tmp_path / "copy.db", r"copy\.db"), (":memory:", "in memory")]:
        with closing(sqlite3.connect(name)) as copy:
            connection.backup(copy)
            with pytest.raises(ConfigurationError, match=named):
                await bus.send(Ship("b"), using=copy)


async def test_a_handler_that_holds_the_lock_is_told_at_once(url, connection):
    app = make_app()

    @app.handler
    async def note(event: Written, db: sqlite3.Connection) -> None:
        with pytest.raises(ConfigurationError, match="one writer"):
            await bus.send(Ship("a"), using=connection)

    async with app.run(url) as bus:
        assert (await bus.wait(await bus.publish(Written("x")))).status == "done"
