"""A backup from the middle of work goes on in another place, and everything takes effect once."""

import asyncio
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from postroom import App
from postroom.storage.queries import stored_functions
from tests.storage.backups.shop import SHIPPING, Book, Checkout, Opened, Paid, Parcel, shop
from tests.support import eventually
from tests.support.bus import Entered, Gate, Job, direct, entries, is_sqlite, reaches
from tests.support.postgres import Cluster, find_binaries, temporary_database

LEASE = 0.5
LOCK = "x'706f7374726f6f6d'::bigint"


@pytest.fixture(scope="module")
def clusters():
    """Two servers. The transaction ids of the second are an epoch ahead."""
    pytest.importorskip("psycopg")
    if not (binaries := find_binaries()):
        pytest.skip("PostgreSQL's initdb is not installed")
    with Cluster(binaries) as low, Cluster(binaries) as high:
        high._run("pg_ctl", "stop", "--wait")
        high._run("pg_resetwal", "--epoch", "1")
        high.start()
        yield low, high


def run(cluster, program, *args, **options):
    command = [cluster.binaries / program, *args]
    return subprocess.run(command, capture_output=True, check=True, **options).stdout


def table(url, name):
    return f"postroom_{name}" if is_sqlite(url) else f"postroom.{name}"


@pytest.fixture(params=["to higher ids", "to lower ids", "sqlite backup", "sqlite vacuum into"])
def places(request, sqlite_url, tmp_path):
    """The old database, the new one, and a function that copies the one to the other."""
    if "sqlite" in request.param:
        path = tmp_path / "copy.db"

        def copy():
            with direct(sqlite_url) as source:
                if "vacuum" in request.param:
                    source.execute("VACUUM INTO ?", [str(path)])
                else:
                    with closing(sqlite3.connect(path)) as target:
                        source.backup(target)

        yield sqlite_url, f"sqlite:///{path}", copy
        return
    source, target = request.getfixturevalue("clusters")[:: 1 if "higher" in request.param else -1]
    with temporary_database(source.url) as old, temporary_database(target.url) as new:

        def copy():
            dump = run(source, "pg_dump", "--format=custom", old)
            run(target, "pg_restore", "--single-transaction", "--dbname", new, input=dump)

        yield old, new, copy


async def test_g4_work_at_every_stage_goes_on_from_a_backup(places):
    old, new, copy = places
    gate = Gate()
    async with shop(gate).run(old, lease=LEASE) as bus:
        reader = bus.events(Entered, cursor=0)
        await bus.call(Job(0, ["a"]))
        cursor = (await anext(reader)).position
        await eventually(lambda: bus.views.get(Book, "a"))
        await bus.admin.pause("Book")
        await bus.call(Job(10, ["b"]))  # the view and the reader lag by this one
        _, waiting = await bus.send_all([Job(1, ["a"]), Job(2, ["a"])])
        await bus.send(Job(20, ["timer"]), delay=3600)
        await bus.wait(await bus.publish(Opened("begun")))
        await reaches(bus, await bus.publish(Paid("early")), "parked")
        await bus.slips.start(Parcel(), SHIPPING, id="slip")
        await gate.reached_by("job", "ship")
        await reaches(bus, waiting, "waiting")
        done = await bus.send_all([Job(11, ["b"]), Job(12, ["b"])])
        await bus.wait(done[-1])
        await bus.send(Job(30, ["c"]), id="late")
        if is_sqlite(old):
            await asyncio.to_thread(copy)
        else:
            await copy_between_ticks(bus, old, gate, copy)
        gate.lift()

    with direct(new) as connection:  # the timer's hour passes
        due = (datetime.now(UTC) - timedelta(seconds=1)).isoformat(" ", "microseconds")
        connection.execute(f"UPDATE {table(new, 'delayed_messages')} SET due_at = '{due}'")
        running = connection.execute(f"SELECT 1 FROM {table(new, 'deliveries')} WHERE state = 'running'")
        assert running.fetchall()
    async with shop(gate).run(new, lease=LEASE) as bus:
        reader = bus.events(Entered, cursor=cursor)
        assert (await bus.send(Job(30, ["c"]), id="late")).duplicate
        await bus.send(Job(3, ["a"]))
        await bus.publish(Paid("begun"))
        await bus.publish(Opened("early"))
        await bus.admin.resume("Book")
        await eventually(lambda: is_idle(bus))
        await bus.call(Job(99, ["end"]))
        await bus.drain()

        expected = {"a": [0, 1, 2, 3], "b": [10, 11, 12], "c": [30], "timer": [20]}
        for id, numbers in expected.items():
            assert await entries(bus, id) == (await bus.views.get(Book, id)).entries == numbers
        read = []
        while (n := (await anext(reader)).event.n) != 99:
            read.append(n)
        assert sorted(read, key=lambda n: n // 10) == [1, 2, 3, 10, 11, 12, 20, 30]
        for id in ("begun", "early"):
            assert (await bus.sagas.get(Checkout, id)).state.steps == ["opened", "paid"]
        slip = await bus.slips.get("slip")
        assert (slip.status, slip.document["stamps"]) == ("completed", ["packed", "shipped"])


async def is_idle(bus):
    status = await bus.admin.status()
    return not (status.backlog or status.timers.count)


async def copy_between_ticks(bus, url, gate, copy):
    """So the dump has rows that carry transaction ids: unnumbered messages, and a turn not yet passed on."""
    with direct(url) as connection:
        connection.execute(f"SELECT pg_advisory_lock({LOCK})")
        gate.release("job")
        for name in ("unnumbered_messages", "released_keys"):
            await eventually(lambda name=name: connection.execute(f"SELECT FROM postroom.{name}").fetchall())
        await asyncio.to_thread(copy)


async def test_g4_a_worker_that_lives_through_a_restore_skips_nothing(clusters, caplog):
    """As after a failover to a standby that lagged: the log is shorter, and its seqs are used again."""
    server, app, ran = clusters[0], App("shop"), []

    @app.handler
    async def job(command: Job):
        ran.append(command.n)

    with temporary_database(server.url) as url:
        async with app.run(url, lease=60) as bus:
            await bus.call(Job(0))
            dump = await asyncio.to_thread(run, server, "pg_dump", "--format=custom", url)
            for n in (1, 2):
                await bus.call(Job(n))
            restore_in_place(server, url, dump)
            await bus.call(Job(3), timeout=20)
    assert ran == [0, 1, 2, 3]
    assert "went back to an earlier state" in caplog.text


async def test_g4_a_worker_routes_again_what_a_restore_left_unrouted(clusters):
    """The log is as long as the worker knew it, but the cursors are further back."""
    server, app, ran = clusters[0], App("shop"), []

    @app.handler
    async def job(command: Job):
        ran.append(command.n)

    with temporary_database(server.url) as url:
        async with app.run(url, lease=60) as bus:
            with direct(url) as connection:
                connection.execute(f"SELECT pg_advisory_lock({LOCK})")
                receipt = await bus.send(Job(0))
                connection.execute(stored_functions().versioned("SELECT postroom.head()"))
                dump = await asyncio.to_thread(run, server, "pg_dump", "--format=custom", url)
            await bus.wait(receipt)
            restore_in_place(server, url, dump)
            await bus.call(Job(1), timeout=20)
            assert (await bus.wait(receipt, timeout=20)).status == "done"
    assert sorted(ran) == [0, 0, 1]


def restore_in_place(server, url, dump):
    """It holds up the event loop, so that a worker sees only the result."""
    with direct(url) as connection:
        connection.execute("ALTER SCHEMA postroom RENAME TO lost")  # a DROP could deadlock with a tick
    run(server, "pg_restore", "--single-transaction", "--dbname", url, input=dump)
