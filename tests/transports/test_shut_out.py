"""A forward that the other side does not let in."""

import pytest

from postroom import App, Reject, Retry, Unavailable
from postroom.transports import HttpTransport
from postroom.web import create_app
from tests.support.web import serving
from tests.transports.support import QUICK, Charge, Charged, Scripted


async def test_an_event_sent_with_a_wrong_token_arrives_after_a_retry(sqlite_url, tmp_path):
    back = App("back")
    back.expose(Charged, senders=["front"])

    def front(base, token):
        app = App("front")
        app.transport(base, HttpTransport(token=token))
        app.forward(Charged, to=base)
        return app

    async with (
        back.run(f"sqlite:///{tmp_path}/back.db") as there,
        serving(create_app(there, tokens={"front": "right"})) as base,
    ):
        async with front(base, "wrong").run(sqlite_url) as bus:
            receipt = await bus.publish(Charged("a"))
            assert (await bus.wait(receipt)).status == "failed"
            [letter] = await bus.admin.dead_letters()
            assert letter.attempts == 1
            assert "401" in letter.error
        async with front(base, "right").run(sqlite_url) as bus:
            await bus.admin.retry(letter.id)
            assert (await bus.wait(receipt)).status == "done"
        assert (await anext(there.events(Charged, cursor=0))).event == Charged("a")


@pytest.mark.parametrize(
    ("kind", "until", "rejections"),
    [
        (Charged, "accepted", []),
        (Charged, "done", []),
        (Charge, "accepted", []),
        (Charge, "done", ["", "http-409", "http-422"]),
    ],
)
async def test_a_refusal_is_a_dead_letter_unless_it_is_a_commands_outcome(url, kind, until, rejections):
    codes = ["", "http-301", "http-403", "http-404", "http-405", "http-409", "http-413", "http-422"]
    app = App("front")
    app.transport("x://", transport := Scripted(lambda address: Reject("No.", code=address[4:])))
    app.forward(kind, to=lambda message: f"x://{message.account}", until=until)
    async with app.run(url) as bus:
        receipts = await bus.send_all([kind(code) for code in codes])
        statuses = [(await bus.wait(each)).status for each in receipts]
        assert statuses == ["rejected" if code in rejections else "failed" for code in codes]
        assert all("catches `Reject`" in each.error for each in await bus.admin.dead_letters())
    assert len(transport.addresses) == len(codes)


async def test_the_other_sides_outage_uses_no_attempt(url):
    answers = iter([Unavailable("The broker is away."), None])
    app = App("front")
    app.transport("x://", Scripted(lambda _: next(answers)))
    app.forward(Charged, to="x://back", retry=Retry(1))
    async with app.run(url) as bus:
        assert (await bus.wait(await bus.publish(Charged("a")))).status == "done"


@pytest.mark.parametrize("code", ["http-401", "http-409"])
async def test_a_command_that_may_have_been_accepted_is_not_called_rejected(sqlite_url, code):
    answers = iter([ConnectionError("the reply was lost"), Reject("No.", code=code)])
    app = App("front")
    app.transport("x://", Scripted(lambda _: next(answers)))
    app.forward(Charge, to="x://back", until="done", retry=QUICK)
    async with app.run(sqlite_url) as bus:
        assert (await bus.wait(await bus.send(Charge("a")))).status == "failed"
