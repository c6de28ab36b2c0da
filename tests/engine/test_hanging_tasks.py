"""`async def` handlers that ignore their cancellation, or block the loop."""

import asyncio
import sqlite3
import subprocess
from contextlib import suppress

import pytest

from postroom import App, Context
from tests.support import eventually, wait_until
from tests.support.bus import ONCE, Chore, Entered, Job, Ledger, Noted, direct, statuses
from tests.support.timings import set_timings

pytestmark = pytest.mark.usefixtures("impatient")


async def ignoring_cancellation(release):
    while not release.is_set():
        with suppress(asyncio.CancelledError):
            await eventually(release.is_set)


async def test_what_swallows_its_timeout_and_returns_commits_nothing(app, url):
    @app.handler(timeout=0.05, retry=ONCE)
    async def job(command: Job, ctx: Context):
        ctx.publish(Noted(), id="half")
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()

    async with app.run(url) as bus:
        outcome = await bus.wait(await bus.send(Job()))
        assert outcome.status == "failed" and "past its timeout" in outcome.errors["shop.job"]
        assert not (await bus.publish(Noted(), id="half")).duplicate


async def test_what_ignores_its_timeout_keeps_its_keys_and_gives_up_its_slot(app, url, release, caplog):
    @app.handler(timeout=0.05, retry=ONCE, keys=["k0"])
    async def job(command: Job):
        await ignoring_cancellation(release)

    @app.handler(keys=lambda chore: [f"k{chore.n}"])
    async def chore(command: Chore):
        return release.is_set()

    async with app.run(url, concurrency=1) as bus:
        try:
            hung, behind = await bus.send_all([Job(), Chore(0)])
            assert await bus.call(Chore(1), timeout=20) is False
            await eventually(lambda: "ignores its cancellation" in caplog.text)
            assert await statuses(bus, behind) == {"shop.chore": "waiting"}
        finally:
            release.set()
        assert (await bus.wait(behind)).result is True
        assert (await bus.wait(hung)).status == "failed"


async def test_what_ignores_its_timeout_loses_its_transaction(app, sqlite_url, release):
    started = asyncio.Event()

    @app.handler(timeout=0.3, retry=ONCE)
    async def job(command: Job, connection: sqlite3.Connection):
        connection.execute("INSERT INTO notes VALUES (1)")
        started.set()
        await ignoring_cancellation(release)

    @app.handler
    async def chore(command: Chore): ...

    with direct(sqlite_url) as connection:
        connection.execute("CREATE TABLE notes (n)")
        async with app.run(sqlite_url) as bus:
            hung = await bus.send(Job())
            try:
                async with asyncio.timeout(20):
                    await started.wait()
                    await bus.call(Chore())  # it needs the write lock
            finally:
                release.set()
            assert (await bus.wait(hung)).status == "failed"
        assert connection.execute("SELECT * FROM notes").fetchall() == []


async def test_what_swallows_a_shutdown_and_returns_runs_again_for_free(app, url):
    set_timings(app, shutdown_timeout=30)
    attempts = []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        attempts.append(ctx.attempt)
        if len(attempts) == 1:
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
        return len(attempts)

    async with app.run(url) as bus:
        receipt = await bus.send(Job())
        await eventually(lambda: attempts)
    async with app.run(url) as bus:
        assert ((await bus.wait(receipt)).result, attempts) == (2, [1, 1])


async def test_what_ignores_a_shutdown_keeps_its_keys_and_is_named(app, url, release, caplog):
    tasks = []

    @app.handler(keys=["k"])
    async def job(command: Job):
        tasks.append(asyncio.current_task())
        await ignoring_cancellation(release)

    try:
        async with app.run(url, lease=3600) as bus:
            receipt = await bus.send(Job())
            await eventually(lambda: tasks)
        async with app.connect(url) as bus:
            assert await statuses(bus, receipt) == {"shop.job": "running"}
        assert "could not stop shop.job" in caplog.text
    finally:
        release.set()
        await asyncio.wait(tasks)


def test_the_worker_command_exits_whatever_a_handler_ignores(sqlite_url, spawn):
    with App("shop").connect_sync(sqlite_url) as bus:
        bus.send(Job())
    command = ["-m", "postroom", "worker", "tests.engine.stubborn:app", "--db", sqlite_url]
    worker = spawn(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert worker.stdout.readline() == "running\n"
    worker.terminate()
    assert "Exiting without shop.job" in worker.communicate(timeout=30)[1]
    assert worker.returncode == 1


def test_what_blocks_the_loop_past_the_lease_is_shown_replaced_and_fenced(url, release, caplog):
    started = []

    def shop(name):
        app = App("shop")

        @app.handler(keys=["k"], retry=ONCE)
        async def job(command: Job, ctx: Context):
            (await ctx.load(Ledger, name)).emit(Entered(command.n))
            started.append(name)
            if name == "blocked" and command.n < 2:
                release.wait(60)

        return app

    with shop("blocked").run_sync(url, lease=0.4) as blocked:
        try:
            receipts = blocked.send_all([Job(0), Job(1)])
            wait_until(lambda: started)
            with shop("other").run_sync(url) as other:
                assert [other.wait(receipt).status for receipt in receipts] == ["done", "done"]
            wait_until(lambda: "event loop has been blocked" in caplog.text and ", in job\n" in caplog.text)
        finally:
            release.set()
        wait_until(lambda: "lost its lease" in caplog.text)
        blocked.call(Job(2))
        assert blocked.streams.load(Ledger, "other").entries == [0, 1]
        assert blocked.streams.load(Ledger, "blocked").entries == [2]
