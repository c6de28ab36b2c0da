import json
from decimal import Decimal
from subprocess import PIPE

import pytest
from opentelemetry import trace
from opentelemetry.trace import SpanKind, StatusCode

from postroom import Conflict
from postroom.demo import app as shop
from postroom.demo.messages import Customer, Line, PlaceOrder, Restock
from postroom.demo.reports import OrderStatus
from postroom.demo.simulation import UNCONFIRMED_CARD
from postroom.testing import Harness
from tests.support.apps.desk import SECRET, Pay, app


def request(name="request"):
    return trace.get_tracer("test").start_as_current_span(name)


def named(spans, name):
    return [span for span in spans if span.name == name]


def one_tree(spans, root):
    """The names of postroom's spans, which must all descend from `root`."""
    ours = [span for span in spans if span.instrumentation_scope.name == "postroom"]
    ids = {root.context.span_id, *(span.context.span_id for span in ours)}
    assert {span.context.trace_id for span in ours} == {root.context.trace_id}
    assert all(span.parent.span_id in ids for span in ours)
    return {span.name for span in ours}


async def test_one_trace_follows_a_whole_order(url, spans):
    async with shop.run(url) as bus:
        await bus.send(Restock("A", 5))
        await bus.drain()
        before = len(spans())
        with request() as root:
            await bus.send(PlaceOrder("1", [Line("A", 2, Decimal(3))], Customer()))
        for form in ({"tote": 7}, {"box": "medium", "weight_kg": "1"}):
            await bus.drain()
            [item] = await bus.worklist.find()
            with request("answer"):
                await bus.worklist.complete(item.id, form, actor="staff")
        await bus.drain()
        assert (await bus.views.get(OrderStatus, "1")).status == "shipped"

    order = spans()[before:]
    names = one_tree(order, root)
    for message in (
        "PlaceOrder",
        "OrderAccepted",
        "RequestPayment",
        item.uri,
        "SlipCompleted",
        "OrderShipped",
    ):
        assert {f"create {message}", f"process {message}"} <= names
    linked = {link.context.span_id for span in order for link in span.links}
    assert [span.context.span_id in linked for span in named(order, "answer")] == [True, True]


async def test_a_timeout_stays_in_the_trace(spans):
    async with Harness(shop) as harness:
        await harness.send(Restock("A", 5))
        before = len(spans())
        with request() as root:
            await harness.send(PlaceOrder("1", [Line("A", 2, Decimal(3))], Customer(card=UNCONFIRMED_CARD)))
        await harness.advance(3600)
    assert {"process PaymentOverdue", "process CancelOrder"} <= one_tree(spans()[before:], root)


async def test_a_trace_crosses_to_another_process(url, spans, spawn):
    async with app.connect(url) as bus:
        receipt = await bus.send(Pay("1"))
    [sent] = spans()
    assert sent.kind is SpanKind.PRODUCER

    out, _ = spawn("-m", "tests.support.apps.desk", url, stdout=PIPE).communicate()
    there = {span["name"]: span for span in map(json.loads, out.splitlines())}
    parent = f"0x{sent.context.span_id:016x}"
    for name in ("process Pay", "create Paid", "process Paid"):
        assert there[name]["parent_id"] == parent
        assert there[name]["context"]["trace_id"] == f"0x{sent.context.trace_id:032x}"
        parent = there[name]["context"]["span_id"]
    assert there["process Pay"]["kind"] == "SpanKind.CONSUMER"
    assert there["process Pay"]["attributes"] == {
        "messaging.system": "postroom",
        "messaging.operation.name": "process",
        "messaging.operation.type": "process",
        "messaging.destination.name": "Pay",
        "messaging.consumer.group.name": "pay",
        "messaging.message.id": receipt.id,
        "messaging.message.conversation_id": receipt.id,
        "postroom.app": "desk",
        "postroom.message.kind": "command",
        "postroom.attempt": 1,
        "postroom.outcome": "done",
    }


async def test_a_resend_from_another_trace_is_a_duplicate(url, spans):
    async with app.connect(url) as bus:
        with request() as first:
            assert not (await bus.send(Pay("1"), id="p")).duplicate
        with request():
            assert (await bus.send(Pay("1"), id="p")).duplicate
            with pytest.raises(Conflict):
                await bus.send(Pay("2"), id="p")
            await bus.drain()
    [handled] = named(spans(), "process Pay")
    assert handled.context.trace_id == first.context.trace_id


@pytest.mark.parametrize("given", [f"00-{0xAB:032x}-{0xCD:016x}-01", "", "nonsense"])
async def test_a_given_traceparent_is_continued_or_else_starts_a_trace(sqlite_url, spans, given):
    async with app.connect(sqlite_url) as bus:
        with request() as here:
            await bus.send(Pay("1"), headers={"traceparent": given})
        await bus.drain()
    [sent], [last] = named(spans(), "create Pay"), named(spans(), "process Paid")
    assert last.context.trace_id == sent.context.trace_id != here.context.trace_id
    assert (sent.parent and sent.parent.span_id) == (0xCD if given.startswith("00") else None)
    assert [link.context.span_id for link in sent.links] == [here.context.span_id]


async def test_a_trace_that_is_not_sampled_stays_so(sqlite_url, spans):
    async with app.run(sqlite_url) as bus:
        sent = await bus.send(Pay("1"), headers={"traceparent": f"00-{1:032x}-{1:016x}-00"})
        assert (await bus.wait(sent, downstream=True)).status == "done"
    assert spans() == ()


async def test_failures_are_marked_without_their_texts(sqlite_url, spans):
    async with app.connect(sqlite_url) as bus:
        await bus.send_all([Pay(SECRET, how) for how in ("raise", "reject", "invalid")], ids=list("abc"))
        await bus.drain()
    endings = sorted(
        (*(span.attributes.get(name) for name in ("messaging.message.id", "postroom.outcome", "error.type")),)
        for span in named(spans(), "process Pay")
        if span.status.status_code is StatusCode.ERROR
    )
    invalid = "postroom.InvalidMessage"
    assert endings == [
        ("a", "dead", "ValueError"),
        ("a", "retrying", "ValueError"),
        ("c", "dead", invalid),
        ("c", "retrying", invalid),
    ]
    exported = "".join(span.to_json() for span in spans())
    assert "desk.py" in exported and '"rejected"' in exported and SECRET not in exported


async def test_texts_are_recorded_on_request(sqlite_url, spans, monkeypatch):
    monkeypatch.setenv("POSTROOM_LOG_VALUES", "1")
    async with app.connect(sqlite_url) as bus:
        await bus.send(Pay(SECRET, "raise"))
        await bus.drain()
    assert named(spans(), "process Pay")[0].status.description == f"ValueError: cannot charge {SECRET}"


async def test_without_an_sdk_nothing_is_added_to_a_message(sqlite_url):
    async with app.connect(sqlite_url) as bus:
        tree = await bus.admin._tree((await bus.send(Pay("1"))).id)
    assert tree.envelope.headers == {}
