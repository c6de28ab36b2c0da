"""A batch that is not full waits for `batch_wait`, and no longer than it takes to fill."""

from datetime import timedelta

import pytest

from postroom import App, Context
from postroom.testing import Harness
from tests.support import eventually
from tests.support.bus import Chore, Job, Noted, keys_of, sql

HOUR = 3600


def numbers(messages):
    return [each.n for each in messages]


async def filling(bus, count):
    async def is_filling():
        return sum(each.filling for each in (await bus.admin.status()).handlers) == count

    await eventually(is_filling, interval=0.005)


async def test_a_small_batch_starts_once_its_oldest_has_waited(app, url):
    calls = []

    @app.handler(batch=3, batch_wait=60)
    async def job(jobs: list[Job], ctx: Context):
        calls.append((numbers(jobs), (ctx.now - start) / timedelta(seconds=1)))

    async with Harness(app, url=url) as harness:
        start = harness.now
        for n, delay in enumerate([10, 11, 12, 20, 50, 90]):
            await harness.send(Job(n), delay=delay)
        await harness.advance(HOUR)
    assert calls == [([0, 1, 2], 12), ([3, 4], 80), ([5], 150)]
    assert sql(url, "SELECT * FROM postroom.lanes") == []


@pytest.mark.parametrize("keys", [[], ["k"]], ids=["ready", "waiters"])
async def test_it_starts_when_it_fills_and_holds_no_slot_until_then(app, url, keys):
    calls = []

    @app.handler(batch=4, batch_wait=HOUR, keys=keys)
    async def job(commands: list[Job | Chore]):
        calls.append(numbers(commands))

    @app.handler
    async def noted(event: Noted): ...

    async with app.run(url, concurrency=1) as bus:
        first = await bus.send(Job(0))
        await filling(bus, 1)
        with pytest.raises(TimeoutError, match="batch to fill"):
            await bus.wait(first, timeout=0.01)
        for command in (Job(1), Chore(2)):
            await bus.send(command)
            await bus.wait(await bus.publish(Noted()))
        assert calls == []
        await bus.call(Job(3))
        await bus.drain()
    assert calls == [[0, 1, 2, 3]]
    assert sql(url, "SELECT * FROM postroom.limits") == []


async def test_it_fills_when_its_waiters_gain_their_other_keys(app, url, gate):
    @app.handler(keys=["b"])
    async def chore(command: Chore):
        await gate.hold("chore")

    @app.handler(batch=3, batch_wait=HOUR, keys=keys_of)
    async def job(jobs: list[Job]):
        gate.arrived.append(numbers(jobs))

    async with app.run(url) as bus:
        await bus.send_all([Chore(), Job(0, ["a"]), Job(1, ["a", "b"]), Job(2, ["a"])])
        await filling(bus, 1)
        gate.lift()
        await bus.drain()
    assert gate.arrived == ["chore", [0, 1, 2]]


async def test_drain_waits_for_it_by_the_real_clock(app, url):
    calls = []

    @app.handler(batch=3, batch_wait=0.05)
    async def job(jobs: list[Job]):
        calls.append(numbers(jobs))

    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(2)))
        await bus.drain()
    assert calls == [[0, 1]]


async def test_each_value_of_fair_by_fills_its_own(app, url):
    calls = []

    @app.handler(batch=2, batch_wait=HOUR, fair_by="n")
    async def job(jobs: list[Job]):
        calls.append(numbers(jobs))

    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(3)))
        await filling(bus, 3)
        await bus.call(Job(1))
        await filling(bus, 2)
    assert calls == [[1, 1]]


def release_with(calls, **options):
    """A release of one app. With no options its handler takes one message."""
    app = App("deployed")
    if options:

        @app.handler(name="job", **options)
        async def many(jobs: list[Job]):
            calls.append(numbers(jobs))
    else:

        @app.handler(name="job")
        async def one(job: Job):
            calls.append(job.n)

    return app


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, [0, 1]), ({"batch": 3}, [[0, 1]]), ({"batch": 2, "batch_wait": HOUR}, [[0, 1]])],
    ids=["no batch", "no wait", "a smaller batch"],
)
async def test_it_does_not_wait_out_the_terms_of_a_release_that_is_gone(url, options, expected):
    calls = []
    async with release_with(calls, batch=3, batch_wait=HOUR).run(url) as bus:
        await bus.send_all(map(Job, range(2)))
        await filling(bus, 2)
    async with release_with(calls, **options).run(url):
        await eventually(lambda: calls == expected)


async def test_it_goes_on_waiting_after_a_restart_with_the_same_terms(url):
    calls = []
    app = release_with(calls, batch=3, batch_wait=HOUR)
    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(2)))
        await filling(bus, 2)
    async with app.run(url) as bus:
        await filling(bus, 2)
        await bus.call(Job(2))
    assert calls == [[0, 1, 2]]
