"""The observable."""

import asyncio

from reactivex import operators as ops

from postroom import NotFound
from tests.streams.live.support import Reading, connect, live_tasks
from tests.support.waiting import eventually

number = ops.map(lambda change: change.event.n)


async def test_every_subscriber_starts_at_the_call(url):
    async with connect(url) as bus:
        await bus.publish(Reading(0))
        observable = bus.observe(Reading).pipe(number, ops.take(2), ops.to_list())
        await bus.send_all([Reading(1), Reading(2), Reading(3)])
        assert await observable == await observable == [1, 2]
        await eventually(lambda: not live_tasks())


async def test_subscribing_and_disposing_on_another_thread(url):
    seen = []
    async with connect(url) as bus:
        subscription = await asyncio.to_thread(bus.observe(Reading).pipe(number).subscribe, seen.append)
        await bus.publish(Reading(1))
        await eventually(lambda: seen)
        await asyncio.to_thread(subscription.dispose)
        await bus.publish(Reading(2))
        await eventually(lambda: not live_tasks())
    assert seen == [1]


async def test_a_failing_subscriber_ends_alone(sqlite_url, caplog):
    seen, errors = [], []
    async with connect(sqlite_url) as bus:
        observable = bus.observe(Reading)
        observable.subscribe(lambda change: 1 / 0, errors.append)
        observable.subscribe(lambda change: 1 / 0)
        observable.subscribe(seen.append)
        await bus.send_all([Reading(1), Reading(2)])
        await eventually(lambda: len(seen) == 2 and errors and "nothing handles" in caplog.text)
        bus.observe(cursor=99).subscribe(on_error=errors.append)
        await eventually(lambda: len(errors) == 2)
    assert list(map(type, errors)) == [ZeroDivisionError, NotFound]
