"""Aborts, expiry and named timers together with limits, batches and routing ahead."""

import asyncio

import pytest

from postroom import Context, Limit
from postroom.storage import queue
from tests.support.bus import (
    ONCE,
    Chore,
    Entered,
    Job,
    Ledger,
    Noted,
    entries,
    keys_of,
    outlast,
    reaches,
    sql,
)


async def outcomes(bus, receipts):
    return [(await bus.wait(each)).status for each in receipts]


async def test_what_waits_for_a_rate_can_be_ended(app, url):
    ran = []

    @app.handler(limits=[Limit("slow", rate=1, per=3600)])
    async def job(command: Job):
        ran.append(command.n)

    async with app.run(url, lease=1) as bus:
        await bus.call(Job(0), expires=60)
        waiting = [
            await bus.send(Job(1), timer="t"),
            await bus.send(Job(2)),
            await bus.send(Job(3), expires=0.1),
        ]
        await reaches(bus, waiting[1], "ready")
        assert await bus.cancel(timer="t") and await bus.abort(waiting[1])
        assert await outcomes(bus, waiting) == ["cancelled"] * 3
        await bus.drain(timeout=30)
    assert ran == [0]


@pytest.mark.parametrize("batch", [False, True])
async def test_a_start_that_is_slow_to_record_is_booked_anew_under_its_rate(
    app, sqlite_url, monkeypatch, batch
):
    journal, start_commands, book_start = [], queue.start_commands, queue.book_start

    async def slow(*args):
        journal.append("recorded")
        await outlast(0.06)
        return await start_commands(*args)

    def noted(*args):
        journal.append("booked")
        return book_start(*args)

    async def one(command: Job, ctx: Context):
        journal.append(ctx.attempt)

    async def many(commands: list[Job], ctx: Context):
        journal.append(ctx.attempt)

    app.handler(limits=[Limit("paced", rate=100)], **{"batch": 5} if batch else {})(many if batch else one)
    monkeypatch.setattr(queue, "start_commands", slow)
    monkeypatch.setattr(queue, "book_start", noted)
    async with app.run(sqlite_url) as bus:
        await bus.call(Job(), expires=60)
    assert (journal.count("recorded"), journal[-2:]) == (1, ["booked", 1])


async def test_an_aborted_command_keeps_its_place_under_a_limit_until_it_has_stopped(app, url, gate):
    @app.handler(limits=[Limit("one", concurrency=1)])
    async def job(command: Job):
        try:
            await gate.hold(command.n)
        except asyncio.CancelledError:
            await gate.hold("cleanup")
            raise

    @app.handler
    async def chore(command: Chore): ...

    async with app.run(url) as bus:
        first, second = await bus.send_all([Job(1), Job(2)])
        await gate.reached_by(1)
        assert await bus.abort(first)
        await gate.reached_by("cleanup")
        await bus.call(Chore())  # so a tick has run since
        assert gate.arrived == [1, "cleanup"]
        gate.lift()
        assert await outcomes(bus, [first, second]) == ["cancelled", "done"]


async def test_room_that_was_kept_for_a_waiter_goes_to_others_once_it_is_aborted(app, url, gate):
    a, b = Limit("a", concurrency=1), Limit("b", concurrency=1)

    @app.handler(limits=[a])
    async def chore(command: Chore):
        await gate.hold(command.n)

    @app.handler(limits=[b])
    async def noted(event: Noted):
        await gate.hold(event.n)

    @app.handler(limits=[a, b])
    async def job(command: Job): ...

    async with app.run(url) as bus:
        first, _ = await bus.send_all([Chore(1), Noted(2)])
        await gate.reached_by(1, 2)
        both = await bus.send(Job())
        await reaches(bus, both, "ready")
        await bus.send(Chore(3))
        gate.release(1)
        await bus.wait(first)
        assert await bus.abort(both)
        await gate.reached_by(3)
        gate.lift()


async def test_aborting_one_of_a_batch_reruns_the_others_in_order_at_no_cost(app, url, gate):
    calls = []

    @app.handler(batch=10, keys=keys_of, retry=ONCE)
    async def job(commands: list[Job], ctx: Context):
        calls.append(([each.n for each in commands], ctx.attempt))
        for each in commands:
            (await ctx.of(each).load(Ledger, "l")).emit(Entered(each.n))
        if len(calls) == 1:
            await gate.hold("work")

    async with app.run(url) as bus:
        receipts = await bus.send_all([Job(n, ["k"]) for n in range(5)])
        await gate.reached_by("work")
        assert await bus.abort(receipts[2])
        assert await outcomes(bus, receipts) == ["done", "done", "cancelled", "done", "done"]
        await bus.drain()
        assert await entries(bus, "l") == [0, 1, 3, 4]
    assert calls[0][0] == [0, 1, 2, 3, 4] and {attempt for _, attempt in calls} == {1}
    assert sql(url, "SELECT count(*) FROM postroom.messages WHERE name = 'CommandFailed'") == [(1,)]


async def test_a_batch_leaves_out_what_has_expired_or_was_replaced(app, url):
    ran = []

    @app.handler(batch=10, keys=keys_of, retry=ONCE)
    async def job(commands: list[Job]):
        ran.extend(each.n for each in commands)

    options = [{"expires": 60}, {"expires": 0}, {"timer": "t"}, {}, {"timer": "t"}]
    async with app.connect(url) as bus:
        receipts = [await bus.send(Job(n, ["k"]), **each) for n, each in enumerate(options)]
    async with app.run(url) as bus:
        assert await outcomes(bus, receipts) == ["done", "cancelled", "cancelled", "done", "done"]
    assert ran == [0, 3, 4]


async def test_one_that_waits_for_its_batch_to_fill_has_not_started(app, url):
    ran = []

    @app.handler(batch=3, batch_wait=100, keys=keys_of)
    async def job(commands: list[Job]):
        ran.extend(each.n for each in commands)

    async with app.run(url, lease=1) as bus:
        late, first = await bus.send(Job(1, ["k"]), expires=0.1), await bus.send(Job(2, ["k"]), timer="t")
        assert await outcomes(bus, [late]) == ["cancelled"]
        await bus.send(Job(3, ["k"]), timer="t")
        assert await outcomes(bus, [first]) == ["cancelled"]
        await outcomes(bus, await bus.send_all([Job(4, ["k"]), Job(5, ["k"])]))
    assert ran == [3, 4, 5]


async def test_one_that_was_routed_past_a_backlog_is_not_routed_again(app, url):
    ran = []

    @app.handler
    async def job(command: Job): ...

    @app.handler
    async def chore(command: Chore):
        ran.append(command.n)

    async with app.connect(url) as bus:
        await bus.admin.pause("shop.job")
        await bus.admin.pause("shop.chore")
        await bus.send_all([Job()] * 3000)
        receipt = await bus.send(Chore())
    async with app.run(url) as bus:
        await reaches(bus, receipt, "ready")
        assert await bus.abort(receipt)
        await bus.admin.resume("shop.chore")
        await bus.drain()
        assert (ran, await outcomes(bus, [receipt])) == ([], ["cancelled"])
    assert sql(url, "SELECT * FROM postroom.routed_ahead") == []
