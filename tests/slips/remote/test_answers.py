"""What a slip makes of a service's answers, at once and later."""

import json

import pytest

from postroom import App, Conflict, Context, InvalidMessage, NotFound, Reject, RoutingSlip
from postroom.model.transport import RetryAfter
from tests.slips.remote.support import ended, reply
from tests.support.bus import Job
from tests.support.slips import Parcel, ending

pytestmark = pytest.mark.usefixtures("replies")


async def test_a_reply_moves_its_own_step_once(app, played, url):
    async with app.run(url) as bus:
        slip = await bus.slips.start(Parcel(), RoutingSlip(["played://a", "played://a"]))
        assert await ending(bus, slip) == ("running", [])
        assert (await bus.admin.status()).backlog == 0
        [first] = played.requests
        token = first["data"]["token"]
        for wrong in (token[:-1], token.partition(".")[0], "", "é.é", "AA.x"):
            with pytest.raises(NotFound, match="No step has this reply token"):
                await reply(bus, {"data": {"token": wrong}})
        with pytest.raises(InvalidMessage, match="has the field 'routes'"):
            await reply(bus, first, routes=[])

        assert not (await reply(bus, first, document={"marks": ["one"]})).duplicate
        assert await ending(bus, slip) == ("running", ["one"])
        assert (await reply(bus, first, document={"marks": ["again"]})).duplicate
        assert await ending(bus, slip) == ("running", ["one"])
        await reply(bus, played.requests[1])
        assert await ending(bus, slip) == ("completed", ["one"])
    assert len(played.requests) == 2


@pytest.mark.parametrize("lost", [False, True])
async def test_a_reply_may_overtake_its_step(app, played, url, lost):
    async def respond(event):
        await reply(bus, event, document={"marks": ["early"]})
        if lost:
            raise TimeoutError

    played.respond = respond
    slip = RoutingSlip(["played://a", app.step("b")])
    async with app.run(url) as bus:
        assert await ending(bus, await bus.slips.start(Parcel(), slip)) == ("completed", ["early", "b"])
    assert len(played.requests) == 1


async def test_an_app_with_no_activities_cancels_a_waiting_step(played, url):
    app = App("bare")
    app.transport("played://", played)

    @app.handler
    async def cancel(command: Job, ctx: Context) -> None:
        ctx.cancel_slip("s", reason="No longer wanted")

    async with app.run(url) as bus:
        slip = await bus.slips.start(Parcel(), RoutingSlip(["played://a"]), id="s")
        await bus.drain()
        await bus.send(Job(1))
        assert await ending(bus, slip) == ("failed", [])
        with pytest.raises(Conflict, match="too late"):
            await reply(bus, played.requests[0])
    assert played.undos() == [played.requests[0]["id"]]


async def test_a_revision_undoes_the_step_that_it_replaces(app, played, sqlite_url):
    async with app.run(sqlite_url) as bus:
        slip = await bus.slips.start(Parcel(), RoutingSlip(["played://a"]))
        await bus.drain()
        await bus.slips.revise(slip, ["played://a"])
        with pytest.raises(Conflict, match="too late"):
            await reply(bus, played.requests[0], document={"marks": ["late"]})
        assert await ending(bus, slip) == ("running", [])
        first, second = (each for each in played.requests if each["type"] == "postroom.step")
        await reply(bus, second)
        assert await ending(bus, slip) == ("completed", [])
    assert played.undos() == [first["id"]]


@pytest.mark.parametrize(
    ("response", "kind", "reason", "requests", "undone"),
    [
        ({"error": "No stock", "code": "stock"}, "rejected", "No stock", 1, False),
        (Reject("Not for you"), "rejected", "Not for you", 1, False),
        (Reject("See other", code="http-303"), "failed", "See other", 1, True),
        (ConnectionRefusedError(), "no_route", "ConnectionRefusedError", 5, False),
        (ExceptionGroup("both", [ConnectionRefusedError()] * 2), "no_route", "ExceptionGroup", 5, False),
        (TimeoutError(), "failed", "TimeoutError", 5, True),
        (b"<html>", "failed", "not JSON", 1, True),
        ({"marks": []}, "failed", "has the field 'marks'", 1, True),
    ],
)
async def test_a_failed_step_is_undone_if_it_may_have_run(
    app, played, sqlite_url, response, kind, reason, requests, undone
):
    async def respond(event):
        if event["type"] == "postroom.undo":
            return b""
        if isinstance(response, Exception):
            raise response
        return response

    played.respond = respond
    routes = RoutingSlip([app.step("a"), "played://b"])
    async with app.run(sqlite_url) as bus:
        slip = await bus.slips.start(Parcel(), routes)
        assert await ending(bus, slip) == ("failed", ["a", "-a"])
        failure = (await bus.slips.get(slip)).failure
    assert failure.kind == kind and reason in failure.reason
    id = played.requests[0]["id"]
    assert [each["id"] for each in played.requests if each["type"] == "postroom.step"] == [id] * requests
    assert played.undos() == [id] * undone


async def test_an_outage_uses_no_attempt(app, played, sqlite_url):
    async def respond(event):
        if len(played.requests) < 8:
            raise RetryAfter("Busy", 0.001)
        return {}

    played.respond = respond
    async with app.run(sqlite_url) as bus:
        slip = await bus.slips.start(Parcel(), RoutingSlip(["played://a"]))
        assert await ending(bus, slip) == ("completed", [])


async def test_a_refused_undo_is_stuck_and_a_retry_asks_anew(app, played, sqlite_url):
    async def respond(event):
        return None if event["type"] == "postroom.undo" else {}

    played.respond, app.faults["b"] = respond, Reject("No")
    routes = RoutingSlip(["played://a", app.step("b")])
    async with app.run(sqlite_url) as bus:
        slip = await bus.slips.start(Parcel(), routes)
        assert await ending(bus, slip) == ("undoing", [])
        await reply(bus, played.requests[1], error="Shipped already")
        assert await ending(bus, slip) == ("stuck", [])
        [letter] = await bus.admin.dead_letters()
        await bus.admin.retry(letter.id)
        await bus.drain()
        await reply(bus, played.requests[2])
        assert await ending(bus, slip) == ("failed", [])


async def test_with_no_reply_address_it_asks_again_or_fails(app, played, sqlite_url, monkeypatch, tmp_path):
    async def respond(event):
        assert "replyto" not in event and "token" not in event["data"]
        return {} if len(played.requests) > 6 else None

    monkeypatch.delenv("POSTROOM_REPLY_URL")
    played.respond = respond
    async with app.run(sqlite_url) as bus:
        slip = await bus.slips.start(Parcel(), RoutingSlip(["played://a", (tmp_path / "in").as_uri()]))
        slip = await ended(bus, slip)
    assert slip.routes[0].completed_at and not (tmp_path / "in").exists()
    assert slip.failure.kind == "no_route" and "POSTROOM_REPLY_URL" in slip.failure.reason


async def test_credentials_reach_only_their_own_transport(app, played, sqlite_url, caplog):
    routes = ["played://me:hunter2@a/?token=hunter3", "played://me:hunter4@a/?token=hunter3"]

    async def respond(event):
        if played.addresses[-1] == routes[1]:
            raise OSError(f"{routes[1]} does not take hunter4")
        return {}

    @app.activity("app://look")
    async def look(parcel: Parcel, ctx: Context) -> None:
        parcel.marks += [each.uri for each in ctx.slip.routes]
        ctx.slip.revise(ctx.slip.routes[1:])

    played.respond = respond
    async with app.run(sqlite_url) as bus:
        id = await bus.slips.start(Parcel(), RoutingSlip([look, *routes]))
        slip = await ended(bus, id)
        views = [slip, await bus.admin.trace(id), await bus.admin.dead_letters(), await bus.admin.status()]
    assert slip.status == "stuck" and slip.routes[1].uri == "played://me:***@a/?token=***"
    assert list(dict.fromkeys(played.addresses)) == routes
    assert "hunter" not in f"{views} {json.dumps(played.requests)} {caplog.text}"
