"""G4 and G8: no gap and no repeat, whatever the order of commits, and through outages."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from postroom import App, Unavailable
from postroom.storage.postgres.commit import encode_batch
from postroom.storage.queries import stored_functions
from tests.streams.live.support import Reading, connect, numbers, take
from tests.support.waiting import eventually


@asynccontextmanager
async def publishing(bus, url, event):
    """The event draws its seq on entry, and commits on exit."""
    import psycopg

    outbox = bus._runtime.outbox()
    outbox.publish(event, {})
    async with await psycopg.AsyncConnection.connect(url) as connection:
        await connection.execute(
            stored_functions().versioned("SELECT postroom.commit(%s::jsonb)"),
            [encode_batch([outbox.unit], None)],
        )
        yield


@pytest.mark.parametrize("opening", ["connect", "run"])
async def test_readers_that_join_among_racing_processes_see_one_order(url, spawn, opening):
    async with getattr(App("live"), opening)(url) as bus, connect(url) as other:
        first = bus.events(Reading)
        writers = [spawn("-m", "tests.streams.live.support", url, source, 100) for source in "abc"]
        early = await take(first, 30)
        late, again = await asyncio.gather(take(first, 270), take(other.events(Reading, cursor=0), 300))
        assert [writer.wait(60) for writer in writers] == [0, 0, 0]
    assert early + late == again
    assert [each.position for each in again] == sorted({each.position for each in again})
    for source in "abc":
        assert [each.event.n for each in again if each.event.source == source] == list(range(100))


@pytest.mark.parametrize("opening", ["connect", "run"])
async def test_a_late_commit_is_neither_waited_for_nor_skipped(postgres_url, opening):
    async with getattr(App("live"), opening)(postgres_url) as bus:
        stream = bus.events(Reading, cursor=0)
        async with publishing(bus, postgres_url, Reading(1)):
            async with publishing(bus, postgres_url, Reading(2)):
                await bus.publish(Reading(3))
                assert await numbers(stream, 1) == [3]
            assert await numbers(stream, 1) == [2]
        assert await numbers(stream, 1) == [1]
        assert await numbers(bus.events(Reading, cursor=0), 3) == [3, 2, 1]


async def test_a_transaction_that_is_open_at_the_call_counts_as_later(postgres_url):
    async with connect(postgres_url) as bus:
        await bus.publish(Reading(1))
        async with publishing(bus, postgres_url, Reading(2)):
            await bus.publish(Reading(3))
            stream = bus.events(Reading)
        await bus.publish(Reading(4))
        assert await numbers(stream, 2) == [2, 4]


async def test_a_dead_worker_with_a_long_lease_holds_no_stream_up(postgres_url, spawn):
    async with connect(postgres_url) as bus:
        worker = spawn("-m", "postroom", "worker", "postroom.demo:app", "--db", postgres_url, "--lease", 300)

        async def has_started():
            return (await bus.admin.status()).workers

        await eventually(has_started)
        worker.kill()
        stream = bus.events(Reading)
        for n in range(2):
            await bus.publish(Reading(n))
            assert await numbers(stream, 1) == [n]


async def test_a_stream_goes_on_after_an_outage(cluster, caplog):
    async with connect(cluster.url) as bus:
        waiting, unread = bus.events(Reading), bus.events(Reading)
        await bus.publish(Reading(1))
        [first] = await take(waiting, 1)
        await bus.publish(Reading(2))
        cluster.stop()
        with pytest.raises(Unavailable):
            bus.events(Reading)
        resumed = bus.events(Reading, cursor=first.position)
        reading = asyncio.gather(numbers(waiting, 2), numbers(unread, 3), numbers(resumed, 2))
        await eventually(lambda: "Live streams cannot go on" in caplog.text)
        await asyncio.to_thread(cluster.start)
        await bus.publish(Reading(3))
        assert await reading == [[2, 3], [1, 2, 3], [2, 3]]
        fresh = bus.events(Reading)
        await bus.publish(Reading(4))
        assert await numbers(fresh, 1) == [4]
