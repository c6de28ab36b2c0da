import asyncio
import json
import os
import signal
import subprocess
from contextlib import closing

import pytest

from tests.support.processes import Spawner
from tests.support.waiting import eventually
from tests.views.projections.shop import LEASE, Booked, booked, build, stopped


@pytest.fixture(scope="module")
def launcher():
    with closing(Spawner()) as spawn:
        yield spawn("-m", "tests.views.projections.shop", stdin=subprocess.PIPE, stdout=subprocess.PIPE)


async def worker_that_gets(launcher, name, url, kind, at):
    """Its process id. The launcher starts no other until it has ended."""
    print(json.dumps([url, kind, at, name]), file=launcher.stdin, flush=True)
    word, _, pid = (await asyncio.to_thread(launcher.stdout.readline)).partition(" ")
    assert word == "there"
    return int(pid)


async def exit_code(launcher):
    return int(await asyncio.to_thread(launcher.stdout.readline))


async def test_kill_9_between_a_write_and_its_commit_in_a_rebuild(kind, kind_url, launcher):
    async with build(kind).connect(kind_url) as bus:
        await bus.send_all(map(Booked, range(300)))
        await bus.drain()
        await bus.admin.rebuild("ledger")
        await worker_that_gets(launcher, "SIGKILL", kind_url, kind, 250)
        assert await exit_code(launcher) == -signal.SIGKILL
        assert len(booked(kind_url)) <= 250
        async with build(kind).run(kind_url):
            await bus.wait(await bus.publish(Booked(300)), downstream=True)
    assert booked(kind_url) == list(range(301))


async def test_rebuilds_under_load_lose_and_double_nothing(kind, kind_url):
    async with build(kind).run(kind_url) as bus, build(kind).run(kind_url) as other:
        for n in range(60):
            receipt = await bus.publish(Booked(n))
            if n % 10 == 5:
                await other.admin.rebuild("ledger")
        await bus.wait(receipt, downstream=True)
        assert booked(kind_url) == list(range(60))


@pytest.mark.parametrize("kind", ["sqlite3-async", "psycopg-async"])
async def test_a_transaction_in_flight_cannot_land_on_rebuilt_tables(kind, kind_url):
    inside, go = asyncio.Event(), asyncio.Event()

    async def after(event, db):
        inside.set()
        await go.wait()

    async with build(kind, after).run(kind_url) as bus, build(kind, after).run(kind_url) as other:
        receipts = await bus.send_all(map(Booked, range(3)))
        await inside.wait()
        rebuilding = asyncio.create_task(other.admin.rebuild("ledger"))
        await asyncio.wait([rebuilding], timeout=0.2)  # it may well wait for the transaction
        go.set()
        await rebuilding
        await bus.wait(receipts[-1], downstream=True)
        assert booked(kind_url) == [0, 1, 2]


async def test_a_frozen_worker_lets_go_and_commits_nothing_when_it_thaws(postgres_url, launcher):
    async with build("psycopg").connect(postgres_url) as bus:
        receipts = await bus.send_all(map(Booked, range(10)))
    pid = await worker_that_gets(launcher, "SIGSTOP", postgres_url, "psycopg", 5)
    try:
        async with build("psycopg").run(postgres_url) as bus:
            await bus.wait(receipts[-1], downstream=True)
        os.kill(pid, signal.SIGCONT)
        async with build("psycopg").connect(postgres_url) as bus:
            await bus.wait(await bus.publish(Booked(10)), downstream=True)
    finally:
        os.kill(pid, signal.SIGKILL)
        await exit_code(launcher)
    assert booked(postgres_url) == list(range(11))


async def test_a_function_that_always_outlasts_the_lease_stops_it_visibly(postgres_url):
    async def after(event, db):
        if event.n == 1:
            await asyncio.sleep(LEASE + 0.2)
            await db.execute("SELECT 1")

    async with build("psycopg-async", after).run(postgres_url, lease=LEASE) as bus:
        receipts = await bus.send_all(map(Booked, range(3)))
        reason = await eventually(lambda: stopped(postgres_url))
        assert receipts[1].id in reason
        assert f"{LEASE} s without a statement" in reason
    assert booked(postgres_url) == [0]


@pytest.mark.parametrize("kind", ["psycopg", "psycopg-async"])
async def test_a_server_crash_inside_a_function_is_no_error(kind, cluster, caplog):
    crashed = []

    def after(event, db):
        if event.n == 5 and not crashed:
            cluster.stop()
            crashed.append(True)
        return db.execute("SELECT 1")

    async with build(kind, after).run(cluster.url) as bus:
        receipts = await bus.send_all(map(Booked, range(10)))
        await eventually(lambda: crashed)
        await asyncio.to_thread(cluster.start)
        await bus.wait(receipts[-1], downstream=True)
    assert booked(cluster.url) == list(range(10))
    assert "has stopped" not in caplog.text
