import os

import pytest

from postroom import App, Conflict, NotFound
from tests.support.apps.admin_shop import Noted, Place, Placed, actions, handler_status, reaches, states


async def test_a_pause_holds_on_another_worker_and_resume_keeps_the_order(shop, bus, url):
    async with shop.app().run(url):
        await bus.admin.pause("sales.place", actor="ops")
        first, _, last = await bus.send_all([Place(order, ["cup"]) for order in "ABC"])
        await bus.wait(await bus.publish(Placed("X")))

        assert shop.started == ["charge X", "ship X"]
        assert await states(bus, first) == {"sales.place": "ready"}
        assert (await handler_status(bus, "sales.place")).paused

        await bus.admin.resume("sales.place")
        await bus.wait(last)

    assert shop.placed() == ["A", "B", "C"]
    assert not (await handler_status(bus, "sales.place")).paused
    assert actions(url) == [("pause", "sales.place", "ops"), ("resume", "sales.place", None)]


async def test_a_running_delivery_finishes_in_a_pause(shop, url):
    gate = shop.hold("place A")
    async with shop.app().run(url) as bus:
        a, b = await bus.send_all([Place("A", ["cup"]), Place("B", ["cup"])])
        await reaches(bus, a, "running")

        await bus.admin.pause("sales.place")
        gate.set()
        await bus.drain()

        assert shop.placed() == ["A"]
        assert await states(bus, b) == {"sales.place": "ready"}


async def test_a_paused_delivery_keeps_its_keys(shop, url):
    async with shop.app(charge={"keys": ["cup"]}).connect(url) as bus:
        await bus.admin.pause("billing.charge")
        event, command = await bus.send_all([Placed("A"), Place("B", ["cup"])])
        await bus.drain()

        charge = await reaches(bus, event, "ready", "billing.charge")
        assert (await reaches(bus, command, "waiting")).blocked_by == [charge.id]


async def test_pausing_or_resuming_twice_is_as_once(shop, bus):
    await bus.admin.resume("sales.place")
    await bus.admin.pause("sales.place")
    await bus.admin.pause("sales.place")
    await bus.admin.resume("sales.place")
    await bus.send(Place("A"))
    await bus.drain()

    assert shop.placed() == ["A"]


async def test_forget_ends_all_that_a_removed_handler_left(shop, url):
    shop.broken.add("charge A")
    async with shop.app(charge={"keys": ["cup"], "hold_keys": True}).connect(url) as bus:
        dead, waiting, _ = await bus.send_all([Placed("A"), Placed("B"), Place("C", ["cup"])])
        await bus.drain()
        await bus.admin.pause("billing.charge")
        unrouted = await bus.publish(Placed("D"))

    async with shop.app(without=["charge"]).run(url) as bus:
        await bus.admin.forget("billing.charge", actor="ops")
        await bus.drain()

        assert shop.placed() == ["C"]
        assert [
            (each.status, each.error) for id in (dead, waiting) for each in (await bus.admin.trace(id))[:1]
        ] == [
            ("discarded", "RuntimeError: cannot charge A"),
            ("discarded", "its handler was forgotten"),
        ]
        assert (await bus.wait(unrouted)).status == "done"
        status = await bus.admin.status()
        assert [each.name for each in status.handlers] == ["sales.place", "shipping.ship"]
        assert (status.backlog, status.dead_letters) == (0, 0)
        assert actions(url)[-1] == ("forget", "billing.charge", "ops")
        with pytest.raises(NotFound):
            await bus.admin.forget("billing.charge")


async def test_forget_leaves_unrouted_commands_for_the_next_handler(shop, bus, url):
    await bus.admin.pause("sales.place")
    routed = await bus.send(Place("A"))
    await bus.drain()
    await bus.send(Place("B"))

    async with shop.app(without=["place"]).connect(url) as without:
        await without.admin.forget("sales.place")
    await bus.drain()

    assert await states(bus, routed) == {"sales.place": "discarded"}
    assert shop.placed() == ["B"]


@pytest.mark.parametrize("handler", ["sales.place", "billing.charge"])
async def test_a_handler_that_a_live_worker_has_is_not_forgotten(shop, url, handler):
    async with shop.app().run(url) as bus, App("next").connect(url) as without:
        await bus.admin.pause(handler)
        receipt = await bus.send(Place("A"))
        await reaches(bus, receipt, "ready", handler)

        with pytest.raises(Conflict, match=f"in use by the worker with pid {os.getpid()}"):
            await without.admin.forget(handler)

        assert (await handler_status(bus, handler)).paused
        assert actions(url) == [("pause", handler, None)]
        await bus.admin.resume(handler)
        await bus.drain()

    assert shop.finished == ["place A", "charge A", "ship A"]


async def test_a_handler_that_the_app_still_has_is_not_forgotten(bus, url):
    for handler in ("sales.place", "billing.charge"):
        with pytest.raises(Conflict, match="this app has it"):
            await bus.admin.forget(handler)

    assert actions(url) == []


async def test_forget_drops_only_the_events_that_a_handler_no_longer_takes(url):
    before, after, seen = App("audit"), App("audit"), []

    @before.handler(name="record", keys=["book"])
    async def record_both(event: Placed | Noted):
        seen.append(event)

    @after.handler(name="record", keys=["book"])
    async def record(event: Placed):
        seen.append(event)

    async with before.run(url) as old, after.connect(url) as new:
        await old.admin.pause("record")
        routed, _ = await old.send_all([Noted(), Placed("A")])
        await old.drain()
        with pytest.raises(Conflict, match="on a live worker"):
            await new.admin.forget("record")

    async with after.run(url) as bus:
        await bus.send_all([Noted(), Placed("B")])

        await bus.admin.forget("record")

        status = await handler_status(bus, "record")
        assert (status.backlog, status.paused) == (2, True)
        assert await states(bus, routed) == {"record": "discarded"}
        with pytest.raises(Conflict, match="this app has it"):
            await bus.admin.forget("record")
        await bus.admin.resume("record")
        await bus.drain()

    assert seen == [Placed("A"), Placed("B")]


async def test_another_app_can_pause_a_handler_that_the_database_knows(bus, url):
    async with App("monitor").connect(url) as monitor:
        await monitor.admin.pause("billing.charge")

    assert (await handler_status(bus, "billing.charge")).paused


async def test_an_unknown_handler_is_refused_with_the_nearest_name(bus, url):
    for act in (bus.admin.pause, bus.admin.resume, bus.admin.forget):
        for name, hint in [
            ("billing.charg", r"Did you mean 'billing\.charge'"),
            ("ship", r"Did you mean 'shipping\.ship'"),
            ("", "lists the handlers"),
            ("\0" * 100_000, "lists the handlers"),
            (print, "given by its name"),
        ]:
            with pytest.raises(NotFound, match=hint):
                await act(name)

    assert actions(url) == []
