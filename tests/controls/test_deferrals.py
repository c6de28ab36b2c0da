"""RetryLater: a delivery runs again later, with its keys and all its attempts, until it gives up."""

import asyncio
import copy
from dataclasses import dataclass
from datetime import timedelta

import pytest

from postroom import (
    CommandFailed,
    ConfigurationError,
    Context,
    Limit,
    Retry,
    RetryLater,
    RoutingSlip,
    Saga,
    starts,
)
from postroom.testing import Harness
from tests.support.bus import ONCE, Job, Noted, keys_of, reaches


@dataclass
class Parcel:
    label: str = ""


async def record_of(bus, receipt):
    return (await bus.admin.trace(receipt))[0]


def seconds_of(times):
    return [(each - times[0]).total_seconds() for each in times]


async def test_it_drops_the_work_keeps_the_keys_and_uses_no_attempt(app, url):
    ran, times = [], []

    @app.handler(keys=keys_of, retry=ONCE)
    def job(command: Job, ctx: Context) -> None:
        ran.append(command.n)
        ctx.publish(Noted(command.n))
        if command.n == 1:
            times.append(ctx.now)
            if len(times) < 4:
                raise RetryLater(timedelta(minutes=1), "The report is not ready.")

    async with Harness(app, url=url) as harness:
        first, second = await harness.send(Job(1, ["k"])), await harness.send(Job(2, ["k"]))
        await harness.send(Job(3, ["other"]))
        record = await record_of(harness, first)
        assert (record.status, record.attempts, record.error) == ("deferred", 0, "The report is not ready.")
        assert (await record_of(harness, second)).blocked_by == [record.id]
        await harness.advance(179)
        assert harness.messages(Noted) == [Noted(3)]
        await harness.advance(1)
        assert (await harness.outcome(first)).status == "done"
    assert ran == [1, 3, 1, 1, 1, 2]
    assert seconds_of(times) == [0, 60, 120, 180]
    assert harness.messages(Noted) == [Noted(3), Noted(1), Noted(2)]


async def test_drain_leaves_it_and_status_and_a_timeout_name_it(app, url):
    @app.handler
    async def job(command: Job) -> None:
        raise RetryLater(3600, "The bank is closed.")

    async with app.connect(url) as bus:
        receipt = await bus.send(Job())
        await bus.drain(timeout=20)
        status = await bus.admin.status()
        assert (status.backlog, status.handlers[0].states["deferred"]) == (1, 1)
        with pytest.raises(TimeoutError, match=r"deferred for shop\.job, runs again at .*The bank is closed"):
            await bus.wait(receipt, timeout=0)


async def test_a_worker_runs_it_again_by_itself_also_from_a_task_group(app, url):
    calls = []

    async def ask():
        raise RetryLater(0.01)

    @app.handler(retry=ONCE)
    async def job(command: Job) -> int:
        calls.append(command.n)
        if len(calls) < 3:
            async with asyncio.TaskGroup() as group:
                group.create_task(ask())
        return len(calls)

    async with app.run(url) as bus:
        assert await bus.call(Job()) == 3


@pytest.mark.parametrize(("delay", "runs"), [(50, [0, 50, 100]), (40, [0, 40, 80]), (9999, [0])])
async def test_it_gives_up_on_time_and_an_operators_retry_starts_afresh(app, url, delay, runs):
    times = []

    @app.handler
    async def job(command: Job, ctx: Context) -> None:
        times.append(ctx.now)
        raise RetryLater(delay, "No stock.", give_up=100)

    async with Harness(app, url=url, allow_failures=True) as harness:
        receipt = await harness.send(Job())
        for _ in range(2):
            await harness.advance(99)
            assert (await record_of(harness, receipt)).status == "deferred"
            await harness.advance(1)
            [letter] = await harness.admin.dead_letters()
            assert "give_up" in letter.error and letter.error.endswith("The last reason: No stock.")
            assert seconds_of(times) == runs
            times.clear()
            await harness.admin.retry(letter.id)
    assert [each.status for each in harness.messages(CommandFailed)] == ["failed"] * 2


async def test_a_failure_between_deferrals_does_not_move_the_time_to_give_up(app, url):
    errors = iter([RetryLater(10, give_up=25), OSError(), RetryLater(10, give_up=25)])

    @app.handler(retry=Retry(2, delay=10))
    async def job(command: Job) -> None:
        raise next(errors)

    async with Harness(app, url=url, allow_failures=True) as harness:
        receipt = await harness.send(Job())
        await harness.advance(25)
        assert "give_up" in (await harness.outcome(receipt)).errors["shop.job"]


async def test_by_default_it_gives_up_after_a_day_and_with_none_never(app):
    @app.handler
    async def job(command: Job) -> None:
        raise RetryLater(40_000, give_up=None) if command.n else RetryLater(40_000)

    async with Harness(app, allow_failures=True) as harness:
        receipts = await harness.send_all([Job(0), Job(1)])
        await harness.advance(timedelta(days=1))
        assert [(await record_of(harness, each)).status for each in receipts] == ["dead", "deferred"]


async def test_a_saga_keeps_its_state_unchanged_meanwhile(app, url):
    tries = []

    @app.saga(retry=ONCE)
    @dataclass
    class Waiting(Saga):
        count: int = 0

        @starts(by="n")
        def begin(self, event: Noted) -> None:
            self.count += 1
            tries.append(self.count)
            if len(tries) == 1:
                raise RetryLater(5)

    async with Harness(app, url=url) as harness:
        await harness.publish(Noted(1))
        await harness.publish(Noted(1))
        assert tries == [1]
        await harness.advance(5)
    assert tries == [1, 1, 2]


async def test_an_activity_waits_and_its_slip_completes_fails_or_is_cancelled(app, url):
    ready = set()

    @app.activity("app://ship", retry=ONCE)
    async def ship(parcel: Parcel) -> None:
        if parcel.label not in ready:
            raise RetryLater(60, "No van.", give_up=90)

    async with Harness(app, url=url, allow_failures=True) as harness:
        slips = [await harness.slips.start(Parcel(label), RoutingSlip([ship])) for label in "abc"]
        await harness.slips.cancel(slips[2], reason="Not wanted.")

        async def states():
            return [(await harness.slips.get(each)).status for each in slips]

        assert await states() == ["running", "running", "failed"]
        assert (await harness.admin.status()).backlog == 2
        ready.add("a")
        await harness.advance(90)
        assert await states() == ["completed", "failed", "failed"]
        assert "No van." in (await harness.slips.get(slips[1])).failure.reason


async def test_a_transport_defers_a_forward_and_a_remote_step(app, url):
    class Busy:
        calls = 0

        async def send(self, address, body, headers):
            self.calls += 1
            if self.calls <= 2:
                raise RetryLater(30, "Too many requests.")
            return b"{}"

    app.transport("busy://", Busy())
    app.forward(Noted, to="busy://there", retry=ONCE)
    async with Harness(app, url=url) as harness:
        receipts = [
            await harness.publish(Noted()),
            await harness.slips.start(Parcel(), RoutingSlip(["busy://there"])),
        ]
        assert [(await record_of(harness, each)).status for each in receipts] == ["deferred"] * 2
        await harness.advance(30)
        assert [(await record_of(harness, each)).status for each in receipts] == ["done"] * 2


async def test_a_limit_that_is_not_the_handlers_own_is_refused(app, sqlite_url):
    @app.handler(limits=[Limit("mail", concurrency=1)])
    async def job(command: Job) -> None:
        raise RetryLater(1, limit=Limit("bank", rate=1))

    async with app.run(sqlite_url) as bus:
        record = await reaches(bus, await bus.send(Job()), "dead")
    assert "Limit('bank', rate=1, per=1), which is not its own. Its limits are [Limit('mail'" in record.error


@pytest.mark.parametrize(
    ("delay", "options", "text"),
    [
        ("120", {}, "delay must be a number of seconds"),
        (-1, {}, "zero or more"),
        (float("inf"), {}, "at most 100 years"),
        (1, {"give_up": "never"}, "give_up must be a number of seconds"),
        (1, {"limit": "bank"}, "must be a Limit"),
    ],
)
def test_a_bad_argument_is_refused(delay, options, text):
    with pytest.raises(ConfigurationError, match=text):
        RetryLater(delay, **options)


def test_it_can_be_copied_as_a_process_pool_does():
    again = copy.deepcopy(RetryLater(5, "Busy.", limit=Limit("bank", rate=1), give_up=None))
    assert (again.delay, str(again), again.limit, again.give_up) == (5, "Busy.", Limit("bank", rate=1), None)
