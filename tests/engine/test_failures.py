"""Retries, timeouts and dead letters, and G7: a delivery fails alone, and recording that always works."""

import asyncio
import threading
import time
from dataclasses import dataclass

import pytest

from postroom import App, Command, Conflict, Context, Reject, Retry
from tests.support import eventually
from tests.support.bus import (
    ONCE,
    THRICE,
    Chore,
    Entered,
    Job,
    Ledger,
    Noted,
    entries,
    keys_of,
    reaches,
    statuses,
)


async def test_retries_back_off_and_share_an_idempotency_key(app, url):
    attempts = []

    @app.handler(retry=Retry(3, delay=0.04, factor=3))
    async def job(command: Job, ctx: Context):
        attempts.append((ctx.attempt, ctx.idempotency_key, ctx.now, time.monotonic()))
        assert ctx.attempt == 3

    async with app.run(url) as bus:
        await bus.call(Job())
    numbers, keys, nows, times = zip(*attempts, strict=True)
    assert numbers == (1, 2, 3)
    assert len(set(keys)) == 1
    assert nows[0] < nows[1] < nows[2]
    assert times[1] - times[0] >= 0.03  # jitter takes off up to a quarter
    assert times[2] - times[1] >= 0.09


async def test_each_delivery_has_its_own_idempotency_key(app, url):
    keys = set()
    for name in "ab":

        @app.handler(name=name)
        async def note(event: Noted, ctx: Context):
            keys.add(ctx.idempotency_key)

    async with app.connect(url) as bus:
        await bus.send_all([Noted(), Noted()])
        await bus.drain()
    assert len(keys) == 4


async def test_a_delivery_that_waits_to_retry_takes_no_slot(app, url):
    @app.handler(retry=Retry(2, delay=3600))
    async def job(command: Job):
        return 1 / command.n

    async with app.run(url, concurrency=1) as bus:
        record = await reaches(bus, await bus.send(Job(0)), "retrying")
        assert await bus.call(Job(1)) == 1
    assert record.attempts == 1
    assert "ZeroDivisionError" in record.error


async def test_used_up_attempts_make_a_dead_letter(app, url):
    @app.handler(retry=THRICE, keys=keys_of)
    def job(command: Job, ctx: Context):
        raise ValueError(f"no ink on attempt {ctx.attempt}")

    async with app.run(url) as bus:
        receipt = await bus.send(Job(7, ["k"]))
        outcome = await bus.wait(receipt)
        [dead] = await bus.admin.dead_letters()
    assert (dead.envelope.id, dead.attempts, dead.message) == (receipt.id, 3, {"n": 7, "keys": ["k"]})
    assert "ValueError: no ink on attempt 3" in dead.error
    assert (outcome.status, outcome.errors) == ("failed", {"shop.job": dead.error})


async def test_g2_only_the_attempt_that_succeeds_leaves_anything(app, url):
    noted = []

    @app.handler(retry=THRICE)
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, "l")).emit(Entered(ctx.attempt))
        ctx.publish(Noted(ctx.attempt))
        if ctx.attempt == 2:
            ctx.send(Chore(), id="taken")  # this attempt fails only at its commit
        assert ctx.attempt > 1

    @app.handler
    async def note(event: Noted):
        noted.append(event.n)

    async with app.run(url) as bus:
        await bus.send(Chore(1), id="taken")
        await bus.wait(await bus.send(Job()), downstream=True)
        assert (await entries(bus, "l"), noted) == ([3], [3])


async def test_a_timeout_cancels_an_async_handler_and_costs_an_attempt(app, url):
    cancelled = []

    @app.handler(timeout=0.05, retry=Retry(2, delay=0))
    async def job(command: Job, ctx: Context):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.append(ctx.attempt)

    async with app.run(url) as bus:
        outcome = await bus.wait(await bus.send(Job()))
    assert (outcome.status, cancelled) == ("failed", [1, 2])
    assert "0.05" in outcome.errors["shop.job"]


async def test_a_def_handler_past_its_timeout_holds_up_nobody_and_commits_nothing(app, url):
    release, returned = threading.Event(), threading.Event()

    @app.handler(timeout=0.05, retry=ONCE)
    def job(command: Job, ctx: Context):
        ctx.publish(Noted())
        release.wait(30)
        returned.set()

    @app.handler
    def other(message: Chore | Noted): ...

    async with app.run(url, concurrency=2) as bus:
        receipt = await bus.send(Job())
        outcome = await bus.wait(receipt)
        await bus.call(Chore())
        assert not returned.is_set()
        release.set()
        await eventually(returned.is_set)
        await bus.drain()
        assert await statuses(bus, receipt) == {"shop.job": "dead"}
    assert "0.05" in outcome.errors["shop.job"]


async def test_a_def_handler_past_its_timeout_keeps_its_keys_until_its_thread_ends(app, url, caplog):
    release = threading.Event()

    @app.handler(timeout=0.05, retry=ONCE, keys=["k"])
    def job(command: Job):
        release.wait(30)

    @app.handler(keys=["k"])
    async def chore(command: Chore):
        return release.is_set()

    @app.handler
    async def note(event: Noted): ...

    async with app.run(url, concurrency=1) as bus:
        late, behind = await bus.send_all([Job(), Chore()])
        await eventually(lambda: "past its timeout" in caplog.text)
        await bus.wait(await bus.publish(Noted()))
        assert await statuses(bus, behind) == {"shop.chore": "waiting"}
        release.set()
        assert (await bus.wait(behind)).result is True
        assert (await bus.wait(late)).status == "failed"


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError("no text")


async def test_any_exception_is_recorded_and_the_worker_goes_on(app, url):
    faults = [
        ValueError("nul \0 and surrogate \ud800"),
        ValueError("x" * 5_000_000),
        Unprintable(),
        TimeoutError("its own"),
        StopIteration(),
        SystemExit(3),
        GeneratorExit(),
        asyncio.CancelledError(),
        ExceptionGroup("several", [ValueError("one"), KeyError("two")]),
        Reject("nul \0 \ud800" + "x" * 5_000_000, code="\0\ud800"),
    ]

    @app.handler(retry=ONCE)
    async def job(command: Job):
        raise faults[command.n]

    @app.handler(retry=ONCE)
    def chore(command: Chore):
        raise faults[command.n]

    async with app.run(url) as bus:
        for kind in (Job, Chore):
            receipts = await bus.send_all(map(kind, range(len(faults))))
            outcomes = [await bus.wait(each, timeout=10) for each in receipts]
            assert [each.status for each in outcomes] == ["failed"] * (len(faults) - 1) + ["rejected"]
            errors = [error for each in outcomes for error in each.errors.values()]
            assert "surrogate" in errors[0]
            assert "Unprintable" in errors[2]
            assert "its own" in errors[3]


@dataclass
class Count(Command[int]):
    n: int


async def test_a_result_that_cannot_be_stored_fails_the_attempt(app, url):
    results = [object(), "x" * 5_000_000, "\ud800"]

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, "l")).emit(Entered(1))
        return results[command.n]

    @app.handler(retry=ONCE)
    async def count(command: Count):
        return "seven"

    @app.handler(retry=ONCE)
    async def note(event: Noted):
        return object()  # nobody reads an event handler's result

    async with app.run(url) as bus:
        for receipt in await bus.send_all([*map(Job, range(len(results))), Count(1)]):
            outcome = await bus.wait(receipt)
            assert outcome.status == "failed"
            assert "result" in "".join(outcome.errors.values())
        assert await entries(bus, "l") == []
        assert (await bus.wait(await bus.publish(Noted()))).status == "done"


async def test_a_routing_error_is_a_dead_letter_that_takes_its_keys_when_retried(app, url, gate):
    keys = {1: ["k"], 2: "k", 3: [str(n) for n in range(10_001)]}

    @app.handler(keys=lambda job: keys[job.n])
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url) as bus, App("till").connect(url) as till:
        missing, _, bare, many = await till.send_all(map(Job, range(4)))
        await gate.reached_by(1)
        assert "list of str" in (await reaches(bus, bare, "dead")).error
        assert "10,000" in (await reaches(bus, many, "dead")).error
        dead = await reaches(bus, missing, "dead")
        assert "KeyError" in dead.error

        keys[0] = ["k"]
        with pytest.raises(Conflict, match="later work on its key 'k'"):
            await bus.admin.retry(dead.id)
        await bus.admin.retry(dead.id, out_of_order=True)
        assert list((await reaches(bus, missing, "waiting")).keys) == ["k"]
        gate.lift()
        assert (await bus.wait(missing)).status == "done"
    assert gate.arrived == [1, 0]


@pytest.mark.parametrize("options", [{}, {"keys": keys_of}], ids=["no keys", "keys"])
async def test_a_message_that_cannot_be_read_is_a_dead_letter(app, url, options):
    @dataclass
    class Garbled(Command, name="Job"):
        n: str

    @app.handler(retry=THRICE, **options)
    async def job(command: Job):
        return command.n

    async with app.run(url) as bus, App("till").connect(url) as till:
        bad, good = await till.send(Garbled("one")), await bus.send(Job(2))
        assert "Cannot read Job" in (await bus.wait(bad)).errors["shop.job"]
        assert (await bus.wait(good)).result == 2


async def test_offenders_cost_their_neighbours_in_a_batch_nothing(app, url):
    together, runs = asyncio.Barrier(12), []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        runs.append(command.n)
        (await ctx.load(Ledger, str(command.n))).emit(Entered(command.n))
        await together.wait()
        if command.n == 3:
            raise ValueError("broke")
        if command.n == 7:
            ctx.send(Chore(), id="taken")

    async with app.run(url, concurrency=12) as bus:
        await bus.send(Chore(1), id="taken")
        receipts = await bus.send_all(map(Job, range(12)))
        failed = [n for n, each in enumerate(receipts) if (await bus.wait(each)).status == "failed"]
        unsaved = [n for n in range(12) if await entries(bus, str(n)) != [n]]
    assert failed == unsaved == [3, 7]
    assert sorted(runs) == list(range(12))
