"""Runs that are given up, forgotten, cancelled again, or cancelled before or during a shutdown."""

import asyncio

import pytest

from postroom import App, Cancelled, Context, Flow, Hold, NotFound
from postroom.testing import Harness
from tests.support.bus import ONCE
from tests.support.timings import set_timings
from tests.workflows.shop import RECEIVES, Book, Called, Leg, Paid, Release, Trip, booked


def with_leg(app):
    @app.workflow(by="id", name="endings.leg")
    async def leg(command: Leg, flow: Flow):
        await booked(flow, "seat")
        await flow.sleep(3600)


@pytest.mark.parametrize(
    "child",
    [
        "behind the dead letter",
        *(pytest.param(each, marks=pytest.mark.long) for each in ("known", "not started")),
    ],
)
async def test_giving_a_run_up_cancels_its_children_and_withdraws_its_calls(app, shop, url, child):
    with_leg(app)

    @app.workflow(by="id", retry=ONCE)
    async def trip(command: Trip, flow: Flow):
        await booked(flow, "a")
        flow.call(Book("never"), delay=600)
        flow.call(Book("theirs"), id="theirs", delay=600)
        flow.call(Leg("l"), delay={"known": 0, "behind the dead letter": 20, "not started": 600}[child])
        await flow.sleep(10)
        raise ZeroDivisionError

    async with Harness(app, url=url, allow_failures=True) as bus:
        await bus.send(Book("theirs"), id="theirs", delay=600)
        receipt = await bus.send(Trip())
        await bus.advance(30)
        [dead] = await bus.admin.dead_letters()
        await bus.admin.discard(dead.id)
        await bus.advance(1000)
        assert (await bus.outcome(receipt)).status == "rejected"
        assert (await bus.admin.status()).timers.count == 0
        statuses = [each.status for each in await bus.workflows.find("endings.leg")]
    if child == "not started":
        assert (statuses, shop.log) == ([], ["a", "theirs"])
    else:
        assert (statuses, shop.log) == (["cancelled"], ["a", "seat", "-SEAT", "theirs"])


async def test_forgetting_a_workflow_ends_its_runs_so_that_they_are_pruned(url):
    log = []

    def release(*names):
        app = App("shop")
        with_leg(app)

        @app.handler
        async def handle(command: Book | Release):
            log.append(command)
            return "X" if isinstance(command, Book) else None

        async def trip(command: Trip, flow: Flow):
            flow.call(Book("never"), delay=600)
            await flow.all([flow.call(Leg("l")), flow.ask(Hold(), {}), flow.sleep(900)])

        if names:
            app.workflow(by="id", name=names[0], aliases=names[1:])(trip)
        return app

    async with Harness(release("endings.tour"), url=url) as bus:
        await bus.send(Trip())
        await bus.send(Leg("other"))
    async with Harness(release("endings.trip", "endings.tour"), url=url, start=bus.now) as bus:
        assert len(await bus.worklist.find()) == 1
    async with release().connect(url) as bare:
        await bare.admin.forget("endings.trip")
        assert (await bare.workflows.get("endings.tour", "t")).status == "rejected"
        assert await bare.worklist.find() == []
    async with release().run(url) as bus:
        await bus.drain()
        assert [each.status for each in await bus.workflows.find("endings.leg")] == ["cancelled", "running"]
        assert (await bus.admin.status()).timers.count == 1
        await bus.admin.prune(older_than=0)
        assert await bus.workflows.get("endings.tour", "t") is None
    assert log == [Book("seat"), Book("seat"), Release("X")]


@pytest.mark.parametrize("by", ["bus", "handler"])
async def test_a_later_cancel_raises_again_and_a_repeated_one_does_not(app, shop, harness, by):
    @app.workflow(by="id", receives=RECEIVES, name="endings.trip")
    async def trip(command: Trip, flow: Flow):
        await booked(flow, "a")
        try:
            await flow.receive(Paid)
        except Cancelled as cancelled:
            await flow.call(Book(cancelled.reason))
            await flow.receive(Called)

    @app.handler
    async def stop(command: Leg, ctx: Context):
        ctx.cancel_workflow(trip, "t", reason=command.id)

    async def cancel(reason):
        await (bus.workflows.cancel(trip, "t", reason=reason) if by == "bus" else bus.send(Leg(reason)))

    async with harness() as bus:
        receipt = await bus.send(Trip())
        await bus.admin.pause("endings.trip")
        await cancel("first")
        await cancel("repeat")
        await bus.admin.resume("endings.trip")
        await bus.advance(1 if by == "handler" else 0)
        assert (await bus.workflows.get(trip, "t")).waiting_for == ["the event shop.Called"]
        await cancel("later")
        assert [*(await bus.wait(receipt)).errors.values()] == ["later"]
    assert shop.log == ["a", "first", "-A"]


async def test_cancelling_withdraws_a_delayed_command_that_has_the_id_of_its_run(app, shop, url):
    with_leg(app)

    @app.workflow
    async def trip(command: Trip, flow: Flow):
        await flow.call(Book("a"))

    async with Harness(app, url=url) as bus:
        receipts = [await bus.send(Trip(), delay=60), await bus.send(Leg("l"), id="l", delay=60)]
        other = await bus.send(Leg("m"), delay=60)
        for workflow, id in (trip, other.id), ("endings.leg", other.id), ("endings.leg", "m"):
            with pytest.raises(NotFound):
                await bus.workflows.cancel(workflow, id, reason="No.")
        assert await bus.workflows.cancel(trip, receipts[0].id, reason="No.")
        assert await bus.workflows.cancel("endings.leg", "l", reason="No.")
        await bus.advance(60)
        assert [(await bus.outcome(each)).status for each in receipts] == ["cancelled"] * 2
    assert shop.log == ["seat"]


async def test_a_call_that_a_shutdown_cut_off_is_not_withdrawn_but_undone(app, url):
    log, began = [], asyncio.Event()

    @app.handler(name="book")
    async def book(command: Book) -> str:
        log.append(command.what)
        if not began.is_set():
            began.set()
            await asyncio.Event().wait()
        return "A"

    @app.handler
    async def release(command: Release) -> None:
        log.append(f"-{command.code}")

    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        await booked(flow, "a")

    set_timings(app, shutdown_grace=0.01)
    async with app.run(url) as bus:
        await bus.send(Trip(), id="endings.trip")
        await began.wait()
        await bus.admin.pause("book")
    async with Harness(app, url=url) as bus:
        await bus.workflows.cancel(trip, "t", reason="No.")
        await bus.admin.resume("book")
        assert (await bus.wait("endings.trip")).status == "rejected"
    assert log == ["a", "a", "-A"]
