"""Runs whose cancellation, timers and calls meet at an awkward moment."""

import gc
from contextlib import suppress

import pytest

from postroom import Flow, Reject
from tests.workflows.shop import RECEIVES, START, Book, Leg, Paid, Trip, booked


@pytest.mark.parametrize("how", ["cancelled", "lost"])
async def test_a_branch_gets_cancelled_once_and_cleans_up_to_the_end(app, shop, harness, how):
    async def sweep(flow):
        await flow.call(Book("sweep"))
        await flow.call(Book("mop"))

    async def leg(flow):
        try:
            await flow.sleep(3600)
        finally:
            await flow.all([sweep(flow)])
            await flow.call(Book("lock"))

    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        await booked(flow, "a")
        await flow.first(leg(flow), flow.sleep(60))
        raise Reject("Too late.")

    async with harness() as bus:
        receipt = await bus.send(Trip("t"))
        await (bus.advance(60) if how == "lost" else bus.workflows.cancel(trip, "t", reason="No."))
        assert (await bus.outcome(receipt)).status == "rejected"
    assert shop.log == ["a", "sweep", "mop", "lock", "-A"]


async def test_a_run_that_begins_again_can_be_cancelled_while_its_command_is_in_line(app, harness):
    @app.workflow(by="id", again=True)
    async def trip(command: Trip, flow: Flow):
        await flow.sleep(60)

    async with harness() as bus:
        await bus.send(Trip("t"))
        await bus.advance(60)
        assert not await bus.workflows.cancel(trip, "t", reason="No.")
        await bus.admin.pause(f"{app.name}.trip")
        await bus.send(Trip("t"))
        assert await bus.workflows.cancel(trip, "t", reason="No.")
        await bus.admin.resume(f"{app.name}.trip")
        await bus.drain()
        assert (await bus.workflows.get(trip, "t")).status == "cancelled"


async def test_what_came_during_an_outage_is_taken_in_the_order_of_its_times(app, harness):
    @app.workflow(by="id", receives=RECEIVES)
    async def trip(command: Trip, flow: Flow):
        async def after(n):
            await flow.sleep(n)
            return n

        a = flow.first(after(50), after(40))
        await flow.receive(Paid, timeout=60)
        return await a

    async with harness() as bus:
        await bus.send(Trip("t"))
        await bus.admin.pause(f"{app.name}.trip")
        await bus.publish(Paid())
        await bus.advance(120)
        await bus.admin.resume(f"{app.name}.trip")
        await bus.drain()
        assert (await bus.workflows.get(trip, "t")).result == 40


async def test_every_way_in_which_a_call_ends_reaches_the_run(app, shop, harness):
    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        async def outcome(what, **options):
            try:
                return await flow.call(Book(what), **options)
            except Reject as rejection:
                return rejection.code

        replaced = [outcome(what, timer="x", delay=5) for what in "ab"]
        twice = [outcome("c", id="same") for _ in range(2)]
        ends = await flow.all([*replaced, *twice, outcome("d", timer="y", delay=500)])
        await flow.sleep(60)
        await flow.sleep(START - flow.now)
        return ends

    async with harness() as bus:
        await bus.send(Trip("t"), expires=30)
        await bus.send(Book("e"), timer="y", delay=5)
        await bus.advance(100)
        assert (await bus.workflows.get(trip, "t")).result == ["withdrawn", "B", "C", "C", "withdrawn"]
    assert sorted(shop.log) == ["b", "c", "e"]


async def test_the_first_turn_of_a_child_is_not_tried_as_a_follow_up(app, shop, sqlite_url):
    starts = []

    @app.workflow(by="id")
    async def leg(command: Leg, flow: Flow):
        starts.append(flow.id)
        return await flow.call(Book("a"))

    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        return await flow.call(Leg("l"))

    async with app.run(sqlite_url) as bus:
        assert (await bus.wait(await bus.send(Trip()))).result == "A"
    assert starts == ["l"]


# Python complains when it collects a coroutine that will not be closed.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
async def test_evicting_a_run_that_catches_everything_in_a_loop_does_not_hang(app, shop, harness):
    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        for tries in range(1_000_000):
            with suppress(BaseException):
                await flow.sleep(60)
                return await flow.call(Book("a"))
            most.append(tries)
        return None

    most = [0]
    async with harness() as bus:
        await bus.send(Trip("t"))
        await bus.advance(60)
        assert (await bus.workflows.get(trip, "t")).result == "A"
    gc.collect()
    assert (shop.log, max(most) < 1000) == (["a"], True)
