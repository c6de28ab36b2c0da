"""A URL that names a primary and its standby."""

import asyncio

import pytest

from postroom import App, Context, NotFound
from tests.support import eventually
from tests.support.bus import Entered, Job, Ledger, direct, entries
from tests.support.postgres import Cluster


async def test_work_finds_the_primary_and_goes_on_from_a_standby_that_lagged(cluster):
    app = App("shop")

    @app.handler(keys=["k"])
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, "k")).emit(Entered(command.n))

    with Cluster(cluster.binaries, standby_of=cluster) as standby:
        url = f"postgresql://postgres@127.0.0.1:{standby.port},127.0.0.1:{cluster.port}/postgres"
        async with app.run(url, lease=2) as bus:
            await bus.call(Job(0))
            await replicated(cluster, standby)
            await asyncio.to_thread(standby.stop)
            ahead, behind = bus.events(Entered, cursor=0), bus.events(Entered, cursor=0)
            kept = await anext(behind)
            for n in range(100, 140):  # more than a sequence logs ahead, so that the standby's is behind
                await bus.send(Job(n))
            await bus.call(Job(140))
            lost = [await anext(ahead) for _ in range(42)][-1]
            await asyncio.to_thread(cluster.stop)
            await asyncio.to_thread(standby.start)
            await asyncio.to_thread(standby.promote)
            await bus.send(Job(1))
            await bus.call(Job(2), timeout=60)
            assert await entries(bus, "k") == [0, 1, 2]

            assert [(await anext(behind)).event.n for _ in range(2)] == [1, 2]
            for stream in ahead, bus.events(Entered, cursor=lost.position):
                with pytest.raises(NotFound, match=f"start again with cursor={kept.position}"):
                    await anext(stream)


async def replicated(primary, standby):
    with direct(primary.url) as connection:
        [(end,)] = connection.execute("SELECT pg_current_wal_flush_lsn()")
    with direct(standby.url) as connection:
        replayed = "SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn"
        await eventually(lambda: connection.execute(replayed, [end]).fetchone()[0])
