"""Batches together with limits, deferrals, aborts, expiry and crashes."""

import asyncio
from datetime import timedelta

from postroom import Context, Limit, Reject, RetryLater
from postroom.storage.bounds import SUSPECT
from postroom.testing import Harness
from tests.support import eventually
from tests.support.bus import Chore, Job, Noted, sql
from tests.support.timings import set_timings


def numbers(messages):
    return [each.n for each in messages]


async def limited(bus):
    return {each.name: each.limited for each in (await bus.admin.status()).handlers if each.limited}


def seconds(span):
    return span / timedelta(seconds=1)


async def test_a_batch_is_one_use_of_a_limit_also_after_its_first_part(app, url, gate):
    bank = Limit("bank", concurrency=2)

    @app.handler(batch=3, limits=[bank])
    async def job(jobs: list[Job]):
        assert len(jobs) < 3
        if 2 in numbers(jobs):
            await gate.hold("last part")

    @app.handler(limits=[bank])
    async def chore(command: Chore):
        await gate.hold(command.n)

    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(3)))
        await gate.reached_by("last part")
        await bus.send_all(map(Chore, range(2)))
        await gate.reached_by(0)
        assert await limited(bus) == {"shop.chore": {"bank": 1}}
        gate.lift()
        await bus.drain()


async def test_batches_with_many_running_messages_leave_room_under_a_limit(app, url, gate):
    @app.handler(batch=3, limits=[Limit("bank", concurrency=2)])
    async def job(jobs: list[Job]):
        await gate.hold(jobs[0].n)

    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(3)))
        await gate.reached_by(0)
        await bus.send_all(map(Job, range(3, 9)))
        await gate.reached_by(3)
        assert await limited(bus) == {"shop.job": {"bank": 3}}
        gate.lift()
        await bus.drain()


async def test_every_call_is_one_start_under_a_rate(app, url):
    calls = []

    @app.handler(batch=2, limits=[Limit("bank", rate=1, per=10)])
    async def job(jobs: list[Job], ctx: Context):
        calls.append((numbers(jobs), seconds(ctx.now - start)))
        if 0 in numbers(jobs):
            raise Reject("no")

    async with Harness(app, url=url) as harness:
        start = harness.now
        await harness.send_all(map(Job, range(4)))
    assert [batch for batch, _ in calls] == [[0, 1], [0], [1], [2, 3]]
    assert calls[-1][1] == 30


async def test_retry_later_defers_the_whole_batch_and_each_gives_up_in_its_own_time(app, url):
    calls = []

    @app.handler(batch=5, keys=["k"])
    async def job(jobs: list[Job], ctx: Context):
        calls.append((numbers(jobs), seconds(ctx.now - start), ctx.attempt))
        if len(calls) < 3:
            raise RetryLater(60, "The bank is closed.", give_up=100)

    async with Harness(app, url=url, allow_failures=True) as harness:
        start = harness.now
        receipts = await harness.send_all(map(Job, range(2)))
        assert [(await harness.admin.trace(each))[0].status for each in receipts] == ["deferred"] * 2
        receipts.append(await harness.send(Job(2)))
        await harness.advance(1000)
        assert [(await harness.admin.trace(each))[0].status for each in receipts] == ["dead", "dead", "done"]
    assert calls == [([0, 1], 0, 1), ([0, 1, 2], 60, 1), ([2], 120, 1)]


async def test_retry_later_closes_the_limit_for_the_parts_that_are_left(app, url):
    bank, calls = Limit("bank", concurrency=5), []

    @app.handler(batch=4, limits=[bank])
    async def job(jobs: list[Job], ctx: Context):
        calls.append((sorted(numbers(jobs)), seconds(ctx.now - start)))
        assert len(calls) > 1
        if len(calls) == 2:
            raise RetryLater(60, limit=bank)

    async with Harness(app, url=url) as harness:
        start = harness.now
        await harness.send_all(map(Job, range(4)))
        await harness.advance(60)
    assert calls == [([0, 1, 2, 3], 0), ([0, 1], 0), ([0, 1, 2, 3], 60)]


async def test_an_aborted_message_commits_nothing_and_the_rest_run_again_at_no_cost(app, url):
    calls = []

    @app.handler(batch=5, keys=["k"])
    async def job(jobs: list[Job], ctx: Context):
        calls.append((numbers(jobs), ctx.attempt))
        for each in jobs:
            ctx.of(each).publish(Noted(each.n))
        if len(calls) == 1:
            await asyncio.Event().wait()

    async with app.run(url, lease=2) as bus:
        _, middle, _ = await bus.send_all(map(Job, range(3)))
        await eventually(lambda: calls)
        assert await bus.abort(middle)
        await bus.drain()
        assert (await bus.wait(middle)).status == "cancelled"
    assert [(n, attempt) for batch, attempt in calls[1:] for n in batch] == [(0, 1), (2, 1)]
    assert sql(url, "SELECT count(*) FROM postroom.messages WHERE name LIKE '%Noted'") == [(2,)]
    assert sql(url, "SELECT * FROM postroom.key_queue") == []


async def test_a_command_that_expires_while_its_batch_fills_is_left_out(app, url):
    calls = []

    @app.handler(batch=5, batch_wait=60)
    async def job(jobs: list[Job]):
        calls.append(numbers(jobs))

    async with Harness(app, url=url) as harness:
        expiring = await harness.send(Job(0), delay=1, expires=30)
        await harness.send(Job(1), delay=1, expires=300)
        await harness.advance(100)
        assert (await harness.wait(expiring)).status == "cancelled"
    assert calls == [[1]]


async def test_a_suspect_runs_alone(app, url):
    calls = []

    @app.handler(batch=5, keys=["k"])
    async def job(jobs: list[Job]):
        calls.append(numbers(jobs))

    async with Harness(app, url=url) as harness:
        await harness.admin.pause("shop.job")
        await harness.send_all(map(Job, range(5)), ids=[*"abcde"])
        suspect = "SELECT seq FROM postroom.messages WHERE id = 'c'"
        sql(url, f"UPDATE postroom.deliveries SET crashes = {SUSPECT} WHERE seq = ({suspect})")
        await harness.admin.resume("shop.job")
    assert calls == [[0, 1], [2], [3, 4]]


async def test_a_worker_that_stops_gives_its_whole_run_back_in_order(app, url):
    set_timings(app, shutdown_grace=0.02)
    calls = []

    @app.handler(batch=5, keys=["k"])
    async def job(jobs: list[Job], ctx: Context):
        calls.append((numbers(jobs), ctx.attempt))
        if len(calls) == 1:
            started.set()
            await asyncio.Event().wait()

    started = asyncio.Event()
    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(7)))
        await started.wait()
    async with app.run(url) as bus:
        await bus.drain()
    assert calls == [([0, 1, 2, 3, 4], 1), ([0, 1, 2, 3, 4], 1), ([5, 6], 1)]
