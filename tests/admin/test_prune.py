import asyncio
import math
from datetime import timedelta

import pytest

from postroom import App, ConfigurationError, Conflict, Context, NotFound
from tests.support.apps.admin_shop import Place, Placed, actions, table
from tests.support.bus import sql


async def test_commands_outcomes_and_failures_go_and_events_stay(shop, url):
    shop.broken.add("place A")
    async with shop.app().connect(url) as bus:
        receipt = await bus.send(Place("A"))
        await bus.drain()
        shop.broken.clear()
        await bus.admin.retry((await bus.admin.dead_letters())[0].id)
        await bus.drain()
        assert len(table(url, "failures", "seq")) == 1

        assert await bus.admin.prune(older_than=0, actor="cron") == 4

        with pytest.raises(NotFound, match="pruned"):
            await bus.admin.trace(receipt)
        assert (
            table(url, "messages", "name") == table(url, "log", "name") == [("CommandFailed",), ("Placed",)]
        )
        assert table(url, "outcomes", "seq") == table(url, "failures", "seq") == []
        assert actions(url)[-1][::2] == ("prune", "cron")
        assert await bus.admin.prune(older_than=0) == 0


async def test_nothing_runs_again_after_a_prune_and_new_work_does(shop, bus, url):
    await bus.send_all([Place("A"), Place("B")])
    await bus.drain()
    shop.refused.add("place C")
    await bus.send(Place("C"))
    await bus.drain()
    await bus.admin.prune(older_than=0)
    shop.started.clear()

    async with shop.app().connect(url) as later:
        await later.send(Place("D"))
        await later.drain()
        assert (await later.admin.status()).backlog == 0

    assert shop.started == ["place D", "charge D", "ship D"]


async def test_a_new_handler_can_still_start_from_the_beginning(shop, bus, url):
    await bus.send(Place("A"))
    await bus.drain()
    await bus.admin.prune(older_than=0)
    app, seen = App("audit"), []

    @app.handler(start="beginning")
    async def record(event: Placed):
        seen.append(event)

    async with app.connect(url) as audit:
        await audit.drain()

    assert seen == [Placed("A")]


async def test_an_id_that_the_sender_chose_stays_known(shop, bus):
    await bus.send(Place("A"), id="order-A")
    await bus.drain()

    assert await bus.admin.prune(older_than=0) == 4

    assert (await bus.send(Place("A"), id="order-A")).duplicate
    with pytest.raises(Conflict):
        await bus.send(Place("B"), id="order-A")
    await bus.drain()
    assert shop.placed() == ["A"]
    assert await bus.admin.trace("order-A") == []
    assert (await bus.admin._tree("order-A")).status == "pruned"
    assert (await bus.admin.status()).backlog == 0
    assert await bus.admin.prune(older_than=0) == 0


async def test_unfinished_work_keeps_its_causes(shop, bus):
    shop.broken.add("ship dead")
    dead, _ = await bus.send_all([Place("dead"), Place("finished")])
    await bus.drain()
    await bus.admin.pause("shipping.ship")
    paused = await bus.send(Place("paused"))
    await bus.drain()
    kept = [dead, paused, await bus.send(Place("unrouted")), await bus.send(Place("delayed"), delay=3600)]
    before = [await bus.admin.trace(each) for each in kept]

    assert await bus.admin.prune(older_than=0) == 4

    assert [await bus.admin.trace(each) for each in kept] == before


async def test_an_event_and_its_cause_stay_until_a_stopped_service_has_routed_it(bus, url):
    audit = App("audit")

    @audit.handler
    async def record(event: Placed):
        pass

    async with audit.connect(url) as stopped:
        await bus.send(Place("A"))
        await bus.drain()
        assert await bus.admin.prune(older_than=0) == 0

        await stopped.drain()
        assert await bus.admin.prune(older_than=0) == 5


async def test_a_timer_stays_and_keeps_no_cause(url):
    app, timers = App("reminders"), []

    @app.handler
    async def place(command: Place, ctx: Context):
        timers.append(ctx.send(Place("again"), delay=3600))

    async with app.connect(url) as bus:
        await bus.send(Place("A"))
        await bus.drain()
        assert await bus.admin.prune(older_than=0) == 2
        assert table(url, "messages", "id") == [(timers[0],)]

        await bus.cancel(timers[0])
        assert await bus.admin.prune(older_than=0) == 1


async def test_age_counts_from_the_last_thing_that_happened(bus, url):
    await bus.send(Place("old"))
    await bus.drain()
    await bus.admin.pause("shipping.ship")
    receipt = await bus.send(Place("shipped today"))
    await bus.drain()
    sql(url, "UPDATE postroom.messages SET created_at = '2020-01-01 00:00:00.000000+00:00'")
    sql(url, "UPDATE postroom.outcomes SET finished_at = '2020-01-01 00:00:00.000000+00:00'")
    await bus.admin.resume("shipping.ship")
    await bus.drain()

    for age in (5e10, timedelta.max, math.inf):
        assert await bus.admin.prune(older_than=age) == 0
    assert await bus.admin.prune(older_than=timedelta(days=1)) == 4
    assert len(await bus.admin.trace(receipt)) == 3


async def test_many_chains_are_counted_once_by_prunes_that_run_together(shop, url):
    async with shop.app(without=["charge", "ship"]).connect(url) as bus:
        await bus.send_all([Place(str(number)) for number in range(600)])
        await bus.drain()

        counts = await asyncio.gather(bus.admin.prune(older_than=0), bus.admin.prune(older_than=0))

    assert sum(counts) == 1200
    assert table(url, "messages", "name") == [("Placed",)] * 600


async def test_pruning_beside_a_worker_loses_nothing(shop, url):
    orders = [str(number) for number in range(30)]
    async with shop.app().run(url) as bus:
        removed = 0
        for order in orders:
            await bus.send(Place(order, ["cup"]))
            removed += await bus.admin.prune(older_than=0)
        await bus.drain()
        removed += await bus.admin.prune(older_than=0)

    assert shop.placed() == orders
    assert (len(shop.started), len(set(shop.finished)), removed) == (90, 90, 120)


async def test_a_bad_age_removes_nothing(bus):
    receipt = await bus.send(Place("A"))
    await bus.drain()

    for age in (-1, timedelta(days=-1), math.nan, "30d", None, True):
        with pytest.raises(ConfigurationError, match="older_than must"):
            await bus.admin.prune(older_than=age)

    assert len(await bus.admin.trace(receipt)) == 3


async def test_a_new_handler_is_skipped_after_the_same_events_as_without_pruning(shop, url):
    shop.refused.add("charge rejected")
    shop.broken.add("charge discarded")
    async with shop.app(without=["ship"]).connect(url) as bus:
        receipts = await bus.send_all(map(Placed, ["paid", "rejected", "discarded"]))
        await bus.drain()
        await bus.admin.discard((await bus.admin.dead_letters())[0].id)
        assert [await bus.admin.prune(older_than=0) for _ in range(2)] == [3, 0]
        assert [(await bus.outcome(each)).status for each in receipts] == ["done", "rejected", "failed"]

    async with shop.app(ship={"start": "beginning"}).connect(url) as bus:
        await bus.drain()

    assert shop.finished == ["charge paid", "ship paid"]
