"""A step takes over the state that the last one has left in memory, but only if that is what is stored."""

import pytest

from postroom import Context, RoutingSlip
from postroom.slips import store
from postroom.slips.parts import PageCache
from tests.support.bus import THRICE


@pytest.mark.parametrize("pure", [False, True])
async def test_a_kept_state_equals_the_stored_one_through_retries_and_undos(app, url, monkeypatch, pure):
    take, alike = PageCache.take_state, []

    def comparing(cache, row):
        if state := take(cache, row):
            alike.append(state == store.read_head(row.data))
        return state

    @app.activity("app://office/stamp", pure=pure, retry=THRICE)
    async def stamp(document: dict, ctx: Context):
        document["stamps"] += 1
        if document["stamps"] == 3 or (document["stamps"] == 2 and ctx.attempt == 1):
            raise ConnectionError

    @stamp.undo
    async def erase(document: dict):
        document["erased"] += 1

    monkeypatch.setattr(PageCache, "take_state", comparing)
    async with app.run(url) as bus:
        receipt = await bus.slips.start({"stamps": 0, "erased": 0}, RoutingSlip([stamp] * 3))
        await bus.drain()
        slip = await bus.slips.get(receipt)
    assert (slip.status, slip.document) == ("failed", {"stamps": 2, "erased": 2})
    assert len(alike) >= 4 and all(alike)


async def test_a_change_from_elsewhere_is_not_hidden_by_a_kept_state(app, url):
    ran = []

    @app.activity("app://office/first")
    async def first(document: dict): ...

    @app.activity("app://office/second")
    async def second(document: dict):
        ran.append("second")

    @app.activity("app://office/other")
    async def other(document: dict):
        ran.append("other")

    async with app.run(url) as bus, app.connect(url) as operator:
        await bus.admin.pause(second.uri)
        receipt = await bus.slips.start({}, RoutingSlip([first, second]))
        await bus.wait(receipt)
        await operator.slips.revise(receipt, [other])
        await bus.admin.resume(second.uri)
        await bus.drain()
    assert ran == ["other"]
