"""Writers of one stream that share no key each run about twice, however many they are."""

import asyncio

import pytest

from postroom import Context, Reject
from postroom.engine import contention
from tests.support.bus import ONCE, Entered, Job, Ledger, entries

WRITERS = 40


async def test_commands_without_keys_take_turns_after_a_conflict(app, url):
    runs = []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        runs.append(command.n)
        for ledger in (await ctx.load_all(Ledger, [f"a{command.n}", "hot"])).values():
            ledger.emit(Entered(command.n))

    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(WRITERS)))
        await bus.drain()
        assert sorted(await entries(bus, "hot")) == list(range(WRITERS))
    assert len(runs) < 3 * WRITERS


async def test_so_do_batches(app, url):
    runs = []

    @app.handler(retry=ONCE, batch=2)
    async def job(commands: list[Job], ctx: Context):
        for command in commands:
            runs.append(command.n)
            (await ctx.of(command).load(Ledger, "hot")).emit(Entered(command.n))

    async with app.connect(url) as bus:
        await bus.send_all(map(Job, range(WRITERS)))
        await bus.drain()
        assert sorted(await entries(bus, "hot")) == list(range(WRITERS))
    assert len(runs) < 3 * WRITERS


async def test_so_do_updates(app, url):
    runs = []

    def enter(ledger):
        runs.append(ledger.version)
        ledger.emit(Entered(1))

    async with app.connect(url) as bus:
        await asyncio.gather(*(bus.streams.update(Ledger, "hot", enter) for _ in range(WRITERS)))
        assert len(await entries(bus, "hot")) == WRITERS
        assert not bus.streams._contention._queues
    assert len(runs) < 3 * WRITERS


async def test_those_that_no_longer_write_run_together(app, sqlite_url, monkeypatch):
    monkeypatch.setattr(contention, "_STALL", 3600)
    loaded, last_four, late = asyncio.Barrier(8), asyncio.Barrier(4), []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        ledger = await ctx.load(Ledger, "hot")
        if ledger.version:
            late.append(command.n)
            if len(late) > 3:
                await last_four.wait()
            raise Reject("sold out")
        await loaded.wait()
        ledger.emit(Entered(command.n))

    async with app.run(sqlite_url) as bus:
        await bus.send_all(map(Job, range(8)))
        await bus.drain()
        assert (len(await entries(bus, "hot")), len(late)) == (1, 7)


@pytest.mark.parametrize("ending", ["hangs", "is cancelled"])
async def test_a_writer_that_does_not_end_its_turn_stops_no_other(monkeypatch, ending):
    monkeypatch.setattr(contention, "_STALL", 0.01 if ending == "hangs" else 3600)
    queues = contention.Contention()
    first, second, third = turns = [queues.join("s", first=False) for _ in range(3)]
    assert [turn.done() for turn in turns] == [True, False, False]
    queues.leave("s", second, wrote=False)
    if ending == "is cancelled":
        queues.leave("s", first, wrote=False)
    await asyncio.wait_for(third, 30)
    for turn in turns:
        queues.leave("s", turn, wrote=True)
    assert not queues._queues
