"""Limits bound starts across handlers and workers, and what waits for one costs nothing."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from itertools import pairwise

import pytest

from postroom import App, Command, Context, Failed, Limit, Retry, RetryLater, RoutingSlip, Saga, starts
from postroom.testing import Harness
from tests.support import eventually
from tests.support.bus import ONCE, Chore, Job, Noted, keys_of, reaches


@dataclass
class Charge(Command):
    tenant: str
    n: int = 0


@dataclass
class Parcel:
    tenant: str


class Meter:
    """The most that have run at once, under each name."""

    def __init__(self):
        self.now, self.most = Counter(), Counter()

    @contextmanager
    def running(self, *names):
        self.now.update(names)
        self.most |= self.now
        try:
            yield
        finally:
            self.now.subtract(names)


def seconds_of(times):
    return [round((each - times[0]).total_seconds(), 2) for each in times]


async def limited(bus):
    return {each.name: dict(each.limited) for each in (await bus.admin.status()).handlers if each.limited}


async def test_a_concurrency_holds_across_handlers_and_workers_and_is_used(app, url):
    limit, meter = Limit("bank", concurrency=3), Meter()

    async def work(command):
        with meter.running("bank"):
            await eventually(lambda: meter.most["bank"] >= 3, interval=0.002)
            await asyncio.sleep(0.002)

    @app.handler(limits=[limit])
    async def job(command: Job) -> None:
        await work(command)

    @app.handler(limits=[limit])
    async def chore(command: Chore) -> None:
        await work(command)

    async with AsyncExitStack() as stack:
        bus, *_ = [await stack.enter_async_context(app.run(url)) for _ in range(3)]
        await bus.send_all([*map(Job, range(20)), *map(Chore, range(20))])
        await bus.drain(timeout=20)
        assert (await bus.admin.status()).backlog == 0
    assert meter.most == {"bank": 3}


async def test_what_waits_keeps_its_keys_holds_no_slot_and_is_named(app, url, gate):
    @app.handler(limits=[Limit("bank", concurrency=1, by="tenant")], keys=lambda each: [f"k{each.n}"])
    async def charge(command: Charge) -> None:
        await gate.hold((command.tenant, command.n))

    @app.handler(keys=keys_of)
    async def job(command: Job) -> None: ...

    async with app.run(url, concurrency=4) as bus:
        receipts = await bus.send_all(Charge("acme", n) for n in range(10))
        await gate.reached_by(("acme", 0))
        await bus.call(Job())
        behind = await reaches(bus, await bus.send(Job(1, ["k5"])), "waiting")
        [waiter] = await bus.admin.trace(receipts[5])
        assert (waiter.status, waiter.attempts, behind.blocked_by) == ("ready", 0, [waiter.id])
        assert await limited(bus) == {"shop.charge": {"bank": 9}}
        with pytest.raises(TimeoutError, match="waits for the limit 'bank' for 'acme'"):
            await bus.wait(receipts[5], timeout=0)
        with pytest.raises(TimeoutError, match=r"10 for shop\.charge \(9 wait for the limit 'bank'\)"):
            await bus.drain(timeout=0.01)
        await bus.send(Charge("other", 10))
        await gate.reached_by(("other", 10))
        assert len(gate.arrived) == 2
        gate.lift()
        await bus.drain(timeout=20)
        assert await limited(bus) == {}
    assert [n for tenant, n in gate.arrived if tenant == "acme"] == list(range(10))


async def test_one_that_needs_two_limits_holds_neither_while_it_waits_and_does_not_starve(app, url):
    a, b, meter, ran = Limit("a", concurrency=1), Limit("b", concurrency=1), Meter(), []

    async def work(*names):
        with meter.running(*names):
            ran.append("".join(names))
            await asyncio.sleep(0.002 if names == ("a",) else 0.003)

    @app.handler(limits=[a])
    async def job(command: Job) -> None:
        await work("a")

    @app.handler(limits=[b])
    async def chore(command: Chore) -> None:
        await work("b")

    @app.handler(limits=[b, a])
    async def charge(command: Charge) -> None:
        await work("a", "b")

    async with app.run(url) as bus:
        await bus.send_all([Job(), Chore(), Charge("acme"), *[Job(), Chore()] * 15])
        await bus.drain(timeout=20)
    assert meter.most == {"a": 1, "b": 1}
    assert len(ran) == 33 and ran.index("ab") <= 4


async def test_freed_room_goes_to_the_highest_priority(app, url, gate):
    @app.handler(limits=[Limit("bank", concurrency=1)])
    async def job(command: Job) -> None:
        await gate.hold(command.n)

    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(4)))
        await gate.reached_by(0)
        await reaches(bus, await bus.send(Job(9), priority=1), "ready")
        gate.lift()
        await bus.drain(timeout=20)
    assert gate.arrived == [0, 9, 1, 2, 3]


async def test_a_thread_that_hangs_past_its_timeout_keeps_its_place(app, url, gate):
    loop = asyncio.get_running_loop()

    @app.handler(limits=[Limit("bank", concurrency=1)], timeout=0.05, retry=ONCE)
    def job(command: Job) -> None:
        asyncio.run_coroutine_threadsafe(gate.hold(command.n), loop).result()

    async with app.run(url) as bus:
        try:
            first, second = await bus.send_all([Job(0), Job(1)])

            async def is_reported():
                return any(each.error for each in await bus.admin.trace(first))

            await eventually(is_reported)
            assert [(await bus.admin.trace(each))[0].status for each in (first, second)] == [
                "running",
                "ready",
            ]
        finally:
            gate.lift()
        await gate.reached_by(1)


async def test_a_rate_paces_each_value_by_itself_and_counts_reruns(app, url):
    times = {"a": [], "b": []}

    @app.handler(limits=[Limit("bank", rate=2, per=60, by="tenant")], retry=Retry(2, delay=0))
    async def charge(command: Charge, ctx: Context) -> None:
        times[command.tenant].append(ctx.now)
        if command.tenant == "b" and ctx.attempt == 1:
            raise OSError

    async with Harness(app, url=url) as harness:
        await harness.send_all([*(Charge("a", n) for n in range(5)), Charge("b", 0), Charge("b", 1)])
        assert (await harness.admin.status()).backlog == 0
    assert seconds_of(times["a"]) == [0, 30, 60, 90, 120]
    assert seconds_of(times["b"]) == [0, 30, 60, 90]


async def test_drain_waits_out_a_rate_on_several_workers(app, url):
    times = []

    @app.handler(limits=[Limit("bank", rate=1, per=0.05)])
    async def job(command: Job, ctx: Context) -> None:
        times.append(ctx.now)

    async with app.run(url) as bus, app.run(url):
        receipts = await bus.send_all(map(Job, range(6)))
        await bus.drain(timeout=20)
        sent = (await bus.admin.trace(receipts[0]))[0].envelope.created_at
    assert len(times) == 6
    # Only a lower bound, which no slowness can break.
    assert all((each - sent).total_seconds() >= 0.05 * n - 0.01 for n, each in enumerate(times))


async def test_sagas_activities_and_forwards_share_a_limit(app, url):
    limits, times = [Limit("partner", rate=1, per=10)], []

    class Partner:
        async def send(self, address, body, headers):
            times.append(harness.now)

    app.transport("partner://", Partner())
    app.forward(Job, to="partner://there", limits=limits)

    @app.saga(limits=limits)
    @dataclass
    class Telling(Saga):
        @starts
        def begin(self, event: Noted, ctx: Context) -> None:
            times.append(ctx.now)

    @app.activity("app://ship", limits=limits)
    async def ship(parcel: Parcel, ctx: Context) -> None:
        times.append(ctx.now)

    async with Harness(app, url=url) as harness:
        await harness.send_all([Job(), Noted()])
        await harness.slips.start(Parcel("acme"), RoutingSlip([ship, ship]))
    assert len(times) == 4
    assert all((later - each).total_seconds() >= 10 for each, later in pairwise(times))


async def test_retry_later_closes_its_limit_for_its_value_and_that_is_a_timer(app, url):
    limit, ran = Limit("bank", concurrency=1, by="tenant"), []

    @app.handler(limits=[limit])
    async def charge(command: Charge) -> None:
        ran.append((command.tenant, command.n))
        if len(ran) == 1:
            command.tenant = "changed"
            raise RetryLater(120, "429", limit=limit)

    async with Harness(app, url=url) as harness:
        start = harness.now
        await harness.send(Charge("a", 0))
        waiter, _ = await harness.send_all([Charge("a", 1), Charge("b", 2)])
        assert (ran, harness.now) == ([("a", 0), ("b", 2)], start)
        with pytest.raises(
            TimeoutError, match=r"the limit 'bank' for 'a', which a deferral has closed until"
        ):
            await harness.wait(waiter, timeout=0)
        await harness.advance(119)
        assert len(ran) == 2
        await harness.advance(1)
        assert sorted(ran[2:]) == [("a", 0), ("a", 1)]


async def test_what_was_admitted_just_before_a_limit_was_closed_does_not_start(app, url):
    limit, ran = Limit("bank", concurrency=5), []

    @app.handler(limits=[limit])
    async def job(command: Job) -> None:
        ran.append(command.n)
        raise RetryLater(3600, limit=limit)

    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(5)))
        await bus.drain(timeout=20)
        assert (ran, await limited(bus)) == ([0], {"shop.job": {"bank": 4}})


async def test_drain_leaves_what_a_deferral_has_closed_and_says_so(app, url, caplog):
    limit = Limit("bank", concurrency=1)

    @app.handler(limits=[limit])
    async def job(command: Job) -> None:
        raise RetryLater(3600, limit=limit)

    async with app.connect(url) as bus:
        await bus.send_all(map(Job, range(3)))
        await bus.drain(timeout=20)
        assert await limited(bus) == {"shop.job": {"bank": 2}}
    assert "shop.job has closed the limit 'bank' for 3600 s" in caplog.text


async def test_the_harness_gives_up_on_a_rate_that_never_catches_up(app, monkeypatch):
    monkeypatch.setattr("postroom.testing.clock.MAX_JUMPS", 10)

    @app.handler(limits=[Limit("bank", rate=1)])
    async def job(command: Job, ctx: Context) -> None:
        if command.n:
            ctx.send(command)

    async with Harness(app) as harness:
        await harness.send_all([Job(0)] * 35)
        assert (await harness.admin.status()).backlog == 0
        with pytest.raises(Failed, match="the limit 'bank'"):
            await harness.send(Job(1))


async def test_the_harness_is_not_stopped_by_room_that_is_kept_for_a_paced_waiter(app, url):
    slow, single, ran = Limit("slow", rate=1, per=60), Limit("single", concurrency=1), []

    @app.handler(limits=[single])
    async def job(command: Job) -> None:
        ran.append(command)

    @app.handler(limits=[slow])
    async def chore(command: Chore) -> None:
        ran.append(command)

    @app.handler(limits=[slow, single])
    async def charge(command: Charge) -> None:
        ran.append(command)

    async with Harness(app, url=url) as harness:
        await harness.send_all([Job(), Chore(), Charge("acme")] * 4)
    assert len(ran) == 12


async def test_two_that_keep_room_in_each_others_limit_do_not_deadlock(app, url):
    paced, single, ran = Limit("paced", concurrency=1, rate=1, per=10), Limit("single", concurrency=1), []

    @app.handler(limits=[single], priority=3)
    async def chore(command: Chore) -> None: ...

    @app.handler(limits=[paced, single], priority=2)
    async def charge(command: Charge) -> None:
        ran.append(command.tenant)

    @app.handler(limits=[paced], priority=1)
    async def job(command: Job, ctx: Context) -> None:
        ctx.send(Charge("urgent"), priority=9, delay=1)

    # The first charge waits for `single` and then for `paced`, and the urgent one the other way round.
    async with Harness(app, url=url) as harness:
        await harness.send_all([Chore(), Charge("first"), Job()])
    assert sorted(ran) == ["first", "urgent"]


async def test_a_batch_that_is_to_fill_is_named_and_the_harness_moves_its_clock_for_it(app, url):
    @app.handler(batch=10, batch_wait=3600)
    async def jobs(commands: list[Job]) -> None: ...

    async with app.run(url) as bus:
        receipt, _ = await bus.send_all([Job(1), Job(2)])
        await reaches(bus, receipt, "ready")
        with pytest.raises(TimeoutError, match="waits for its batch to fill, until"):
            await bus.wait(receipt, timeout=0)
        with pytest.raises(TimeoutError, match=r"2 for shop\.jobs \(2 wait for a batch to fill\)"):
            await bus.drain(timeout=0.01)
    async with Harness(app, url=url) as harness:
        assert (await harness.outcome(receipt)).status == "done"


def release(limit, work):
    app = App("shop")
    app.handler(limits=[limit] if limit else [], name="shop.job")(work)
    return app


@pytest.mark.parametrize("later", [Limit("bank", concurrency=3), Limit("other", concurrency=3), None])
async def test_a_deploy_that_raises_or_removes_a_limit_frees_its_backlog(url, gate, later):
    async def quick(command: Job) -> None: ...

    async def held(command: Job) -> None:
        await gate.hold(command.n)

    async with release(Limit("bank", rate=1, per=3600), quick).run(url) as bus:
        receipts = await bus.send_all(map(Job, range(4)))
        await bus.wait(receipts[0])
        await eventually(lambda: limited(bus))
    async with release(later, held).run(url) as bus:
        await gate.reached_by(1, 2, 3)
        gate.lift()
        await bus.drain(timeout=20)


async def test_a_rate_outlasts_a_restart_beside_another_app(url):
    async def job(command: Job) -> None: ...

    app, other = release(Limit("bank", rate=1, per=3600), job), App("other")

    @other.handler
    async def chore(command: Chore) -> None: ...

    async with app.run(url) as bus:
        first, second = await bus.send_all([Job(0), Job(1)])
        await bus.wait(first)
    async with other.run(url) as neighbour:
        await neighbour.call(Chore())
        async with app.run(url) as bus:
            await bus.call(Chore())
            with pytest.raises(TimeoutError, match="'bank', whose rate allows the next start at"):
                await bus.wait(second, timeout=0.05)


@pytest.mark.parametrize("earlier", [Limit("bank", concurrency=5), None])
async def test_a_deploy_that_lowers_or_adds_a_limit_holds_its_backlog_to_it(url, earlier):
    meter = Meter()

    async def job(command: Job) -> None:
        with meter.running("bank"):
            await asyncio.sleep(0.005)

    async with release(earlier, job).connect(url) as bus:
        await bus.admin.pause("shop.job")
        await bus.send_all(map(Job, range(6)))
        await bus.drain(timeout=20)
        await bus.admin.resume("shop.job")
    async with release(Limit("bank", concurrency=1), job).run(url) as bus:
        await bus.drain(timeout=20)
        assert (await bus.admin.status()).backlog == 0
    assert meter.most == {"bank": 1}


async def test_a_failing_by_makes_a_dead_letter_whose_retry_is_limited(app, url):
    tenants, times = {}, []

    @app.handler(limits=[Limit("bank", rate=1, per=60, by=lambda command: tenants["all"])])
    async def job(command: Job, ctx: Context) -> None:
        times.append(ctx.now)

    async with Harness(app, url=url, allow_failures=True) as harness:
        await harness.send_all([Job(0), Job(1)])
        letters = await harness.admin.dead_letters()
        assert [each.error for each in letters] == ["KeyError: 'all'"] * 2
        tenants["all"] = "acme"
        for letter in letters:
            await harness.admin.retry(letter.id)
    assert len(times) == 2 and seconds_of(times)[1] >= 60
