"""Where SQLite's writes run."""

import asyncio
import re
import sqlite3
import threading
from contextlib import closing
from dataclasses import dataclass

import pytest

from postroom import Event
from postroom.engine.worker import Worker, WorkerSettings
from postroom.model.timings import Timings
from postroom.storage.sqlite.connections import WAL_LIMIT
from postroom.storage.sqlite.writer import Checkpointer, Writer
from tests.support import eventually
from tests.support.bus import Job, keys_of
from tests.support.timings import set_timings


@dataclass
class Noise(Event):
    text: str


def write(connection):
    connection.execute("INSERT INTO numbers VALUES (1)")
    return threading.current_thread()


async def runs_here(writer, *, brief=True):
    return await writer.submit(write, brief=brief) is threading.current_thread()


@pytest.fixture
async def writer(tmp_path):
    """One that has found its disk to be quick."""
    writer = Writer(str(tmp_path / "test.db"), None, lambda: None, Timings(quick_sync=3600))
    await writer.open()
    await writer.submit(lambda connection: connection.execute("CREATE TABLE numbers (n)"))
    await eventually(lambda: runs_here(writer))
    yield writer
    await writer.close()


async def test_only_a_brief_write_runs_on_the_loop(writer):
    assert not await runs_here(writer, brief=False)


async def test_one_slow_sync_sends_the_writes_back_to_the_thread(writer):
    set_timings(writer, quick_sync=0)
    await runs_here(writer)
    assert not await runs_here(writer)


async def test_the_loop_never_waits_for_the_lock_and_no_write_overtakes(writer, tmp_path):
    with closing(sqlite3.connect(tmp_path / "test.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        first = writer.submit(write, brief=True)
        assert not first.done()
    second = writer.submit(lambda c: c.execute("SELECT max(rowid) FROM numbers").fetchone(), brief=True)
    _, seen = await asyncio.gather(first, second)
    assert seen == await writer.submit(lambda c: c.execute("SELECT count(*) FROM numbers").fetchone())


async def test_ctrl_c_in_a_write_on_the_loop_frees_the_lock(writer):
    def interrupted(connection):
        connection.execute("INSERT INTO numbers VALUES (2)")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        writer.submit(interrupted, brief=True)
    assert await writer.submit(lambda c: c.execute("SELECT n FROM numbers WHERE n = 2").fetchall()) == []


async def test_a_large_message_and_its_many_keys_are_not_written_on_the_loop(app, sqlite_url, monkeypatch):
    @app.handler(keys=keys_of)
    async def job(command: Job): ...

    def submit(work, *, brief=False, synced=True):
        def counted(connection):
            before = connection.total_changes, connection.execute("PRAGMA page_count").fetchone()[0]
            result = work(connection)
            after = connection.total_changes, connection.execute("PRAGMA page_count").fetchone()[0]
            if after[0] - before[0] > 500 or after[1] - before[1] > 100:
                heavy.append(brief)
            return result

        return plain_submit(counted, brief=brief, synced=synced)

    heavy = []
    async with app.connect(sqlite_url) as bus:
        writer = bus._runtime.database._writer
        plain_submit = writer.submit
        monkeypatch.setattr(writer, "submit", submit)
        await bus.send(Job(0, [f"{n:01000}" for n in range(1000)]))
        await bus.drain()
    assert heavy[:2] == [False, False]  # the send, and the tick that routes it


async def test_g1_only_a_tick_that_fires_no_timer_goes_without_a_sync(app, sqlite_url):
    set_timings(app, quick_sync=3600)
    unsynced, is_synced = set(), True

    @app.handler(keys=keys_of)
    async def job(command: Job): ...

    def note(statement):
        nonlocal is_synced
        if statement.startswith("PRAGMA synchronous"):
            is_synced = statement.endswith("FULL")
        elif not is_synced:
            unsynced.update(re.findall(r"(?:INTO|UPDATE|DELETE FROM) postroom_(\w+)", statement))

    async with app.connect(sqlite_url) as bus:
        bus._runtime.database._writer._connection.set_trace_callback(note)
        async with Worker(bus._runtime, WorkerSettings()):
            for n in range(10):
                await bus.call(Job(n, ["k"]))
                await bus.call(Job(n, ["k"]), delay=0.01)
    assert unsynced == {"counters", "routing_cursors", "deliveries", "key_queue", "released_keys"}


def is_locked(path):
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as other:
        try:
            other.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


@pytest.mark.parametrize("through", ["the bus", "a handle"])
async def test_the_file_changes_only_in_a_checkpoint_under_the_write_lock(
    app, tmp_path, monkeypatch, through
):
    """Only a checkpoint writes to the file itself, so the others would show as a change in between."""
    path, plain_run, seen = tmp_path / "test.db", Checkpointer.run, []

    def run(self):
        before, was_locked = path.stat().st_size, is_locked(path)
        plain_run(self)
        seen.append((before, was_locked and is_locked(path), path.stat().st_size))

    @app.handler
    def job(command: Job, db: sqlite3.Connection):
        db.execute("CREATE TABLE IF NOT EXISTS blobs (b)")
        db.execute("INSERT INTO blobs VALUES (zeroblob(?))", [2 * WAL_LIMIT])

    monkeypatch.setattr(Checkpointer, "run", run)
    async with app.run(f"sqlite:///{path}") as bus:
        size = path.stat().st_size
        for _ in range(3):
            if through == "a handle":
                await bus.call(Job())
            else:
                await bus.send_all(Noise("x" * (WAL_LIMIT // 10)) for _ in range(20))
        await bus.publish(Noise(""))
    for before, was_locked, after in seen:
        assert (before, was_locked) == (size, True)
        size = after
    assert size > 5 * WAL_LIMIT


async def test_the_wal_shrinks_after_a_long_reader(writer, tmp_path):
    wal = tmp_path / "test.db-wal"
    with closing(sqlite3.connect(tmp_path / "test.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM numbers").fetchall()
        for _ in range(3):
            await writer.submit(lambda c: c.execute("INSERT INTO numbers VALUES (zeroblob(?))", [WAL_LIMIT]))
        assert wal.stat().st_size > 3 * WAL_LIMIT
    assert not await runs_here(writer)  # a checkpoint would block the loop
    assert wal.stat().st_size <= WAL_LIMIT
    assert await runs_here(writer)
