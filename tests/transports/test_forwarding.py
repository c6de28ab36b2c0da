import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass
from decimal import Decimal

import pytest

from postroom import App, Command, ConfigurationError, Context, Failed, Reject, Retry, Saga, handles, starts
from postroom.model.transport import RetryAfter
from postroom.transports import spread
from tests.support.waiting import eventually
from tests.transports.support import QUICK, Charge, Charged, Link, Scripted

DONE = b'{"status": "done", "result": "7"}'


@dataclass(frozen=True)
class Open(Command, name="wire.Open"):
    account: str


@pytest.fixture
def front():
    return App("front")


@pytest.fixture
def back():
    app = App("back")
    app.expose(Charge)
    return app


@pytest.fixture
def joined(front, back, tmp_path):
    @asynccontextmanager
    async def joined(url, lose=0, **settings):
        there, home = Link(lose), Link()
        front.transport("link://", there)
        back.transport("link://", home)
        async with (
            back.run(f"sqlite:///{tmp_path}/back.db") as there.bus,
            front.run(url, **settings) as home.bus,
        ):
            yield home.bus, there

    return joined


async def test_outcomes_come_back_and_a_lost_reply_runs_nothing_twice(front, back, joined, url):
    front.forward(Charge, to=lambda command: "link://back", until="done", retry=QUICK)
    seen = []

    @back.handler(retry=Retry(1))
    async def charge(command: Charge, ctx: Context):
        seen.append(ctx.envelope)
        if command.account == "poor":
            raise Reject("No funds", code="funds")
        return command.amount * (1 / Decimal(command.account != "broken"))

    trace = {"traceparent": f"00-{'1' * 32}-{'2' * 16}-01", "tenant": "é\n"}
    async with joined(url, lose=2) as (bus, _):
        assert await bus.call(Charge("a", Decimal("0.10")), id="c1", actor="ann", headers=trace) == Decimal(
            "0.10"
        )
        [envelope] = seen
        assert (envelope.id, envelope.correlation_id, envelope.actor, envelope.headers) == (
            "c1",
            "c1",
            "ann",
            trace,
        )
        with pytest.raises(Reject, match=r"^No funds$") as caught:
            await bus.call(Charge("poor"))
        assert caught.value.code == "funds"
        with pytest.raises(Failed, match="failed at link://back: DivisionByZero"):
            await bus.call(Charge("broken"), id="c3")
        assert [
            pin.id for pin in await bus._runtime.documents.find("forward", status="sent", cursor="", limit=9)
        ] == ["c3"]
    assert len(seen) == 3


async def test_waiting_keeps_keys_uses_no_attempt_and_starves_nobody(front, sqlite_url):
    release, asked = asyncio.Event(), set()

    class Slow:
        async def send(self, address, body, headers):
            asked.add(address)
            if headers["prefer"] != "wait=0":
                await release.wait()
            return DONE if release.is_set() else None

    front.transport("slow://", Slow())
    front.forward(
        Charge,
        to=lambda c: f"slow://{c.account}/{c.amount}",
        until="done",
        retry=Retry(1),
        keys=lambda c: [c.account],
    )

    @front.handler
    async def open_account(command: Open):
        return "open"

    async with front.run(sqlite_url, concurrency=1) as bus:
        receipts = await bus.send_all([Charge(str(n)) for n in range(6)] + [Charge("0", Decimal(2))])
        await eventually(lambda: len(asked) == 6)
        assert await bus.call(Open("a")) == "open"
        assert "slow://0/2" not in asked
        release.set()
        assert [(await bus.wait(each)).result for each in receipts] == ["7"] * 7


async def test_a_command_goes_where_it_first_went_after_the_addresses_change(url):
    for host, answer in (("old", RetryAfter("busy", 0.05)), ("new", DONE)):
        app, transport = App("front"), Scripted(lambda _, answer=answer: answer)
        app.transport("x://", transport)
        app.forward(Charge, to=spread(f"x://{host}", by="account"), until="done", retry=Retry(1))
        async with app.run(url) as bus:
            await bus.send(Charge("a"), id="c1")
            await eventually(lambda sent=transport.addresses: sent)
            if host == "new":
                assert (await bus.wait("c1")).status == "done"
        assert set(transport.addresses) == {"x://old"}
        assert transport.closed


async def test_a_refusal_is_a_rejection_only_if_the_command_cannot_have_arrived(front, url):
    refusal = Reject("answered 409.", code="http-409")
    answers = iter([refusal, None, refusal])
    front.transport("x://", Scripted(lambda _: next(answers)))
    front.forward(Charge, to="x://b", until="done", keys=["all"])
    async with front.run(url) as bus:
        receipts = await bus.send_all([Charge("a"), Charge("b")])
        assert [(await bus.wait(each)).status for each in receipts] == ["rejected", "failed"]


@pytest.mark.parametrize(
    "answer", [b"<html>", b'{"status": "rejected", "code": %b}' % (b"9" * 5000)], ids=len
)
async def test_a_dead_forward_holds_its_keys(front, sqlite_url, answer):
    front.transport("x://", transport := Scripted(lambda _: answer))
    front.forward(Charge, to="x://u:secret@b", until="done", keys=["all"])
    async with front.run(sqlite_url) as bus:
        first, second = await bus.send_all([Charge("a"), Charge("b")])
        await bus.drain()
        assert "of x://b is not an outcome" in (await bus.outcome(first)).errors["front.forward.wire.Charge"]
        assert (await bus.outcome(second), len(transport.addresses)) == (None, 1)


async def test_a_saga_hears_the_answer_and_events_do_not_echo(front, back, joined, url):
    heard = []
    front.forward(Charge, to="link://back")
    for app in (front, back):
        app.expose(Charged)
        app.forward(Charged, to="link://other")

    @back.handler
    async def charge(command: Charge, ctx: Context):
        ctx.publish(Charged("paid"))
        return command.amount

    @front.saga
    @dataclass
    class Opening(Saga):
        account: str = ""

        @starts
        def begin(self, command: Open, ctx: Context):
            self.account = command.account
            ctx.send(Charge(command.account))

        @handles
        def paid(self, event: Charged, ctx: Context):
            heard.append((self.account, ctx.envelope.correlation_id))

    async with joined(url) as (bus, there):
        await bus.send(Open("a"), id="o1")
        await eventually(lambda: heard)
        for each in (bus, there.bus, bus):
            await each.drain()
        assert [each["type"] for each in there.sent] == ["wire.Charge", "wire.Charged"]
        assert (await bus.outcome(there.sent[0]["id"])).status == "done"
        assert (await bus.outcome(there.sent[1]["id"])).status == "done"
    assert heard == [("a", "o1")]


async def test_a_command_in_a_circle_fails(front, back, joined, url):
    front.expose(Charge)
    for app in (front, back):
        app.forward(Charge, to="link://other", until="done", retry=Retry(1))
    async with joined(url) as (bus, _):
        with pytest.raises(Failed, match="front -> back -> front"):
            await bus.call(Charge("a"))


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"to": "htp://u:secret@b"}, "carries 'htp://b'. Did you mean 'http'"),
        ({"to": "b:8000"}, "not an address"),
        ({"to": ["x://a"]}, "spread"),
        ({"to": "file:///b", "until": "done"}, "needs an answer"),
        ({"to": "x://b", "until": "don"}, "Did you mean 'done'"),
    ],
)
async def test_mistakes_are_named_before_anything_is_sent(front, sqlite_url, options, text):
    with pytest.raises(ConfigurationError, match=text):
        front.forward(Charge, **options)
        async with front.connect(sqlite_url):
            pass


def test_the_longest_prefix_wins_and_a_host_matches_in_full(front):
    for prefix in ("https://", "https://a.example", "https://a.example/v2"):
        front.transport(prefix, Scripted(prefix))
    resolve = front._wire().addresses.transport
    assert resolve("HTTPS://a.example/v2/events").answer == "https://a.example/v2"
    assert resolve("https://a.example:8443/").answer == "https://a.example"
    assert resolve("https://a.example.test/").answer == "https://"
    with pytest.raises(ConfigurationError, match="bad host or port"):
        resolve("https://a.example:http/")


def test_spread_is_even_and_moves_only_what_it_must():
    charges = [Charge(str(number)) for number in range(3000)]
    before = list(map(spread("x://a", "x://b", by="account"), charges))
    after = list(map(spread("x://c", "x://b", "x://a", by=lambda charge: int(charge.account)), charges))
    assert all(new in (old, "x://c") for old, new in zip(before, after, strict=True))
    assert all(900 < after.count(f"x://{host}") < 1100 for host in "abc")
