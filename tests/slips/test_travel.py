"""Slips that go forward."""

import asyncio
from dataclasses import dataclass, field
from decimal import Decimal

import pytest

from postroom import (
    App,
    Command,
    Conflict,
    Context,
    Event,
    Route,
    RoutingSlip,
    Saga,
    SlipCompleted,
    SlipFailed,
    handles,
    starts,
)
from postroom.testing import Harness
from tests.support.bus import reaches
from tests.support.slips import Parcel, Picked, Shop, ending


@dataclass
class Dispatch(Command):
    order: str


@dataclass
class Paid(Event):
    order: str


async def test_a_document_travels_its_routes_and_each_is_stamped(app, url):
    a, _, c, done = app.steps(["a", "b", "c", "done"])
    async with Harness(app, url=url) as bus:
        routes = [a, "app://b", Route(c.uri, "The last")]
        receipt = await bus.slips.start(Parcel(), RoutingSlip(routes, on_complete=done), actor="web")
        slip = await bus.slips.get(receipt.id)
        assert (slip.status, slip.document["marks"], slip.uri) == ("completed", ["a", "b", "c", "done"], None)
        assert [(each.uri, each.description, each.completed_at) for each in slip.routes] == [
            ("app://a", "", bus.now),
            ("app://b", "", bus.now),
            ("app://c", "The last", bus.now),
        ]
        assert bus.messages(SlipCompleted) == [SlipCompleted(receipt.id, slip.document)]
        trace = await bus.admin.trace(receipt)
        assert [each.handler for each in trace] == ["app://a", "app://b", "app://c", "app://done"]
        assert {each.envelope.actor for each in trace} == {"web"}


async def test_a_slip_is_there_at_once_and_waits_visibly_for_a_worker_that_knows_its_route(app, url):
    app.step("a")
    async with App("till").connect(url) as till:
        receipt = await till.slips.start(Parcel(), RoutingSlip(["app://a", "app://b"]))
        assert (await till.slips.get(receipt.id)).uri == "app://a"
        assert (await till.admin.status()).handlers == []
        async with app.run(url) as bus:
            assert await ending(bus, receipt) == ("running", ["a"])
            with pytest.raises(TimeoutError, match=r"no live worker .* app://b"):
                await bus.wait(receipt, downstream=True, timeout=0.05)
        other = Shop()
        other.step("renamed", aliases=["app://b"])
        async with other.run(url) as bus:
            await bus.wait(receipt, downstream=True)
        assert [each.id for each in await till.slips.find(status="completed")] == [receipt.id]
        assert await till.slips.find(status="running") == []
        assert await till.slips.get("nothing") is None


async def test_a_document_keeps_exact_decimals_and_the_fields_that_an_activity_lacks(app, url):
    @dataclass
    class Label:
        order: str
        label: str = ""

    seen = []

    @app.activity("app://label")
    def label(document: Label) -> None:
        document.label = f"for {document.order}"

    @app.activity("app://plain")
    async def plain(document: dict) -> None:
        document["note"] = "\0 é"

    @app.activity("app://read")
    async def read(parcel: Parcel) -> None:
        seen.append(parcel)

    parcel = Parcel("A1", ["x"], Decimal("999999999999.99999"))
    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(parcel, RoutingSlip([label, plain, read]))
        document = (await bus.slips.get(receipt.id)).document
    assert seen == [parcel]
    assert (document["label"], document["note"], document["total"]) == ("for A1", "\0 é", str(parcel.total))


async def test_an_older_document_is_upcast_once_and_a_newer_one_waits(url):
    @dataclass
    class Old(Event, name="Order"):
        euros: int

    @dataclass
    class New(Event, name="Order", version=2):
        cents: int

        @classmethod
        def upcast(cls, data, version):
            return {"cents": data["euros"] * 100}

    app = App("shop")

    @app.activity("app://tip")
    async def tip(order: New) -> None:
        order.cents += 1

    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Old(3), RoutingSlip([tip, tip]))
        assert (await bus.slips.get(receipt.id)).document == {"cents": 302}

    former = App("shop")

    @former.activity(tip.uri, keys=lambda order: ["tips"])
    async def former_tip(order: Old) -> None: ...

    async with former.run(url) as bus:
        receipt = await bus.slips.start(New(300), RoutingSlip([tip]))
        assert "knows version 2 of Order" in (await reaches(bus, receipt, "retrying")).error


async def test_starting_again_with_an_id_changes_nothing(app, url):
    a, b = app.steps("ab")

    @app.handler
    async def dispatch(command: Dispatch, ctx: Context) -> None:
        for _ in range(2):
            ctx.start_slip(Parcel(), RoutingSlip([a, b]), id=command.order)

    async with app.run(url) as bus:
        receipts = await asyncio.gather(
            *(bus.slips.start(Parcel(), RoutingSlip([a, b]), id="A1") for _ in range(3))
        )
        assert sorted(each.duplicate for each in receipts) == [False, True, True]
        await bus.drain()
        await asyncio.gather(*(bus.call(Dispatch(order)) for order in ("A1", "A2", "A2")))
        for document, routes in [(Parcel("other"), [a, b]), (Parcel(), [a]), (Parcel(), [b, a])]:
            with pytest.raises(Conflict, match="'A1' was already used"):
                await bus.slips.start(document, RoutingSlip(routes), id="A1")
        assert await ending(bus, receipts[0]) == ("completed", ["a", "b"])
        assert sorted(app.calls) == ["a", "a", "b", "b"]
        assert [each.id for each in await bus.slips.find(cursor="A1")] == ["A2"]


async def test_a_step_revises_the_routes_after_it(app, url):
    b, c = app.steps("bc")

    @app.activity("app://sort")
    async def sort(parcel: Parcel, ctx: Context) -> None:
        ctx.slip.revise([c, c])
        parcel.marks += [route.uri for route in ctx.slip.routes]

    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([sort, b]))
        assert await ending(bus, receipt) == ("completed", ["app://sort", "app://c", "app://c", "c", "c"])


async def test_an_activity_holds_its_keys_while_it_runs(app, url):
    a = app.step("a", keys=lambda parcel: [parcel.order])
    app.gated = {"a"}
    async with app.run(url) as bus:
        receipts = [await bus.slips.start(Parcel(order), RoutingSlip([a])) for order in ("x", "x", "y")]
        await reaches(bus, receipts[2], "running")
        assert (await bus.admin.trace(receipts[1]))[0].status == "waiting"
        app.gate.lift()
        assert await ending(bus, receipts[1]) == ("completed", ["a"])


async def test_slips_of_a_serial_app_wait_for_people_without_blocking_it(url):
    app = Shop(serial=True)
    pick, a = app.pick(), app.step("a")
    async with Harness(app, url=url) as bus:
        held = await bus.slips.start(Parcel(), RoutingSlip([pick, a]))
        assert await ending(bus, await bus.slips.start(Parcel(), RoutingSlip([a]))) == ("completed", ["a"])
        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, Picked("7"), actor="ann")
        assert await ending(bus, held) == ("completed", ["pick", "bin 7", "a"])
        assert all(each.keys == ["postroom:serial:shop"] for each in await bus.admin.trace(held))


async def test_the_end_of_a_slip_reaches_the_saga_that_started_it_and_no_other(app, url):
    pick = app.pick()

    @dataclass
    class Boss(Saga):
        heard: list[str] = field(default_factory=list)

        @starts(by="order")
        async def paid(self, event: Paid, ctx: Context) -> None:
            ctx.send(Dispatch(event.order))

        @handles
        async def ended(self, event: SlipCompleted | SlipFailed) -> None:
            self.heard.append(type(event).__name__)

    @dataclass
    class Clerk(Saga):
        heard: list[str] = field(default_factory=list)

        @starts(by="order")
        async def dispatch(self, command: Dispatch, ctx: Context) -> None:
            ctx.start_slip(Parcel(), RoutingSlip([pick]), id=f"slip {self.id}")

        @handles
        async def ended(self, event: SlipCompleted | SlipFailed) -> None:
            self.heard.append(type(event).__name__)

    app.saga(Boss)
    app.saga(Clerk)
    async with Harness(app, url=url) as bus:
        await bus.send_all([Paid("1"), Paid("2")])
        [item] = await bus.worklist.find(slip_id="slip 1")
        await bus.worklist.complete(item.id, Picked("7"), actor="ann")
        await bus.slips.cancel("slip 2", reason="No stock")
        assert [each.state.heard for each in await bus.sagas.find(Clerk)] == [
            ["SlipCompleted"],
            ["SlipFailed"],
        ]
        assert [each.state.heard for each in await bus.sagas.find(Boss)] == [[], []]
