"""Copies, writers, workers and clean-ups that meet at the same instant."""

import asyncio
import os
import sqlite3
import time
from dataclasses import dataclass
from datetime import timedelta

import psycopg
import pytest

from postroom import App, Context, RoutingSlip, Saga, handles, starts
from tests.support import eventually, slips
from tests.support.apps.ledger import Balance, Booked, app_with, documents, folded
from tests.support.apps.sql_shop import STYLES, Shop, add, sql
from tests.support.bus import ONCE, Chore, Entered, Job, Ledger, Noted, direct, entries, outlast

Handle = sqlite3.Connection | psycopg.Connection
WRITER = """
import sqlite3, sys, time
connection = sqlite3.connect(sys.argv[1], timeout=60, isolation_level=None)
connection.execute("PRAGMA synchronous = OFF")
while True:
    connection.execute("UPDATE other SET n = n + 1")
    time.sleep(0.002)
"""
HOLDER = """
import signal, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], timeout=60)
connection.execute("BEGIN IMMEDIATE")
signal.raise_signal(signal.SIGSTOP)
"""


async def test_copies_from_senders_and_from_handlers_have_one_set_of_effects(app, url):
    @app.handler(retry=ONCE)
    async def chore(command: Chore, ctx: Context):
        ctx.send(Job(command.n), id=f"job {command.n}")
        ctx.publish(Noted(command.n), id=f"event {command.n}")
        ctx.start_slip({"n": command.n}, routes, id=f"slip {command.n}")

    async def enter(ctx, kind, n):
        (await ctx.load(Ledger, f"{kind} {n}")).emit(Entered(n))

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        await enter(ctx, "job", command.n)

    @app.handler(retry=ONCE)
    async def noted(event: Noted, ctx: Context):
        await enter(ctx, "event", event.n)

    @app.activity("app://step", retry=ONCE)
    async def step(document: dict, ctx: Context):
        await enter(ctx, "slip", document["n"])

    routes = RoutingSlip([step])
    async with app.run(url) as one, app.run(url) as other:
        for n in range(4):
            await one.send_all([Chore(n)] * 4)
            await asyncio.gather(
                *(bus.send(Job(n), id=f"job {n}") for bus in (one, other)),
                *(bus.publish(Noted(n), id=f"event {n}") for bus in (one, other)),
                *(bus.slips.start({"n": n}, routes, id=f"slip {n}") for bus in (one, other)),
            )
        await one.drain(timeout=30)
        assert await one.admin.dead_letters() == []
        for kind in ("job", "event", "slip"):
            assert [await entries(one, f"{kind} {n}") for n in range(4)] == [[n] for n in range(4)]


async def test_nothing_that_waits_for_next_year_holds_its_key(url):
    app, year, seen = slips.Shop(), timedelta(days=365), []
    step, pick = app.step("step", keys=["k"]), app.pick(deadline=year, keys=["k"])

    @app.handler(keys=["k"])
    async def note(message: Job | Noted):
        seen.append(message)

    @app.saga
    @dataclass
    class Reminder(Saga):
        steps: int = 0

        @starts(by="n")
        async def start(self, command: Chore, ctx: Context):
            self.steps += 1
            ctx.timeout(Entered(0), delay=year)

        @handles
        async def remind(self, event: Entered):
            self.complete()

    async with app.connect(url) as bus:
        await bus.publish(Noted(), delay=year)
        await bus.slips.start(slips.Parcel(), RoutingSlip([step]), delay=year)
        await bus.slips.start(slips.Parcel(), RoutingSlip([pick]))
        await bus.send(Chore())
        await bus.drain(timeout=30)
        await bus.send_all([Job(), Chore()])
        await bus.drain(timeout=30)
        assert (seen, app.calls, (await bus.sagas.get(Reminder, "0")).state.steps) == ([Job()], ["pick"], 2)


@pytest.mark.parametrize("style", STYLES)
async def test_on_sqlite_a_handler_reads_and_then_writes_beside_a_process_that_commits(
    sqlite_url, spawn, style
):
    shop = Shop(sqlite_url, style)
    async with App("till").connect(sqlite_url):
        shop.create()
        shop.run("CREATE TABLE other AS SELECT 0 AS n")

    @shop.handler()
    def work(job, db, ctx):
        yield sql(db, "SELECT * FROM other")
        yield asyncio.sleep(0.01) if shop.is_async else time.sleep(0.01)  # the other's chance to commit
        yield add(db, job.n)

    writer = spawn("-c", WRITER, sqlite_url.removeprefix("sqlite:///"))
    await eventually(lambda: shop.run("SELECT n FROM other") != [0])
    async with shop.app.run(sqlite_url) as bus:
        for n in range(5):
            await bus.call(Job(n))  # it has one attempt
    assert (shop.items(), writer.poll()) == (list(range(5)), None)


async def test_another_apps_prune_leaves_running_and_unknown_work_alone(app, url, gate):
    @app.handler(retry=ONCE, keys=["k"])
    async def job(command: Job, ctx: Context):
        await gate.hold(command.n)
        ctx.publish(Noted())

    async with app.run(url) as bus, App("janitor").run(url) as janitor:
        receipts = await bus.send_all([Job(1), Job(2)])
        await bus.send(Chore())
        await gate.reached_by(1)
        assert await janitor.admin.prune(older_than=0) == 0
        gate.lift()
        assert [(await bus.wait(each)).status for each in receipts] == ["done", "done"]
        assert [each.name for each in (await bus.admin.status()).unknown] == ["Chore"]
    assert gate.arrived == [1, 2]


@pytest.mark.no_schema
async def test_workers_that_start_on_an_empty_database_set_its_read_models_up_once(url):
    app = app_with(Balance)
    numbers = app.projection("numbers")

    @numbers.reset
    def create(db: Handle):
        db.execute("CREATE TABLE numbers (n integer)")  # it would fail a second time

    @numbers.on
    def insert(event: Booked, db: Handle):
        db.execute(f"INSERT INTO numbers VALUES ({event.number})")

    async def start(n):
        async with app.run(url) as bus:
            await bus.wait(await bus.publish(Booked(f"a{n}", n)), downstream=True, timeout=30)

    await asyncio.gather(*map(start, range(4)))
    async with app.connect(url) as bus:
        assert await documents(bus) == folded(Booked(f"a{n}", n) for n in range(4))
        assert [each.error for each in (await bus.admin.status()).read_models] == [None, None]
    with direct(url) as connection:
        assert connection.execute("SELECT n FROM numbers ORDER BY n").fetchall() == [(n,) for n in range(4)]


async def test_on_sqlite_a_frozen_holder_of_the_write_lock_stops_all_writes_and_loses_nothing(
    app, sqlite_url, spawn, gate
):
    @app.handler(retry=ONCE)
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(sqlite_url, lease=0.3) as bus, app.run(sqlite_url, lease=0.3):
        running = await bus.send(Job(1))
        await gate.reached_by(1)
        holder = spawn("-c", HOLDER, sqlite_url.removeprefix("sqlite:///"))
        await asyncio.to_thread(os.waitpid, holder.pid, os.WUNTRACED)
        gate.lift()
        sending = asyncio.create_task(bus.send(Job(2)))
        await outlast(0.6)
        assert (sending.done(), await bus.outcome(running)) == (False, None)
        holder.kill()
        assert [(await bus.wait(each)).status for each in (running, await sending)] == ["done", "done"]
    assert gate.arrived == [1, 2]
