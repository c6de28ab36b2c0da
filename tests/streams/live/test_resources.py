"""What a stream holds, and when it lets go."""

import asyncio
import gc
import threading
import time
import tracemalloc
import weakref

import pytest

from postroom import Unavailable
from postroom.storage.bounds import BATCH_BYTES
from tests.streams.live.support import Reading, connect, live_tasks, numbers
from tests.support.waiting import eventually


async def test_a_stalled_reader_holds_one_page_however_much_is_written(url):
    async with connect(url) as bus:
        stream = bus.events(Reading)
        for batch in range(5):
            await bus.send_all(Reading(batch * 16 + n, "x" * 500_000) for n in range(16))
        tracemalloc.start()
        try:
            assert await numbers(stream, 1) == [0]
            await bus.publish(Reading(80))
            held, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert held < 1.5 * BATCH_BYTES
        assert await numbers(stream, 80) == list(range(1, 81))


async def test_writers_do_not_wait_for_a_subscriber_to_catch_up(url):
    seen = []

    def slowly(change):
        seen.append(change)
        time.sleep(0.02)

    async with connect(url) as bus:
        await bus.send_all(map(Reading, range(500)))
        with bus.observe(Reading, cursor=0).subscribe(slowly):
            await eventually(lambda: seen)
            await bus.publish(Reading(500))
            assert len(seen) < 250


async def test_a_dropped_stream_leaves_nothing(url):
    async with connect(url) as bus:
        stream = bus.events(Reading)
        await bus.publish(Reading(1))
        async for _ in stream:
            break
        reference = weakref.ref(stream)
        del stream
        gc.collect()
        assert reference() is None
        await eventually(lambda: not live_tasks())


async def test_aclose_ends_a_waiting_reader(url):
    async with connect(url) as bus:
        stream = bus.events(Reading)
        reading = asyncio.create_task(anext(stream, "ended"))
        await eventually(live_tasks)
        await stream.aclose()
        assert await reading == "ended"
        await eventually(lambda: not live_tasks())


async def test_closing_the_bus_ends_everything(url):
    tasks, threads, ends = asyncio.all_tasks(), set(threading.enumerate()), []
    async with connect(url) as bus:
        unread, observable = bus.events(), bus.observe(Reading)
        reading = asyncio.create_task(anext(bus.events(Reading), "ended"))
        observable.subscribe(on_completed=lambda: ends.append("completed"))
        await eventually(lambda: len(live_tasks()) == 2)
    assert ends == ["completed"]
    assert await reading == await anext(unread, "ended") == "ended"
    assert asyncio.all_tasks() == tasks
    await eventually(lambda: not [t for t in set(threading.enumerate()) - threads if "postroom" in t.name])
    with pytest.raises(Unavailable, match="closed"):
        bus.events(cursor=0)
    with pytest.raises(Unavailable, match="closed"):
        await observable
