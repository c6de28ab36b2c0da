"""A forward that the other side does not let in."""

import pytest

from postroom import App, Reject
from postroom.transports import HttpTransport
from postroom.web import create_app
from tests.support.web import serving
from tests.transports.support import QUICK, Charge, Charged, Scripted


async def test_an_event_sent_with_a_wrong_token_arrives_after_a_retry(sqlite_url):
    back = App("back")
    back.expose(Charged, senders=["front"])

    def front(base, token):
        app = App("front")
        app.transport(base, HttpTransport(token=token))
        app.forward(Charged, to=base)
        return app

    async with back.run() as there, serving(create_app(there, tokens={"front": "right"})) as base:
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


@pytest.mark.parametrize("until", ["accepted", "done"])
@pytest.mark.parametrize(
    ("code", "status"), [("http-403", "failed"), ("http-404", "failed"), ("http-422", "rejected")]
)
async def test_only_a_refusal_of_the_event_itself_is_a_rejection(until, code, status):
    app = App("front")
    app.transport("x://", transport := Scripted(lambda _: Reject("No.", code=code)))
    app.forward(Charged, to="x://back", until=until)
    async with app.run() as bus:
        assert (await bus.wait(await bus.publish(Charged("a")))).status == status
    assert len(transport.addresses) == 1


async def test_a_command_that_may_have_been_accepted_is_not_called_rejected():
    answers = iter([ConnectionError("the reply was lost"), Reject("No.", code="http-401")])
    app = App("front")
    app.transport("x://", Scripted(lambda _: next(answers)))
    app.forward(Charge, to="x://back", until="accepted", retry=QUICK)
    async with app.run() as bus:
        assert (await bus.wait(await bus.send(Charge("a")))).status == "failed"
