"""Waiting for a handle."""

import asyncio
import math
import threading
from unittest.mock import Mock

import pytest

from postroom import ConfigurationError, Context
from postroom.engine import lease, transactions
from postroom.storage import queue
from postroom.storage.drivers.pool import SIZES
from postroom.threads import Threads
from tests.storage.drivers.deliveries.conftest import ending, on_postgres, on_sqlite, only
from tests.support import eventually
from tests.support.apps.sql_shop import add
from tests.support.bus import Chore, Entered, Job, Ledger, entries, outlast, writes_locked


@only("driver")
@on_postgres
@pytest.mark.parametrize("patience", [0.05, 600], ids=["waiters give up", "waiters stay"])
async def test_a_backlog_that_waits_for_handles_does_not_starve_other_handlers(shop, monkeypatch, patience):
    monkeypatch.setattr(transactions, "_HANDLE_WAIT", patience)
    go, inside = threading.Event(), []

    @shop.handler()
    def work(job, db, ctx):
        inside.append(job.n)
        yield shop.until(go)
        yield add(db, job.n)

    @shop.app.handler
    async def chore(command: Chore) -> None:
        pass

    async with shop.app.run(shop.url, concurrency=10) as bus:
        await bus.send_all(Job(n) for n in range(40))
        await eventually(lambda: len(inside) >= SIZES["postgres"])
        for _ in range(8):  # with each, a tick may claim more of the backlog
            await bus.call(Chore(), timeout=20)
        assert len(inside) == SIZES["postgres"]
        go.set()
        await bus.drain(timeout=60)
    assert shop.items() == list(range(40))


@only("async driver")
@on_sqlite
async def test_waiting_for_a_turn_or_the_lock_does_not_run_down_the_timeout(shop):
    started = []

    async def behind_a_lock(call, call_next):
        if started:
            return await call_next()
        started.append(1)
        with writes_locked(shop.url):
            waiting = asyncio.ensure_future(call_next())
            await outlast(0.8)
        return await waiting

    @shop.handler(timeout=0.5, behaviors=[behind_a_lock])
    def work(job, db, ctx):
        yield add(db, job.n)

    async with shop.app.connect(shop.url) as bus:
        for n in range(3):
            await bus.send(Job(n))
        await bus.drain(timeout=60)
    assert shop.items() == [0, 1, 2]


@only("async driver")
@on_sqlite
async def test_under_the_write_lock_loading_works_and_writing_through_the_bus_raises(shop):
    @shop.app.handler
    async def work(job: Job, db: shop.annotation, ctx: Context) -> None:
        (await ctx.load(Ledger, "a")).emit(Entered(1))
        with pytest.raises(ConfigurationError, match="wrote through the bus"):
            await bus.send(Chore())

    async with shop.app.run(shop.url) as bus:
        assert (await ending(bus, await bus.send(Job()))).status == "done"
        assert await entries(bus, "a") == [1]


@only("driver")
async def test_the_number_of_handles_is_an_option_where_the_store_has_several_writers(shop):
    size, inside, go = 10 if shop.url.startswith("postgres") else 1, [], threading.Event()

    @shop.handler()
    def work(job, db, ctx):
        inside.append(job.n)
        yield shop.until(go)

    async with shop.app.run(shop.url, handles=10) as bus:
        await bus.send_all(Job(n) for n in range(12))
        await eventually(lambda: len(inside) >= size)
        assert bus._runtime.handles.slots.locked() and len(inside) == size
        go.set()
        await bus.drain(timeout=60)


@pytest.mark.parametrize("handles", [0, 1001, 2.0, True, "8"])
async def test_a_number_of_handles_that_makes_no_sense_is_refused(app, handles):
    with pytest.raises(ConfigurationError, match="handles must be a whole number from 1 to 1,000"):
        async with app.run("sqlite:///:memory:", handles=handles):
            pass


@only("Session")
@on_postgres
async def test_a_delivery_in_a_backlog_costs_one_trip_to_a_thread_and_no_tick_of_its_own(shop, monkeypatch):
    monkeypatch.setattr(transactions, "_HANDLE_WAIT", 600)
    monkeypatch.setattr(lease, "_DELAY_WHEN_FULL", 600)
    ticks, trips, submit = Mock(wraps=queue.tick), [], Threads.submit

    @shop.handler()
    def work(job, db, ctx):
        yield add(db, job.n)

    async with shop.app.run(shop.url, handles=1) as bus:
        await bus.call(Job(0))
        monkeypatch.setattr(queue, "tick", ticks)
        monkeypatch.setattr(Threads, "submit", lambda *call: trips.append(1) or submit(*call))
        await bus.send_all(Job(n) for n in range(1, 301))
        await bus.drain(timeout=120)
        assert len(trips) == 300
        assert ticks.call_count < 75
    assert shop.items() == list(range(301))


async def test_waiters_stay_longer_while_handles_are_scarce_until_the_worker_stops(monkeypatch):
    monkeypatch.setattr(transactions, "_HANDLE_WAIT", 0.01)
    pool, timeout = transactions.TransactionPool(10), Mock(wraps=asyncio.timeout)
    monkeypatch.setattr(asyncio, "timeout", timeout)

    async def give_up():
        with pytest.raises(TimeoutError):
            async with pool._bounded_wait():
                [allowed] = timeout.call_args.args
                await asyncio.Event().wait()
        return allowed

    assert await give_up() == 0.01
    while await give_up() < 0.05:
        assert timeout.call_count < 20

    pool._long_wait, pool._long_wait_until = 600, math.inf
    waiting = asyncio.create_task(give_up())
    await eventually(lambda: pool._deadlines)
    pool.stop()
    assert await waiting == 600
    assert await give_up() == 0.01
