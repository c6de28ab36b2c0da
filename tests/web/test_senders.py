"""Who may send what is exposed, on every way in."""

import itertools
from dataclasses import dataclass

import httpx2
import pytest

from postroom import App, Command, ConfigurationError, Event
from postroom.web import create_app
from tests.support.web import TOKENS, bearer

numbers = itertools.count()


@dataclass
class Wire(Command, name="senders.Wire"):
    pass


@dataclass
class Wired(Event, name="senders.Wired"):
    pass


@dataclass
class WiredAbroad(Wired, name="senders.WiredAbroad"):
    pass


def bank(**senders):
    app = App("bank")

    @app.handler
    async def wire(command: Wire):
        pass

    @app.activity("app://bank/pay", aliases=["app://bank/old"])
    async def pay(document: dict):
        pass

    @app.activity("app://bank/quote")
    async def quote(document: dict):
        pass

    app.expose(Wire, Wired, pay, **senders)
    app.expose(Wire)  # it widens no list
    app.expose(quote, senders=["bob"])
    return app


def client(bus):
    api = create_app(bus, tokens=TOKENS, admins=["root"], groups={"tellers": ["ann"]})
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(api), base_url="http://api.test")


def event(type, data=None, **attributes):
    id = str(next(numbers))
    return {"specversion": "1.0", "id": id, "source": "test", "type": type, "data": data or {}, **attributes}


def ways(type, data=None, **attributes):
    """The path, headers and body of each way to send it."""
    for path in ("/", "/events", "/commands/any"):
        yield path, {"Content-Type": "application/cloudevents+json"}, event(type, data, **attributes)
        yield path, {"Content-Type": "application/cloudevents-batch+json"}, [event(type, data, **attributes)]
        binary = event(type, data, **attributes)
        body = binary.pop("data")
        yield path, {f"ce-{name}": value for name, value in binary.items()}, body


@pytest.mark.parametrize(
    ("senders", "commands", "others"),
    [
        ({}, {"ann", "bob", "root"}, {"root"}),
        ({"senders": ["tellers"]}, {"ann", "root"}, {"ann", "root"}),
        ({"senders": ["bob"]}, {"bob", "root"}, {"bob", "root"}),
        ({"senders": []}, {"root"}, {"root"}),
    ],
)
async def test_only_senders_and_admins_get_in(sqlite_url, senders, commands, others):
    async with bank(**senders).connect(sqlite_url) as bus, client(bus) as http:
        for actor in TOKENS:
            step, undo = {"document": {}}, {"document": {}, "undoes": actor}
            requests = [
                *((commands, way) for way in [("/commands/senders.Wire", {}, {}), *ways("senders.Wire")]),
                *((others, way) for way in [*ways("senders.Wired"), *ways("senders.WiredAbroad")]),
                *((others, way) for way in ways("postroom.step", step, subject="bank/old")),
                *((others, way) for way in ways("postroom.undo", undo, subject="bank/pay")),
                *(({"bob", "root"}, way) for way in ways("postroom.step", step, subject="bank/quote")),
            ]
            for allowed, (path, headers, body) in requests:
                answer = await http.post(path, json=body, headers=headers | bearer(actor))
                assert answer.status_code in ((200, 202) if actor in allowed else (403,)), (actor, path, body)


async def test_a_refusal_stores_nothing_and_names_the_fix(sqlite_url):
    async with bank().connect(sqlite_url) as bus, client(bus) as http:
        batch = [event("senders.Wire"), event("senders.Wired", postroomactor="root")]
        headers = {"Content-Type": "application/cloudevents-batch+json", **bearer("ann")}
        refused = await http.post("/events", json=batch, headers=headers)
        assert (refused.status_code, "senders=" in refused.json()["detail"]) == (403, True)
        [receipt] = (await http.post("/events", json=batch[:1], headers=headers)).json()
        assert not receipt["duplicate"]

        unknown = [event("postroom.step", {"document": {}}, subject="none", replyto="http://api.test/reply")]
        assert (await http.post("/events", json=unknown, headers=headers)).status_code == 403
        assert await bus.slips.find() == []


def test_senders_are_a_list():
    with pytest.raises(ConfigurationError, match=r"Write senders=\['ann'\]"):
        bank(senders="ann")
