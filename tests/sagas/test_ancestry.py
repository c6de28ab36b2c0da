"""Finding the instance without `by`."""

import json
from dataclasses import asdict, dataclass

import pytest

from postroom import Command, CommandFailed, Context, Event, Reject, Saga, handles, starts
from postroom.model.ancestry import Reply
from postroom.slips.state import Origin
from tests.sagas.support import Add, Close, Noting, Open, Paid, notes
from tests.support.bus import ONCE, Chore, Job, Noted, statuses


@dataclass
class Charge(Command):
    order: str


@dataclass
class Answered(Event, Reply):
    note: str


@dataclass
class Charged(Event):
    note: str


async def test_saga_id_names_the_instance_and_a_bare_start_uses_its_own_id(app, url):
    @app.saga
    @dataclass
    class Order(Noting):
        @starts
        async def open(self, command: Open) -> None: ...

        @handles
        async def add(self, message: Add | Paid) -> int:
            self.notes.append(message.note)
            return 0

    @app.handler
    async def relay(command: Chore, ctx: Context) -> None:
        ctx.publish(Paid(note="relayed"))

    async with app.run(url) as bus:
        bare = await bus.send(Open())
        await bus.send(Open(), saga_id="x")
        await bus.send(Add(), saga_id=bare.id)
        await bus.publish(Paid(), saga_id="x")
        await bus.send(Chore(), saga_id="x")
        stray = await bus.publish(Paid())
        with pytest.raises(Reject, match="names no instance"):
            await bus.call(Add())
        assert await notes(bus, Order, bare.id) == ["add"]
        assert await notes(bus, Order, "x") == ["paid", "relayed"]
        assert await statuses(bus, stray) == {"Order": "dead"}


async def test_what_an_instance_causes_comes_back_to_that_run_alone(app, url, gate):
    saga_ids = []

    @app.saga
    @dataclass
    class Order(Noting):
        @starts(by="order", again=True)
        async def open(self, command: Open, ctx: Context) -> None:
            ctx.send(Chore())

        @handles(by="order")
        async def close(self, command: Close) -> None:
            self.complete()

        @handles
        async def noted(self, event: Noted, ctx: Context) -> None:
            self.notes.append(ctx.envelope.correlation_id)

    @app.handler
    async def chore(command: Chore, ctx: Context) -> None:
        ctx.send(Job())

    @app.handler
    async def job(command: Job, ctx: Context) -> None:
        saga_ids.append(ctx.envelope.saga_id)
        await gate.hold("job")
        ctx.publish(Noted())

    async with app.run(url) as bus:
        await bus.send_all([Open(), Close(), Open("b"), Open()], ids=["first", "close", "other", "second"])
        await bus.wait("second")
        gate.lift()
        assert [await notes(bus, Order), await notes(bus, Order, "b")] == [["second"], ["other"]]
    assert sorted(saga_ids) == ["a", "a", "b"]


async def test_a_sub_saga_that_a_partner_wakes_reports_to_its_parent(app, url):
    @app.saga
    @dataclass
    class Checkout(Noting):
        @starts(by="order")
        async def open(self, command: Open, ctx: Context) -> None:
            ctx.send(Charge(self.id))

        @handles
        async def charged(self, event: Charged) -> None:
            self.notes.append(event.note)

    @app.saga
    @dataclass
    class Payment(Saga):
        order: str = ""

        @starts
        async def charge(self, command: Charge) -> None:
            self.order = command.order

        @handles
        async def paid(self, event: Paid, ctx: Context) -> None:
            ctx.publish(Charged(f"for {self.order}"))
            self.complete()

    async with app.run(url) as bus:
        await bus.send_all([Open("a"), Open("b")])
        await bus.drain()
        payments = await bus.sagas.find(Payment)
        assert {each.id for each in payments}.isdisjoint("ab")
        for payment in payments:
            await bus.publish(Paid(), saga_id=payment.id)
        assert [await notes(bus, Checkout, id) for id in "ab"] == [["for a"], ["for b"]]


async def test_a_shared_sub_saga_answers_whoever_asked_last(app, url):
    @app.saga
    @dataclass
    class Checkout(Noting):
        @starts(by="order")
        async def open(self, command: Open, ctx: Context) -> None:
            ctx.send(Charge(self.id), saga_id="till")

        @handles
        async def charged(self, event: Charged) -> None:
            self.notes.append(event.note)

    @app.saga
    @dataclass
    class Till(Saga):
        @starts
        async def charge(self, command: Charge, ctx: Context) -> None:
            ctx.publish(Charged(f"{command.order} at {self.id}"))

    async with app.run(url) as bus:
        await bus.send_all([Open("a"), Open("b")])
        assert [await notes(bus, Checkout, id) for id in "ab"] == [["a at till"], ["b at till"]]


async def test_command_failed_reaches_only_the_instance_that_sent_the_command(app, url):
    @dataclass
    class Told(Noting):
        @handles
        async def failed(self, event: CommandFailed) -> None:
            self.notes.append(f"{event.command_name} {event.status}")

    @app.saga
    @dataclass
    class Checkout(Told):
        @starts(by="order")
        async def open(self, command: Open, ctx: Context) -> None:
            ctx.send(Charge(self.id))
            ctx.send(Chore())
            ctx.send(Close(), saga_id="elsewhere")

    @app.saga
    @dataclass
    class Payment(Told):
        @starts(by="order")
        async def charge(self, command: Charge, ctx: Context) -> None:
            ctx.send(Job())

    @app.handler
    async def chore(command: Chore, ctx: Context) -> None:
        ctx.send(Job())

    @app.handler(retry=ONCE)
    async def fail(command: Job | Close) -> None:
        raise Reject("no") if isinstance(command, Close) else RuntimeError("broken")

    async with app.run(url) as bus:
        await bus.send(Open())
        await bus.send(Job(), saga_id="a")
        assert await notes(bus, Checkout) == ["Close rejected"]
        assert await notes(bus, Payment) == ["Job failed"]


async def test_a_kept_origin_takes_a_reply_from_another_chain_to_the_instance_that_asked(app, url):
    origins = {}

    @app.saga
    @dataclass
    class Order(Noting):
        @starts(by="order")
        async def open(self, command: Open, ctx: Context) -> None:
            ctx.send(Charge("direct"))
            ctx.send(Chore())

        @handles
        async def told(self, event: Answered | Charged) -> None:
            self.notes.append(f"{type(event).__name__} {event.note}")

    @app.handler
    async def chore(command: Chore, ctx: Context) -> None:
        ctx.send(Charge("indirect"))

    @app.handler
    async def charge(command: Charge, ctx: Context) -> None:
        origins[command.order] = json.dumps(asdict(Origin.of(ctx.envelope)))

    async with app.run(url) as bus:
        await bus.wait(await bus.send(Open()), downstream=True)
        for how, origin in sorted(origins.items()):
            outbox = bus._runtime.outbox()
            outbox.lineage = Origin(**json.loads(origin)).lineage()
            assert [outbox.publish(kind(how), {}).saga_id for kind in (Answered, Charged)] == ["a", "a"]
            await bus._runtime.committer.commit(outbox.unit)
        assert await notes(bus, Order) == ["Answered direct", "Charged direct", "Charged indirect"]
