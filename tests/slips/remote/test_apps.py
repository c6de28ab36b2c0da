"""Whose workers send a slip's requests and replies, where apps or releases share a database."""

import json

import pytest

from postroom import App, Context, RoutingSlip
from postroom.testing import Harness
from tests.slips.remote.support import EVENT, Played, reply

pytestmark = pytest.mark.usefixtures("replies")


def with_transport(name, **options):
    app, played = App(name, **options), Played()
    app.transport("played://", played)
    return app, played


async def work(app, url, seconds=0, start=None):
    async with Harness(app, url=url, start=start) as bus:
        await bus.drain()
        await bus.advance(seconds)
        return bus.now


async def test_only_the_starting_app_sends_steps_and_withdrawals_even_once_renamed(url):
    (ours, played), (theirs, wrong) = with_transport("ours"), with_transport("theirs")
    async with ours.connect(url) as bus:
        await bus.slips.start({}, RoutingSlip(["played://a"]), id="s")
    await work(theirs, url)
    await work(ours, url)
    async with Harness(theirs, url=url) as bus:
        await bus.slips.revise("s", ["played://b"])
        await bus.drain()
    assert (wrong.addresses, played.addresses) == ([], ["played://a"])

    renamed, later = with_transport("renamed", aliases=["ours"])
    async with Harness(renamed, url=url) as bus:
        await bus.drain()
        assert later.undos() == [played.requests[0]["id"]]
        await reply(bus, later.requests[later.addresses.index("played://b")])
        await bus.drain()
        assert (await bus.slips.get("s")).status == "completed"


async def test_a_route_that_an_activity_adds_is_sent_by_its_app(url):
    (ours, played), (theirs, added) = with_transport("ours"), with_transport("theirs")

    @theirs.activity("app://theirs/plan")
    def plan(parcel: dict, ctx: Context):
        ctx.slip.revise(["played://added", "played://kept"])

    async with ours.connect(url) as bus:
        await bus.slips.start({}, RoutingSlip([plan, "played://kept"]))
    async with Harness(theirs, url=url) as bus:
        await bus.drain()
        await reply(bus, added.requests[0])
        await bus.drain()
    await work(ours, url)
    assert (added.addresses, played.addresses) == (["played://added"], ["played://kept"])


async def test_only_the_app_that_took_a_request_replies(url):
    (ours, played), (theirs, wrong) = with_transport("ours"), with_transport("theirs")

    def label(parcel: dict):
        pass

    for app in ours, theirs:
        app.expose(app.activity(f"app://{app.name}/print")(label))
    request = {"specversion": "1.0", "type": "postroom.step", "source": "test", "id": "1"}
    request |= {"replyto": "played://caller", "data": {"document": {}}}
    async with Harness(ours, url=url) as bus:
        await bus.admin.pause("postroom.send_reply")
        await bus.receive(json.dumps(request).encode(), EVENT)
        await bus.drain()
    async with Harness(theirs, url=url) as bus:
        await bus.admin.resume("postroom.send_reply")
        await bus.drain()
    await work(ours, url)
    assert (wrong.addresses, played.addresses) == ([], ["played://caller"])


async def test_a_release_without_the_transport_leaves_a_step_to_one_with_it(url):
    new, played = with_transport("ours")
    async with new.connect(url) as bus:
        for id in "kept", "cancelled":
            await bus.slips.start({}, RoutingSlip([f"played://{id}"]), id=id)
    async with Harness(App("ours"), url=url) as old:
        await old.advance(60)
        [record] = await old.admin.trace("kept")
        assert record.status == "deferred" and "transport for 'played://kept'" in record.error
        await old.slips.cancel("cancelled", reason="Not needed")
    await work(new, url, 60, old.now)
    assert played.addresses == ["played://kept"]  # and no undo of what was never sent
