import json
from dataclasses import dataclass
from decimal import Decimal

import pytest

from postroom import App, ConfigurationError, Conflict, Context, Event, InvalidMessage, NotFound, Unavailable
from postroom.model.cloudevents import MAX_BODY, TooLarge, read_events
from tests.transports.support import BATCH, STRUCTURED, Charged, body, event


@dataclass(frozen=True)
class Moved(Event, name="wire.Moved", version=2):
    town: str

    @classmethod
    def upcast(cls, data, version):
        return {"town": data["city"]}


def ledger():
    app, seen = App("ledger"), []
    app.expose(Charged, Moved)

    @app.handler(keys=["all"])
    async def note(message: Charged | Moved, ctx: Context):
        seen.append((message, ctx.envelope))

    return app, seen


def test_the_conformance_cases_are_judged_correctly(shared_data):
    valid, invalid = (
        json.loads((shared_data / "cloudevents" / f"{name}-events.json").read_bytes())["tests"]
        for name in ("valid", "invalid")
    )
    assert valid and invalid
    for case in valid:
        [read] = read_events(json.dumps(case["event"]).encode(), STRUCTURED)
        assert read.attributes == {k: v for k, v in case["event"].items() if v is not None and k != "data"}
        assert json.loads(read.data or "null") == case["event"].get("data")
        assert read_events(read.encode(), STRUCTURED) == [read]
    for case in invalid:
        with pytest.raises(InvalidMessage):
            read_events(json.dumps(case["event"]).encode(), STRUCTURED)


async def test_every_mode_is_taken_once_with_exact_numbers(url):
    app, seen = ledger()
    binary = {"ce-specversion": "1.0", "CE-ID": "caf%C3%A9", "ce-source": "/till", "ce-type": "wire.Charged"}
    data = b'{"account": "a", "amount": 0.12345678901234567890123}'
    async with app.run(url) as bus:
        [first] = await bus.receive(data, {**binary, "content-type": "application/json"})
        [again] = await bus.receive(body(id="café", data="?").replace(b'"?"', data), STRUCTURED)
        assert (again.id, first.duplicate, again.duplicate) == (first.id, False, True)
        batch = json.dumps([event(), event(), event(source="/other")]).encode()
        assert [each.duplicate for each in await bus.receive(batch, BATCH)] == [False, True, False]
        assert await bus.receive(b" [ ] ", BATCH) == []
        with pytest.raises(Conflict):
            await bus.receive(body(data={"account": "b"}), STRUCTURED)
        await bus.drain()
    assert [message.amount for message, _ in seen] == [Decimal("0.12345678901234567890123"), 1, 1]


async def test_what_is_refused_names_its_cause_and_stores_nothing(sqlite_url):
    app, seen = ledger()
    refused = [
        (body(type="wire.Charge"), NotFound, "not exposed. Did you mean 'wire.Charged'"),
        (body(data={"acount": "a"}), InvalidMessage, "account"),
        (body(datacontenttype="text/plain"), InvalidMessage, "must be application/json"),
        (body(postroomancestry='{"to": ["x"]}'), InvalidMessage, "postroomancestry"),
        (body(postroomheaders='{"a": "\\u0000"}'), InvalidMessage, "NUL"),
        (body(postroomversion=1, id="x" * 256), InvalidMessage, "255"),
        (body(postroomversion=1, data={"account": "a", "more": "\ud800"}), InvalidMessage, "JSON"),
        (body(postroomversion=2), Unavailable, "version 2"),
        (body()[:-1], InvalidMessage, "JSON"),
        (b"[" * 100_000, InvalidMessage, "deeply"),
        (b" " * (MAX_BODY + 1), TooLarge, "limit"),
    ]
    async with app.run(sqlite_url) as bus:
        for given, error, text in refused:
            with pytest.raises(error, match=text):
                await bus.receive(given, STRUCTURED)
        with pytest.raises(InvalidMessage, match=r"events\[1\]"):
            await bus.receive(json.dumps([event(), event(id="2", data={})]).encode(), BATCH)
        await bus.drain()
    assert seen == []


async def test_an_old_version_is_upcast_and_the_callers_actor_wins(sqlite_url):
    app, seen = ledger()
    old = body(type="wire.Moved", postroomversion=1, postroomactor="ann", data={"city": "Ely", "new": 1})
    async with app.run(sqlite_url) as bus:
        await bus.receive(old, STRUCTURED, actor="till")
        await bus.drain()
    assert [(message, envelope.id, envelope.actor) for message, envelope in seen] == [
        (Moved("Ely"), "1", "till")
    ]


@pytest.mark.parametrize("what", [Event, "wire.Charged", Charged("a"), int])
def test_expose_takes_only_message_classes(what):
    with pytest.raises(ConfigurationError, match="expose takes"):
        App("ledger").expose(what)


@pytest.mark.parametrize(
    ("header", "id"),
    [
        ('"a b"', "a b"),
        (r'"a\"b\\%25"', 'a"b\\%'),
        ("%22a%22", '"a"'),
        ('"a" or "b"', '"a" or "b"'),
        ('"', '"'),
    ],
)
def test_a_quoted_header_loses_its_quotes_before_it_is_percent_decoded(header, id):
    headers = {"ce-specversion": '"1.0"', "ce-id": header, "ce-source": "/till", "ce-type": "T"}
    assert [each.id for each in read_events(b"{}", headers)] == [id]
