"""Cancelling and revising, at every point."""

import asyncio
import random
from datetime import timedelta

import pytest

from postroom import Conflict, Context, Failure, NotFound, Reject, Retry, RoutingSlip, SlipFailed
from postroom.testing import Harness
from tests.support.bus import Chore, Job, reaches
from tests.support.slips import Parcel, Picked, ending
from tests.support.waiting import eventually


async def test_cancel_straight_after_the_start_needs_no_worker(app, url):
    slip = RoutingSlip([app.step("a", even_if_failed=True)], on_error=app.step("fix"))
    async with app.connect(url) as bus:
        for options in ({}, {"delay": 3600}):
            receipt = await bus.slips.start(Parcel(), slip, **options)
            await bus.slips.cancel(receipt.id, reason="Changed my mind")
            failure = (await bus.slips.get(receipt.id)).failure
            assert failure == Failure("cancelled", "app://a", "Changed my mind")
            assert await ending(bus, receipt) == ("failed", [])
            assert (await bus.wait(receipt, downstream=True)).status == "cancelled"
    assert app.calls == []


@pytest.mark.parametrize("running", ["a", "b"])
async def test_a_running_step_ends_once_and_is_undone_too(app, url, running):
    slip = RoutingSlip(app.steps("ab"))
    app.gated = {running}
    async with app.run(url) as bus:
        receipt = await bus.slips.start(Parcel(), slip)
        await app.gate.reached_by(running)
        await bus.slips.cancel(receipt.id, reason="Stop")
        with pytest.raises(Conflict, match="being undone"):
            await bus.slips.revise(receipt.id, [])
        app.gate.lift()
        expected = ["a", "-a"] if running == "a" else ["a", "b", "-b", "-a"]
        assert await ending(bus, receipt) == ("failed", expected)
    assert app.calls == expected


@pytest.mark.parametrize(
    ("remaining", "fault", "marks"),
    [("c", None, "ac"), ("ac", None, "ac"), ("", None, "a"), ("c", Reject("No"), "c")],
)
async def test_revise_during_a_running_step(app, url, remaining, fault, marks):
    a, b, _ = app.steps("abc")
    app.gated, app.faults = {"a"}, {"a": fault} if fault else {}
    async with app.run(url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([a, b]))
        await app.gate.reached_by("a")
        await bus.slips.revise(receipt.id, [f"app://{name}" for name in remaining])
        app.gate.lift()
        assert await ending(bus, receipt) == ("completed", list(marks))


async def test_a_revision_applies_only_to_the_record_that_its_author_read(app, url):
    pick, charge, ship = app.pick(), *app.steps(["charge", "ship"])
    app.gated = {"charge"}
    async with app.run(url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([pick, charge, pick, ship]))
        await bus.drain()
        early, (item,) = await bus.slips.get(receipt), await bus.worklist.find()
        await bus.worklist.complete(item.id, Picked("1"), actor="ann")
        await app.gate.reached_by("charge")
        with pytest.raises(Conflict, match="answered at app://pick by 'ann', done at app://pick"):
            await bus.slips.revise(early, [pick, charge, ship])
        await bus.slips.revise(await bus.slips.get(receipt), [pick, charge, ship])  # puts off what is running
        app.gate.lift()
        await bus.drain()
        held = await bus.slips.get(receipt)
        assert [route.uri for route in held.routes] == [pick.uri, charge.uri, pick.uri, ship.uri]
        both = (bus.slips.revise(held, [ship], actor=name) for name in ("ann", "bob"))
        (refusal,) = filter(None, await asyncio.gather(*both, return_exceptions=True))
        assert isinstance(refusal, Conflict) and "revised at app://pick by" in str(refusal)
        assert await ending(bus, receipt) == ("completed", ["pick", "bin 1", "charge", "pick", "ship"])


async def test_cancel_does_not_wait_for_a_retry_and_frees_the_keys(app, url):
    slip = RoutingSlip(
        [app.step("a"), app.step("b", retry=Retry(delay=300), even_if_failed=True, keys=["k"])]
    )
    app.faults["b"] = OSError("down")
    async with app.run(url) as bus:
        receipt = await bus.slips.start(Parcel(), slip)
        await reaches(bus, receipt, "retrying")
        await bus.slips.cancel(receipt.id, reason="Stop")
        assert await ending(bus, receipt) == ("failed", ["a", "-b", "-a"])
    assert app.calls.count("b") == 1


async def test_revise_goes_round_a_misspelt_route_a_paused_one_and_a_stuck_error_route(app, url):
    a, paused, bad, fix = app.steps(["a", "paused", "bad", "fix"])
    app.faults = {"bad": Reject("No"), "fix": Reject("Cannot")}
    async with Harness(app, url=url, allow_failures=True) as bus:
        await bus.admin.pause(paused.uri)
        receipt = await bus.slips.start(Parcel(), RoutingSlip([a, "app://tpyo"], on_error=fix))
        for route, status in [(paused, "running"), (bad, "stuck"), (a, "completed")]:
            await bus.slips.revise(receipt.id, [route], actor="ops")
            assert (await bus.slips.get(receipt.id)).status == status
        await bus.admin.resume(paused.uri)
        await bus.wait(receipt, downstream=True, timeout=5)
        assert await bus.admin.dead_letters() == []
    assert app.calls == ["a", "bad", "fix", "a"]


async def test_a_revised_slip_still_starts_when_it_was_due(app, url):
    a, b = app.steps("ab")
    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([a]), delay=60)
        await bus.slips.revise(receipt.id, [b])
        assert await ending(bus, receipt) == ("running", [])
        await bus.advance(60)
        assert await ending(bus, receipt) == ("completed", ["b"])


async def test_withdrawing_a_delayed_start_cancels_the_slip(app, url):
    slip = RoutingSlip([app.step("a")])
    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), slip, delay=60)
        assert [await bus.cancel(receipt), await bus.cancel(receipt)] == [True, False]
        await bus.advance(60)
        assert await ending(bus, receipt) == ("failed", [])


async def test_a_handler_withdraws_a_delayed_slip_as_the_bus_does(app, url):
    slip, failures = RoutingSlip([app.step("a"), app.pick()]), []

    @app.handler
    async def withdraw(command: Job, ctx: Context):
        ctx.start_slip(Parcel(), slip, id="own", delay=60)
        for id in ("delayed", "own", "begun", "unknown", "delayed"):
            ctx.cancel(id)

    @app.handler
    async def failed(event: SlipFailed):
        failures.append((event.slip_id, event.failure.kind))

    async with Harness(app, url=url) as bus:
        await bus.slips.start(Parcel(), slip, id="delayed", delay=60)
        await bus.slips.start(Parcel(), slip, id="begun")
        await bus.call(Job(1))
        assert sorted(failures) == [("delayed", "cancelled"), ("own", "cancelled")]
        await bus.advance(60)
        assert (app.calls, (await bus.slips.get("begun")).status) == (["a", "pick"], "held")


async def test_a_slip_that_is_due_but_not_picked_up_is_not_withdrawn(app, url):
    slip = RoutingSlip([app.step("a")])
    async with app.connect(url) as bus:
        receipt = await bus.slips.start(Parcel(), slip, delay=0.01)
        [due] = (await bus.slips.get(receipt.id)).history
        await eventually(lambda: bus._runtime.database.now() > due.at + timedelta(seconds=0.01))
        assert not await bus.cancel(receipt)
        assert await ending(bus, receipt) == ("completed", ["a"])


async def test_cancel_and_revise_withdraw_an_open_item_and_its_deadline(app, url):
    a, pick = app.step("a"), app.pick(deadline=60, even_if_failed=True)
    async with Harness(app, url=url) as bus:
        one, two = [await bus.slips.start(Parcel(), RoutingSlip([a, pick])) for _ in range(2)]
        items = await bus.worklist.find()
        await bus.slips.cancel(one.id, reason="Stop")
        await bus.slips.revise(two.id, [a])
        assert await bus.worklist.find() == []
        for item in items:
            with pytest.raises(Conflict, match="no longer open"):
                await bus.worklist.complete(item.id, Picked("7"), actor="ann")
        await bus.advance(120)
        assert await ending(bus, one) == ("failed", ["a", "pick", "-pick", "-a"])
        assert await ending(bus, two) == ("completed", ["a", "pick", "a"])


async def test_a_slip_that_is_undoing_or_has_ended_stays_as_it_is(app, url):
    a, b = app.steps("ab")
    app.gated, app.faults = {"-a"}, {"b": Reject("No")}
    async with app.run(url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([a, b]))
        await app.gate.reached_by("-a")
        for status in ("undoing", "failed"):
            await bus.slips.cancel(receipt.id, reason="Stop")
            with pytest.raises(Conflict, match="Cannot revise"):
                await bus.slips.revise(receipt.id, [a])
            slip = await bus.slips.get(receipt.id)
            assert (slip.status, slip.failure.kind) == (status, "rejected")
            app.gate.lift()
            assert await ending(bus, receipt) == ("failed", ["a", "-a"])
        done = await bus.slips.start(Parcel(), RoutingSlip([a]))
        await bus.drain()
        with pytest.raises(Conflict, match="it has completed"):
            await bus.slips.cancel(done.id, reason="Stop")
        with pytest.raises(NotFound, match="No slip has the id 'nothing'"):
            await bus.slips.cancel("nothing", reason="Stop")


async def test_handlers_and_activities_cancel_slips(app, url):
    a, pick = app.step("a"), app.pick()

    @app.activity("app://quit")
    async def quit(parcel: Parcel, ctx: Context) -> None:
        ctx.cancel_slip(ctx.slip.id, reason="Its own step")

    @app.handler
    async def job(command: Job, ctx: Context) -> None:
        ctx.cancel_slip("held", reason="A handler")

    @app.handler
    async def chore(command: Chore, ctx: Context) -> None:
        ctx.cancel_slip(ctx.start_slip(Parcel(), RoutingSlip([a])), reason="At once")

    async with Harness(app, url=url) as bus:
        await bus.slips.start(Parcel(), RoutingSlip([a, quit]))
        await bus.slips.start(Parcel(), RoutingSlip([a, pick]), id="held")
        await bus.send(Job())
        await bus.send(Chore())
        assert [(each.failure.reason, each.document["marks"]) for each in bus.messages(SlipFailed)] == [
            ("Its own step", ["a", "-a"]),
            ("A handler", ["a", "pick", "-a"]),
            ("At once", []),
        ]


async def test_whenever_a_cancel_comes_all_that_ran_is_undone(app, url):
    names, seeded, ran = "abcd", random.Random(4), {}

    def declare(name):
        @app.activity(f"app://{name}")
        async def step(parcel: Parcel) -> None:
            ran[parcel.order].append(name)
            await asyncio.sleep(0.002)

        @step.undo
        async def undo(parcel: Parcel) -> None:
            ran[parcel.order].append(name.upper())

        return step

    slip = RoutingSlip(map(declare, names))

    async def race(bus, id, delay):
        ran[id] = []
        await bus.slips.start(Parcel(id), slip, id=id)
        await asyncio.sleep(delay)
        try:
            await bus.slips.cancel(id, reason="Stop")
        except Conflict:
            return "completed"
        return "failed"

    async with app.run(url) as bus, app.run(url) as other:
        ends = await asyncio.gather(*(race(other, f"{n:02}", seeded.random() ** 2 / 4) for n in range(60)))
        await bus.drain(timeout=60)
        assert [each.status for each in await bus.slips.find()] == ends
    for end, calls in zip(ends, map("".join, ran.values()), strict=True):
        done = names[: len(calls) // 2]
        assert calls == (names if end == "completed" else done + done[::-1].upper())
