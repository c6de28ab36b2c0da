"""A handler's outcome commits only while the aggregates that it read are unchanged."""

import asyncio

import psycopg
import pytest

from postroom import Context, Reject, RoutingSlip, Unavailable
from postroom.storage import queue
from tests.support.bus import ONCE, THRICE, Entered, Job, Ledger, direct, entries, sql
from tests.support.waiting import eventually


async def enter(bus, id):
    await bus.streams.update(Ledger, id, lambda ledger: ledger.emit(Entered(0)))


@pytest.mark.parametrize("ending", ["returns", "writes another", "rejects", "emits and rejects"])
async def test_a_handler_runs_again_for_free_when_what_it_read_has_changed(app, url, ending):
    runs = []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        read = await ctx.load(Ledger, "read")
        runs.append((ctx.attempt, read.version))
        if read.version:
            return "fresh"
        await enter(bus, "read")
        if ending == "writes another":
            (await ctx.load(Ledger, "own")).emit(Entered(1))
        if ending == "emits and rejects":
            read.emit(Entered(1))
        if "rejects" in ending:
            raise Reject("empty")
        return "stale"

    async with app.run(url) as bus:
        assert await bus.call(Job()) == "fresh"
        assert await entries(bus, "own") == []
    assert runs == [(1, 0), (1, 1)]


async def test_an_activity_that_rejects_on_a_stale_read_runs_again(app, url):
    @app.activity("app://shop/pick", retry=ONCE)
    async def pick(document: dict, ctx: Context):
        if not (await ctx.load(Ledger, "read")).version:
            await enter(bus, "read")
            raise Reject("empty")

    async with app.run(url) as bus:
        await bus.slips.start({}, RoutingSlip([pick]), id="s")
        await bus.drain()
        assert (await bus.slips.get("s")).status == "completed"


async def take_leave(command, ctx, meet):
    """Writes its own stream unless the other's has been written."""
    own, other = (await ctx.load_all(Ledger, command.keys)).values()
    await meet()
    if not other.version:
        own.emit(Entered(1))


async def test_two_handlers_in_one_batch_that_each_read_what_the_other_writes(app, url):
    barrier, met = asyncio.Barrier(2), []

    async def meet():
        if not met:
            met.append(await barrier.wait())

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        await take_leave(command, ctx, meet)

    async with app.run(url) as bus:
        await asyncio.gather(bus.call(Job(keys=["a", "b"])), bus.call(Job(keys=["b", "a"])))
        assert await entries(bus, "a") + await entries(bus, "b") == [1]


async def test_the_same_in_transactions_of_their_own_that_overlap(app, postgres_url):
    """Another writer of "a" and "b" holds both back after their checks, and then rolls back."""

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context, connection: psycopg.AsyncConnection):
        await take_leave(command, ctx, lambda: asyncio.sleep(0))

    waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
    async with app.run(postgres_url) as bus:
        with direct(postgres_url) as rival, rival.transaction(force_rollback=True):
            for id in "ab":
                async with bus.streams.edit(Ledger, id, using=rival) as ledger:
                    ledger.emit(Entered(0))
            await bus.send_all([Job(keys=["a", "b"]), Job(keys=["b", "a"])])
            await eventually(lambda: len(sql(postgres_url, waiting)) >= 2)
        await bus.drain()
        assert await entries(bus, "a") + await entries(bus, "b") == [1]
        assert await bus.admin.dead_letters() == []


async def test_after_twenty_stale_reads_each_uses_an_attempt(app, url):
    attempts = []

    @app.handler(retry=THRICE)
    async def job(command: Job, ctx: Context):
        attempts.append(ctx.attempt)
        await ctx.load(Ledger, "hot")
        await enter(bus, "hot")

    async with app.run(url) as bus:
        await bus.wait(await bus.send(Job()))
        [letter] = await bus.admin.dead_letters()
    assert attempts == [1] * 21 + [2, 3]
    assert all(part in letter.error for part in ("'Ledger/hot'", "keys=", "check=False"))


async def test_check_false_accepts_a_stale_read_but_no_stale_write(app, url):
    runs = []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        await ctx.load(Ledger, "a", check=False)
        await ctx.load_all(Ledger, ["b"], check=False)
        await asyncio.to_thread(ctx.load_sync, Ledger, "c", check=False)
        [own] = (await asyncio.to_thread(ctx.load_all_sync, Ledger, ["d"], check=False)).values()
        runs.append(command.n)
        if own.version == command.n:
            for id in "abcd":
                await enter(bus, id)
        if command.n:
            own.emit(Entered(1))

    async with app.run(url) as bus:
        await bus.call(Job(0))
        await bus.call(Job(1))
        assert await entries(bus, "d") == [0, 0, 1]
    assert runs == [0, 1, 1]


async def test_a_lost_reply_is_not_taken_for_a_stale_read(app, url, monkeypatch):
    runs, commit = [], queue.commit

    async def lose_the_reply(database, units):
        duplicates = await commit(database, units)
        if any(unit.reads for unit in units):
            await enter(other, "read")
            raise Unavailable("The connection broke.")
        return duplicates

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        runs.append((await ctx.load(Ledger, "read")).version)
        (await ctx.load(Ledger, "own")).emit(Entered(1))

    monkeypatch.setattr(queue, "commit", lose_the_reply)
    async with app.connect(url) as other:
        async with app.run(url) as bus:
            await bus.call(Job())
        assert (await entries(other, "own"), await entries(other, "read"), runs) == ([1], [0], [0])
