"""The figures that workers keep on each handler's calls."""

from datetime import UTC, datetime, timedelta

import pytest

from postroom.engine import activity
from postroom.engine.activity import read_activity
from tests.support import eventually
from tests.support.apps.admin_shop import Place, Shop, table
from tests.support.work import work_of

START = datetime(2031, 1, 1, 12, 0, 30, tzinfo=UTC)


async def test_calls_failures_and_waits_are_summed_over_workers(url):
    shop, now = Shop(), START
    shop.broken.add("place broken")
    shop.refused.add("place refused")
    async with shop.app().connect(url) as bus:
        database = bus._runtime.database
        database.clock = lambda: now
        await bus.send_all(Place(order) for order in ["broken", "refused", *["A"] * 97])
        await bus.send(Place("late"), delay=3600)
        now += timedelta(seconds=20)
        await bus.drain()
        await bus.send(Place("A"))
        now += timedelta(seconds=121)
        await bus.drain()

        sums, seconds = await read_activity(database, 5)
        place = sums["sales.place"]
        assert (place.calls, place.failures, place.waits, seconds) == (100, 1, 100, 351)
        assert place.wait_time == pytest.approx(99 * 20 + 121)
        assert 0 < place.longest_run < place.run_time
        assert (sums["billing.charge"].calls, sums["billing.charge"].failures) == (98, 0)

        now = START + timedelta(seconds=3607)
        await bus.drain()
        late = (await read_activity(database, 5))[0]["sales.place"]
        assert (late.calls, late.wait_time) == (1, pytest.approx(7))  # its delay is no wait

        now += timedelta(hours=2)
        await bus.send(Place("refused"))
        await bus.drain()
    assert table(url, "handler_activity", "handler") == [("sales.place",)]


async def test_a_worker_saves_as_it_goes_at_a_cost_that_the_log_does_not_raise(url, monkeypatch):
    monkeypatch.setattr(activity, "_SAVE_INTERVAL", 0.01)
    shop, costs = Shop(), []
    async with shop.app().connect(url) as reader:
        database = reader._runtime.database
        database.clock = lambda: START
        for count, calls in ((1, 3), (200, 603)):
            async with shop.app().run(url) as bus:
                bus._runtime.database.clock = database.clock
                await bus.send_all(Place("A") for _ in range(count))

                async def has_all(total=calls):
                    sums, _ = await read_activity(database, 5)
                    return sum(each.calls for each in sums.values()) == total

                await eventually(has_all)
            costs.append(await work_of(monkeypatch, lambda: read_activity(database, 5)))
    assert 0 < costs[1] < 1.5 * costs[0]
