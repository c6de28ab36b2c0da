"""Timeouts reach one run of one instance, and never outlive it."""

from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

from postroom import Command, Context, Event, Failed, handles, starts
from tests.sagas.support import Close, Late, Noting, Open, Paid, notes
from tests.support.bus import ONCE, Chore, Noted, reaches, statuses


@dataclass
class Arm(Command[str]):
    delay: float
    order: str = "a"


@dataclass
class Disarm(Command):
    order: str = "a"


@pytest.fixture
def order(app):
    @app.saga
    @dataclass
    class Order(Noting):
        timer: str = ""

        @starts(by="order", again=True)
        async def arm(self, command: Arm, ctx: Context) -> str:
            self.timer = ctx.timeout(Late(), delay=command.delay)
            return self.timer

        @handles(by="order")
        async def disarm(self, command: Disarm, ctx: Context) -> None:
            ctx.cancel(self.timer)

        @handles(by="order")
        async def close(self, command: Close) -> None:
            self.complete()

        @handles(by="note")
        async def late(self, event: Late) -> None:
            self.notes.append(event.note)

    return Order


async def test_a_timeout_reaches_its_instance_alone(app, url, order):
    others = []

    @app.handler
    async def bystander(event: Late) -> None:
        others.append(event.note)

    @app.saga
    @dataclass
    class Eager(Noting):
        @starts
        async def late(self, event: Late) -> None: ...

    async with app.run(url) as bus:
        await bus.send(Arm(600, "late"))
        timer = await bus.call(Arm(0.02))
        await bus.wait(timer)
        assert await statuses(bus, timer) == {"Order": "done"}
        assert [await notes(bus, order), await notes(bus, order, "late")] == [["late"], []]
        await bus.publish(Late())
        await bus.drain()
        assert (others, len(await bus.sagas.find(Eager))) == (["late"], 1)


@pytest.mark.parametrize("how", ["ctx.cancel", "complete", "sagas.cancel"])
async def test_a_timeout_that_is_not_due_is_withdrawn(app, url, order, how):
    async with app.run(url) as bus:
        timer = await bus.call(Arm(600))
        if how == "sagas.cancel":
            await bus.sagas.cancel(order, "a")
        else:
            await bus.call(Close() if how == "complete" else Disarm())
        assert (await bus.outcome(timer)).status == "cancelled"


@pytest.mark.parametrize("between", [[Disarm()], [Close()], [Close(), Arm(600)]])
async def test_a_timeout_that_is_already_in_line_is_skipped(app, url, order, between):
    async with app.run(url) as bus:
        first, *_ = await bus.send_all([Arm(0), *between])
        await reaches(bus, (await bus.wait(first)).result, "skipped")
        assert await notes(bus, order) == []


async def test_a_timeout_at_a_time_and_one_set_by_the_last_step(app, url):
    @app.saga
    @dataclass
    class Order(Noting):
        @starts(by="order")
        def open(self, command: Open, ctx: Context) -> None:
            ctx.timeout(Late(), at=datetime(2001, 1, 1, tzinfo=UTC))

        @handles
        def late(self, event: Late, ctx: Context) -> None:
            self.notes.append(ctx.timeout(Late(), delay=600))
            self.complete()

    async with app.run(url) as bus:
        await bus.send(Open())
        [timer] = await notes(bus, Order)
        assert (await bus.outcome(timer)).status == "cancelled"


@pytest.mark.parametrize(
    ("event", "when", "error"),
    [
        (Paid(), {}, "Give the timeout a delay or an at"),
        (Paid(), {"delay": -1}, "zero or more"),
        (Paid(), {"at": datetime.fromisoformat("2030-01-01")}, "time zone"),
        (Close(), {"delay": 1}, "timeout takes an Event"),
        (Noted(), {"delay": 1}, "has no step for it"),
    ],
)
async def test_a_bad_timeout_names_its_cause(app, sqlite_url, event, when, error):
    @app.saga(retry=ONCE)
    @dataclass
    class Order(Noting):
        @starts
        async def open(self, message: Open | Paid, ctx: Context) -> None:
            ctx.timeout(event, **when)

    async with app.run(sqlite_url) as bus:
        with pytest.raises(Failed, match=error):
            await bus.call(Open())


async def test_only_a_saga_has_timeouts(app, sqlite_url):
    @app.handler(retry=ONCE)
    async def chore(command: Chore, ctx: Context) -> None:
        ctx.timeout(Late(), delay=1)

    async with app.run(sqlite_url) as bus:
        with pytest.raises(Failed, match="only a saga has timeouts"):
            await bus.call(Chore())


async def test_a_timeout_that_is_no_dataclass_is_told_so(app, sqlite_url):
    class Bare(Event):
        pass

    @app.saga(retry=ONCE)
    @dataclass
    class Order(Noting):
        @starts
        async def open(self, message: Open | Bare, ctx: Context) -> None:
            ctx.timeout(Bare(), delay=1)

    async with app.run(sqlite_url) as bus:
        with pytest.raises(Failed, match=r"Bare is neither .* Put @dataclass above it"):
            await bus.call(Open())
