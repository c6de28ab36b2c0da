"""G8 and G9: a read that meets an outage, a lock or a newer release costs its handler no attempt."""

import asyncio
import itertools
from dataclasses import dataclass

import pytest

from postroom import Context, Event, Reject, RoutingSlip, Saga, Unavailable, starts
from tests.support import eventually
from tests.support.bus import ONCE, Chore, Entered, Job, Ledger, Noted, direct, entries, outlast, sql


@dataclass
class Scanned(Event):
    page: str


async def in_a_task_group(read):
    async with asyncio.TaskGroup() as group:
        group.create_task(read())
        group.create_task(read())


async def as_another_error(read):
    try:
        await read()
    except Exception:
        raise LookupError("no ledger") from None


async def as_a_rejection(read):
    try:
        await read()
    except Exception as error:
        raise Reject("no ledger") from error


DISGUISES = [in_a_task_group, as_another_error, as_a_rejection]


@pytest.fixture
def failed(app, gate):
    """The jobs whose read has failed. Each has one attempt, and a disguise of its own."""
    failed = set()

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        await gate.hold(command.n)
        try:
            await DISGUISES[command.n](lambda: ctx.load(Ledger, "l"))
        except Exception:
            failed.add(command.n)
            raise

    return failed


async def endings(bus, receipts):
    return [(await bus.wait(each)).status for each in receipts]


async def test_an_outage_that_a_handler_disguises_costs_no_attempt(app, cluster, gate, failed):
    @app.handler(retry=ONCE)
    async def chore(command: Chore):
        await gate.hold(3)
        try:
            await in_a_task_group(lambda: bus.streams.load(Ledger, "l"))
        finally:
            failed.add(3)

    async with app.run(cluster.url) as bus:
        receipts = await bus.send_all([*map(Job, range(3)), Chore()])
        await gate.reached_by(*range(4))
        await asyncio.to_thread(cluster.stop)
        gate.lift()
        await eventually(lambda: len(failed) == 4)
        await asyncio.to_thread(cluster.start)
        assert await endings(bus, receipts) == ["done"] * 4


async def test_an_event_of_a_newer_release_costs_no_attempt_however_it_is_disguised(app, url, gate, failed):
    gate.lift()
    async with app.connect(url) as bus, bus.streams.edit(Ledger, "l") as ledger:
        ledger.emit(Entered(1))
    sql(url, "UPDATE postroom.messages SET version = 2 WHERE name = 'Entered'")
    async with app.run(url) as bus:
        receipts = await bus.send_all(map(Job, range(3)))
        await eventually(lambda: len(failed) == 3)
        sql(url, "UPDATE postroom.messages SET version = 1 WHERE name = 'Entered'")
        assert await endings(bus, receipts) == ["done"] * 3


async def test_a_read_that_waits_does_not_run_down_the_timeout(app, postgres_url):
    """Only on PostgreSQL can a read wait: for a lock, as here, or for a server that does not answer."""
    options = {"retry": ONCE, "timeout": 2}
    blocked = "SELECT pid FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))"

    @app.handler(**options)
    async def job(command: Job, ctx: Context):
        user.execute("BEGIN; LOCK TABLE postroom.messages")
        first, _ = await asyncio.gather(ctx.load(Ledger, "l"), ctx.load(Ledger, "m"))
        first.emit(Entered(1))

    @app.saga(**options)
    @dataclass
    class Process(Saga):
        @starts
        async def start(self, command: Chore): ...

    @app.activity("app://step", **options)
    async def step(document: dict): ...

    async def keep_waiting():
        await eventually(lambda: user.execute(blocked).fetchall())
        await outlast(2.3)
        user.execute("COMMIT")

    with direct(postgres_url) as user:
        async with app.run(postgres_url) as bus:
            for name in ("Process", "app://step"):
                await bus.admin.pause(name)
            receipts = [await bus.send(Chore()), await bus.slips.start({}, RoutingSlip([step]))]
            user.execute("BEGIN; LOCK TABLE postroom.process_states")
            for name in ("Process", "app://step"):
                await bus.admin.resume(name)
            await keep_waiting()
            assert await endings(bus, receipts) == ["done", "done"]
            receipt = await bus.send(Job())
            await keep_waiting()
            assert (await endings(bus, [receipt]), await entries(bus, "l")) == (["done"], [1])


async def test_the_timeout_runs_on_after_the_reads(app, url):
    @app.handler(retry=ONCE, timeout=0.05)
    async def note(event: Noted, ctx: Context):
        await asyncio.gather(ctx.load(Ledger, "l"), ctx.load(Ledger, "m"))
        await asyncio.Event().wait()

    async with app.run(url) as bus:
        outcome = await bus.wait(await bus.publish(Noted()))
    assert "ran past its timeout" in outcome.errors["shop.note"]


@pytest.mark.parametrize("readers", [1, 3])
async def test_the_timeout_stops_a_handler_that_reads_without_end(app, url, readers):
    ids = map(str, itertools.count())

    async def read_on(ctx):
        while True:
            await ctx.load(Ledger, next(ids))

    @app.handler(retry=ONCE, timeout=0.05)
    async def note(event: Noted, ctx: Context):
        await asyncio.gather(*(read_on(ctx) for _ in range(readers)))

    async with app.run(url) as bus:
        outcome = await bus.wait(await bus.publish(Noted()), timeout=3)
    assert "ran past its timeout" in outcome.errors["shop.note"]


async def test_on_sqlite_a_full_disk_costs_no_attempt(app, sqlite_url, gate):
    """At max_page_count SQLite fails as it does on a full disk."""

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        await gate.hold(0)
        ctx.publish(Scanned(large))

    def limit_pages(count):
        return bus._runtime.database._write(
            lambda db: db.execute(f"PRAGMA max_page_count = {count}").fetchall()
        )

    large = "x" * 1_000_000
    async with app.run(sqlite_url, lease=0.3) as bus:
        receipt = await bus.send(Job())
        await gate.reached_by(0)
        await limit_pages(1)
        gate.lift()
        with pytest.raises(Unavailable, match="full"):
            await bus.publish(Scanned(large))
        assert await bus.outcome(receipt) is None
        await limit_pages(9999)
        assert await endings(bus, [receipt]) == ["done"]
    assert gate.arrived == [0]
