"""G11: a commit costs the same however many streams wait for other events."""

import asyncio
from contextlib import suppress
from dataclasses import make_dataclass
from unittest.mock import AsyncMock, Mock

from postroom import Event
from postroom.streams import live, tail
from tests.streams.live.support import Alarm, Reading, connect, numbers
from tests.support.waiting import eventually


def waiting(bus):
    return len(bus._live._tail._group_of)


async def test_idle_streams_neither_query_nor_wake_at_a_commit(url, monkeypatch):
    kinds = [make_dataclass(f"Rare{n}", [], bases=(Event,)) for n in range(10)]
    async with connect(url) as bus:
        idle = [asyncio.create_task(numbers(bus.events(Alarm, kinds[n % 10]), 1)) for n in range(100)]
        await eventually(lambda: waiting(bus) == 100)
        busy = bus.events(Reading)
        reads, waits = (
            AsyncMock(wraps=tail.read_extent),
            Mock(wraps=bus._live._tail.wait),
        )
        monkeypatch.setattr(tail, "read_extent", reads)
        monkeypatch.setattr(live, "read_extent", reads)
        monkeypatch.setattr(bus._live._tail, "wait", waits)
        for n in range(10):
            reading = asyncio.create_task(numbers(busy, 1))
            await eventually(lambda: waiting(bus) == 101)
            await bus.publish(Reading(n))
            assert await reading == [n]
        await bus.publish(Alarm(7))
        assert await asyncio.gather(*idle) == [[7]] * 100
    assert reads.await_count <= 30
    assert waits.call_count == 10


async def test_streams_that_come_and_go_get_each_of_their_events_once(url):
    async def read(stream, count, timeout):
        found = []
        while len(found) < count:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    found.append((await anext(stream)).event.n)
        return found

    events = [Reading(n) if n % 5 else Alarm(n) for n in range(40)]
    async with connect(url) as bus, asyncio.timeout(60):
        readers, expected = [], []
        for n, event in enumerate(events):
            kinds = [(Alarm,), (Reading,), (Alarm, Reading)][n % 3]
            expected.append([each.n for each in events[n:] if isinstance(each, kinds)])
            reader = read(bus.events(*kinds), len(expected[-1]), 0.05 if n % 2 else None)
            readers.append(asyncio.create_task(reader))
            await bus.publish(event)
        assert await asyncio.gather(*readers) == expected


async def test_a_waiting_stream_gets_a_subclass_that_is_defined_meanwhile(url):
    base = make_dataclass("Signalled", [("n", int)], bases=(Event,))
    async with connect(url) as bus:
        reading = asyncio.create_task(numbers(bus.events(base), 1))
        await eventually(lambda: waiting(bus))
        late = make_dataclass("SignalledLate", [], bases=(base,))
        await bus.publish(late(3))
        assert await reading == [3]
