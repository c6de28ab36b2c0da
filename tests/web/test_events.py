import gc
import json
from decimal import Decimal

import pytest
from cloudevents.core.bindings.http import to_binary_event, to_structured_event
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent

from tests.support.timings import set_timings
from tests.support.waiting import eventually
from tests.support.web import WAIT, bearer, problem
from tests.web.shop import Audited, Paid


def event(type="Paid", data=None, **more):
    return {
        "specversion": "1.0",
        "id": "1",
        "source": "/till",
        "type": type,
        "data": data or {"amount": 1},
    } | more


def post(http, given, path="/events", headers=()):
    kind = "application/cloudevents-batch+json" if isinstance(given, list) else "application/cloudevents+json"
    return http.post(path, content=json.dumps(given), headers={"content-type": kind, **dict(headers)})


async def next_block(lines):
    block = {}
    while line := await anext(lines):
        name, _, value = line.partition(": ")
        block[name] = value
    return block


@pytest.mark.parametrize("mode", [to_binary_event, to_structured_event])
async def test_the_official_sdk_is_a_client(bus, ann, mode):
    receipts = []
    for source in ("/till/1", "/till/1", "/till/2"):
        attributes = {"id": "é 1", "source": source, "type": "Paid", "datacontenttype": "application/json"}
        message = mode(CloudEvent(attributes, {"amount": "1.50", "note": "é"}))
        answer = await ann.post("/events", content=message.body, headers=message.headers)
        assert answer.status_code == 202, answer.text
        receipts.append(answer.json())
    assert [each["duplicate"] for each in receipts] == [False, True, False]
    change = await anext(bus.events(Paid, cursor=0))
    assert (change.event, change.envelope.actor) == (Paid(Decimal("1.50"), "é"), "ann")


async def test_a_batch_is_all_or_none(ann):
    refused = problem(await post(ann, [event(), event(data={"amount": "x"}, id="2")]), 422)
    assert (list(refused["fields"]), "events[1]" in refused["detail"]) == (["amount"], True)
    problem(await post(ann, [event(), event("Audited", id="2")]), 404)
    problem(await post(ann, [event(id=str(n)) for n in range(1001)]), 413)
    assert [each["duplicate"] for each in (await post(ann, [event(), event()])).json()] == [False, True]
    assert (await post(ann, [])).json() == []


async def test_only_an_admin_names_another_actor_or_reads_anothers_outcome(ann):
    def forward(id, sender, path="/events", **more):
        given = event(
            "Order", **{"data": {"price": 1}, "id": id, "postroomversion": 1, "postroomactor": "eve", **more}
        )
        return post(ann, given, path, {**WAIT, **bearer(sender)})

    assert (await forward("1", "root", "/")).json()["result"]["actor"] == "eve"
    own = await forward("a/b é", "ann", "/commands/Order")
    assert own.json()["result"]["actor"] == "ann"
    assert (await ann.get(own.headers["location"])).json()["id"] == "a/b é"
    problem(await forward("a/b é", "bob"), 403)
    problem(await forward("1", "root", data={"price": 2}), 409)
    assert "version 2" in problem(await forward("2", "root", postroomversion=2), 503)["detail"]


async def test_the_stream_has_exposed_events_resumes_and_ends_with_its_reader(bus, ann):
    ann.headers.update(bearer("root"))
    await bus.publish(Paid(Decimal(0)))
    async with ann.stream("GET", "/events") as live:
        assert live.headers["content-type"].startswith("text/event-stream")
        lines = live.aiter_lines()
        await next_block(lines)
        await bus.send_all([Audited(), Paid(Decimal("0.10000000000000000001"), "a\n\nb"), Paid(Decimal(2))])
        first = await next_block(lines)
    read = JSONFormat().read(CloudEvent, first["data"])
    assert (first["event"], read.get_data()) == (
        "Paid",
        {"amount": "0.10000000000000000001", "note": "a\n\nb"},
    )

    set_timings(bus, event_stream_heartbeat=0.05)
    async with ann.stream("GET", "/events?cursor=0", headers={"Last-Event-ID": first["id"]}) as resumed:
        lines = resumed.aiter_lines()
        while "data" not in (second := await next_block(lines)):
            pass
        assert json.loads(second["data"])["data"]["amount"] == "2"
        assert await next_block(lines) == {"": "heartbeat", "id": second["id"]}
    await eventually(lambda: (gc.collect(), not bus._live._streams)[1])
    for cursor in ("-1", "x"):
        problem(await ann.get("/events", headers={"Last-Event-ID": cursor}), 422)
    for offset in (-1000, 1000):  # in the gap before the first position, as after a restore, and past the end
        refused = await ann.get("/events", headers={"Last-Event-ID": str(int(first["id"]) + offset)})
        assert "start again with cursor=0" in json.dumps(problem(refused, 422))
