"""Activities that run for the slips of another service."""

import json

import pytest

from postroom import ConfigurationError, Conflict, Context, NotFound, Reject, RoutingSlip
from postroom.transports import HttpTransport
from postroom.web import create_app
from tests.slips.remote.support import EVENT, ended
from tests.support.slips import Parcel, Picked, Shop
from tests.support.waiting import eventually
from tests.support.web import serving


def request(id, type="postroom.step", subject="pick", **data):
    data = {"document": {"marks": []}, "token": f"for {id}", **data}
    event = {"specversion": "1.0", "type": type, "source": "test", "id": id, "subject": subject, "data": data}
    return json.dumps({**event, "replyto": "played://home"}).encode(), EVENT


async def test_it_runs_and_is_undone_once_however_often_it_is_asked(app, played, url):
    app.expose(app.pick())
    async with app.run(url) as bus:
        assert [(await bus.receive(*request("1")))[0].duplicate for _ in range(2)] == [False, True]
        for theirs in (request("1"), request("2", "postroom.undo", undoes="1")):
            with pytest.raises(Conflict, match="Another actor"):
                await bus.receive(*theirs, actor="bob")
        await bus.drain()
        [item] = await bus.worklist.find()
        assert not played.requests
        with pytest.raises(Conflict, match="another service"):
            await bus.slips.revise(item.slip_id, [])
        await bus.worklist.complete(item.id, Picked("C4"), actor="picker")
        for _ in range(2):
            await bus.drain()
            await bus.receive(*request("1"))
            await bus.receive(*request("2", "postroom.undo", undoes="1", completed=True))
        await bus.drain()
    assert app.calls == ["pick", "bin C4", "-pick"]
    assert [(each["data"]["token"], each["data"]["document"]["marks"]) for each in played.requests] == [
        ("for 1", ["pick", "bin C4"]),
        ("for 2", ["-pick"]),
    ]


async def test_an_undo_withdraws_a_hold_and_bars_a_step_that_it_overtook(app, played, url):
    app.expose(app.pick())
    async with app.run(url) as bus:
        await bus.receive(*request("held"))
        await bus.drain()
        await bus.receive(*request("u1", "postroom.undo", undoes="held"))
        await bus.receive(*request("u2", "postroom.undo", undoes="slow"))
        await bus.receive(*request("slow"))
        await bus.drain()
        assert await bus.worklist.find() == []
    assert app.calls == ["pick"]
    assert sorted((each["data"] for each in played.requests), key=str) == [
        {"token": "for u1"},
        {"token": "for u2"},
    ]


async def test_only_what_is_exposed_runs_and_it_cannot_change_routes(app, played, sqlite_url):
    app.step("private")

    @app.activity("app://steer")
    async def steer(parcel: Parcel, ctx: Context) -> None:
        with pytest.raises(ConfigurationError, match="cannot change"):
            ctx.slip.revise([])
        raise Reject(ctx.slip.routes[0].uri, code="seen")

    app.expose(steer)
    async with app.run(sqlite_url) as bus:
        with pytest.raises(NotFound, match="no activity 'app://private'"):
            await bus.receive(*request("1", subject="private"))
        await bus.drain()
        await bus.receive(*request("2", subject="app://steer", routes=[{"uri": "app://theirs"}]))
        await bus.drain()
    assert [each["data"]["code"] for each in played.requests] == ["no_route", "seen"]
    assert played.requests[1]["data"]["error"] == "app://theirs" and not app.calls


@pytest.mark.parametrize("reply_address", [True, False])
async def test_a_hold_answers_over_http(app, tmp_path, monkeypatch, reply_address):
    warehouse = Shop()
    warehouse.expose(warehouse.pick(), senders=["shop"])
    app.faults["last"] = Reject("No")
    last = app.step("last")
    async with (
        warehouse.run(f"sqlite:///{tmp_path}/away.db") as away,
        serving(create_app(away, tokens={"shop": "s" * 32})) as there,
    ):
        app.transport(there, HttpTransport(token="s" * 32))
        async with (
            app.run(f"sqlite:///{tmp_path}/home.db") as home,
            serving(create_app(home, tokens={"nobody": "n" * 32})) as here,
        ):
            if reply_address:
                monkeypatch.setenv("POSTROOM_REPLY_URL", here)
            id = await home.slips.start(Parcel(), RoutingSlip([there, last]))
            [item] = await eventually(away.worklist.find)
            await away.worklist.complete(item.id, Picked("C4"), actor="picker")
            slip = await ended(home, id)
            missing = await ended(home, await home.slips.start(Parcel(), RoutingSlip([f"{there}#other"])))
    assert (slip.status, slip.document["marks"]) == ("failed", ["pick", "bin C4", "-pick"])
    assert ("sent" in [entry.action for entry in slip.history]) == reply_address
    assert missing.failure.kind == "no_route"
