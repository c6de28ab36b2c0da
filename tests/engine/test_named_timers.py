"""timer=, timer_cap= and cancel(timer=)."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

import pytest

from postroom import Command, CommandFailed, Context, Failed, InvalidMessage, Reject, Retry, RoutingSlip
from postroom.testing import Harness
from tests.support import eventually
from tests.support.bus import Chore, Job, Noted, direct, keys_of, reaches, sql

LEFTOVERS = " UNION ALL ".join(
    f"SELECT seq FROM postroom.{table}" for table in ("unstarted_commands", "named_timers", "cancellations")
)


@dataclass
class Steer(Command):
    steps: list[int]  # it sets the timer for each, but 0 cancels it and -1 rejects


@pytest.fixture
def ran(app, gate):
    ran = []

    @app.handler(keys=keys_of)
    async def job(command: Job):
        ran.append(command.n)
        if command.n < 0:
            await gate.hold(command.n)

    @app.handler
    async def steer(command: Steer, ctx: Context):
        for n in command.steps:
            if n < 0:
                raise Reject("no")
            ctx.send(Job(n), timer="t", delay=10) if n else ctx.cancel(timer="t")

    return ran


async def status(bus, receipt):
    outcome = await bus.outcome(receipt)
    return outcome and outcome.status


async def test_a_timer_moves_its_deadline_either_way_and_leaves_other_names(app, url, ran):
    async with Harness(app, url=url) as bus:
        first = await bus.send(Job(1), timer="t", delay=10)
        await bus.send(Job(2), timer="other", delay=50)
        await bus.send(Job(3), timer="t", delay=100)
        await bus.advance(20)
        assert (ran, await status(bus, first)) == ([], "cancelled")
        await bus.send(Job(4), timer="t", at=bus.now + timedelta(seconds=1))
        await bus.advance(1000)
        assert (ran, bus.messages(CommandFailed)) == ([4, 2], [])
    assert sql(url, LEFTOVERS) == []


async def test_the_cap_counts_from_the_first_of_each_series(app, url, ran):
    async with Harness(app, url=url) as bus:
        for n in range(1, 10):
            await bus.send(Job(n), timer="t", delay=5, timer_cap=10)
            await bus.advance(3)
        assert ran == [4, 8]
        assert await bus.cancel(timer="t")
        await bus.cancel(await bus.send(Job(10), timer="t", delay=50))
        await bus.advance(30)
        await bus.send(Job(11), timer="t", delay=50, timer_cap=10)
        await bus.advance(9)
        assert ran == [4, 8]
        await bus.advance(1)
        assert ran == [4, 8, 11]


async def test_senders_that_never_pause_cannot_put_off_a_capped_timer(app, url, ran):
    sent = []

    async def has_run_twice():
        sent.append(await bus.send(Job(len(sent)), timer="t", delay=60, timer_cap=0.05))
        return len(ran) >= 2

    async with app.run(url) as bus:
        await eventually(has_run_twice, interval=0)
        assert ran == sorted(set(ran))


async def test_one_that_waits_in_the_log_is_replaced_with_no_worker(app, url, ran):
    async with app.connect(url) as bus:
        first = await bus.send(Job(1), id="first", timer="t")
        await bus.send(Job(2), timer="t")
        with pytest.raises(Failed, match="replaced"):
            await bus.call(Job(1), id="first", timer="t")
        assert await status(bus, first) == "cancelled"
        await bus.drain()
    assert ran == [2]


@pytest.mark.parametrize("by_handler", [False, True])
async def test_one_that_heads_a_line_while_paused_is_replaced_and_the_line_goes_on(app, url, ran, by_handler):
    @app.handler(keys=["k"])
    async def chore(command: Chore):
        ran.append("chore")

    async with Harness(app, url=url) as bus:
        await bus.admin.pause("shop.job")
        first = await bus.send(Job(1, ["k"]), timer="t")
        await bus.send(Chore())
        assert ran == []
        await (bus.send(Steer([2])) if by_handler else bus.send(Job(2), timer="t", delay=10))
        assert (ran, await status(bus, first)) == (["chore"], "cancelled")
        await bus.admin.resume("shop.job")
        await bus.advance(10)
        assert ran == ["chore", 2]


async def test_one_in_the_middle_of_a_line_is_replaced_and_one_that_runs_is_not(app, url, ran, gate):
    async with app.run(url) as bus:
        running = await bus.send(Job(-1, ["a"]), timer="t")
        await gate.reached_by(-1)
        assert not await bus.cancel(timer="t")
        waiting = await bus.send(Job(1, ["a", "b"]), timer="t")
        await bus.send(Job(2, ["a"]))
        behind = await bus.send(Job(3, ["b"]))
        await reaches(bus, behind, "waiting")
        await bus.send(Job(4, ["a"]), timer="t")
        await bus.wait(behind)
        gate.lift()
        await bus.drain()
        assert [await status(bus, each) for each in (running, waiting)] == ["done", "cancelled"]
    assert ran == [-1, 3, 2, 4]


async def test_one_that_has_started_is_not_replaced_while_it_waits_for_a_retry(app, url):
    @app.handler(retry=Retry(2, delay=3600))
    async def chore(command: Chore):
        raise RuntimeError

    async with app.run(url) as bus:
        first = await bus.send(Chore(), timer="t")
        await reaches(bus, first, "retrying")
        await bus.send(Chore(), timer="t", delay=60)
        assert await status(bus, first) is None


async def test_a_handler_sets_and_cancels_in_order_and_only_with_its_commit(app, url, ran):
    async with Harness(app, url=url) as bus:
        for steps in ([1, 2], [3, 0], [0, 4], [5, -1], [0, -1]):
            await bus.send(Job(9), timer="t", delay=10)
            await bus.send(Steer(steps))
            await bus.advance(10)
        assert ran == [2, 4, 9, 9]


async def test_sending_an_id_again_replaces_nothing(app, url, ran):
    async with Harness(app, url=url) as bus:
        for n in (1, 2, 1, 2):
            await bus.send(Job(n), id=f"job {n}", timer="t", delay=10)
        await bus.advance(10)
        assert ran == [2]


async def test_racing_senders_leave_exactly_one(app, url, ran):
    async with app.connect(url) as a, app.connect(url) as b, app.connect(url) as c:
        receipts = await asyncio.gather(
            *(bus.send(Job(n), timer="t", delay=n % 2 / 1000) for n in range(12) for bus in (a, b, c))
        )
        await eventually(lambda: _drained(a, ran))
        assert sorted([await status(a, each) for each in receipts]) == ["cancelled"] * 35 + ["done"]
    assert len(ran) == 1


async def _drained(bus, ran):
    await bus.drain()
    return ran


async def test_in_a_race_with_workers_each_either_runs_or_is_cancelled(app, url, ran):
    async def keep_sending(bus, numbers):
        return {n: await bus.send(Job(n, ["k"]), timer="t") for n in numbers}

    async with app.run(url) as a, app.run(url) as b:
        odd, even = await asyncio.gather(keep_sending(a, range(1, 60, 2)), keep_sending(b, range(0, 60, 2)))
        await a.drain()
        statuses = {n: await status(a, each) for n, each in (odd | even).items()}
    assert statuses == {n: "done" if n in ran else "cancelled" for n in range(60)}
    assert len(set(ran)) == len(ran) and {58, 59} & set(ran)
    assert sql(url, LEFTOVERS) == []


@pytest.mark.parametrize(("ending", "left"), [("COMMIT", 2), ("ROLLBACK", 1)])
@pytest.mark.parametrize("delay", [0, 5])
async def test_a_replacement_goes_with_the_callers_transaction(app, url, ran, ending, left, delay):
    async with Harness(app, url=url) as bus:
        await bus.admin.pause("shop.job")
        await bus.send(Job(1), timer="t", delay=delay)
        with direct(url) as connection:
            connection.execute("BEGIN")
            await bus.send(Job(2), timer="t", delay=5, using=connection)
            connection.execute(ending)
        await bus.admin.resume("shop.job")
        await bus.advance(5)
        assert ran == [left]


async def test_an_open_replacement_holds_up_no_line(app, postgres_url, ran):
    async with app.run(postgres_url) as bus:
        await bus.admin.pause("shop.job")
        first = await bus.send(Job(1, ["k"]), timer="t")
        behind = await bus.send(Job(2, ["k"]))
        with direct(postgres_url) as connection, connection.transaction():
            second = await bus.send(Job(3, ["k"]), timer="t", using=connection)
            await bus.admin.resume("shop.job")
            await bus.wait(behind)
        await bus.drain()
        assert [await status(bus, each) for each in (first, second)] == ["done", "done"]
    assert ran == [1, 2, 3]


async def test_pruning_removes_what_cancelled_timers_left(app, url, ran):
    async with Harness(app, url=url) as bus:
        await bus.admin.pause("shop.job")
        await bus.send(Job(1), timer="t")
        await bus.cancel(await bus.send(Job(2), timer="t", delay=10))
        await bus.advance(100)
        await bus.admin.prune(older_than=1)
    assert sql(url, f"{LEFTOVERS} UNION ALL SELECT seq FROM postroom.messages") == []


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda bus: bus.send(Job(), timer=""), "timer must have 1 to 255"),
        (lambda bus: bus.send(Job(), timer_cap=5), "Give timer too"),
        (lambda bus: bus.send(Job(), timer="t", timer_cap=-1), "timer_cap must be zero or more"),
        (lambda bus: bus.send(Job(), expires=float("inf")), "expires must end before"),
        (lambda bus: bus.publish(Noted(), timer="t"), "Noted is an event"),
        (lambda bus: bus.slips.start({}, RoutingSlip(["app://a/b"]), expires=1), "this is a slip"),
        (lambda bus: bus.cancel(), "either"),
        (lambda bus: bus.cancel("id", timer="t"), "either"),
        (lambda bus: bus.send_all([], timer="t"), "would replace one another"),
        (lambda bus: bus.send_all([], id="x"), "Give ids"),
        (lambda bus: bus.send_all([], dely=1), "Did you mean 'delay'"),
        (lambda bus: bus.send_all([Job(), Noted()], expires=1), r"messages\[1\]: expires is for a command"),
    ],
)
async def test_a_mistake_names_its_cause(app, sqlite_url, mistake, cause):
    async with app.connect(sqlite_url) as bus:
        with pytest.raises(InvalidMessage, match=cause):
            await mistake(bus)
    assert sql(sqlite_url, "SELECT * FROM postroom.messages") == []
