from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from postroom import App, Command, Context, NotFound, Retry
from tests.support.apps.admin_shop import Noted, Place, Placed, reaches, states


async def waits(bus, id, handler="sales.place"):
    """What `postroom trace` prints under a delivery."""
    deliveries = [each for _, message in (await bus.admin._tree(id)).walk() for each in message.deliveries]
    [found] = [each.waits for each in deliveries if each.record.handler == handler]
    return found


async def test_a_trace_has_all_that_a_message_caused_and_nothing_else(bus):
    receipt = await bus.send(Place("A", ["cup"]), actor="till-1", headers={"store": "north"})
    await bus.send(Place("B"))
    await bus.drain()

    place, charge, ship = trace = await bus.admin.trace(receipt)

    assert [(each.handler, each.status, each.attempts, each.error, each.blocked_by) for each in trace] == [
        ("sales.place", "done", 1, None, []),
        ("billing.charge", "done", 1, None, []),
        ("shipping.ship", "done", 1, None, []),
    ]
    assert (place.message, place.keys, ship.keys) == ({"order": "A", "products": ["cup"]}, ["cup"], [])
    assert (charge.envelope.causation_id, charge.envelope.actor) == (receipt.id, "till-1")
    assert charge.envelope.headers == {"store": "north"}
    assert await bus.admin.trace(receipt.id) == trace
    assert await bus.admin.trace(charge.envelope.id) == [charge, ship]


async def test_a_rejection_is_traced_with_what_it_skipped(shop, bus):
    shop.refused.add("charge A")
    receipt = await bus.publish(Placed("A"))
    await bus.drain()

    charge, ship = await bus.admin.trace(receipt)

    assert (charge.status, charge.error, ship.status) == ("rejected", "will not charge A", "skipped")


async def test_a_waiting_delivery_names_the_one_directly_ahead_in_each_line(shop, url):
    gate = shop.gates["place B"] = shop.hold("place A")
    async with shop.app().run(url) as bus:
        a, b, c, d = await bus.send_all(
            [Place("A", ["cup"]), Place("B", ["jug"]), Place("C", ["cup", "jug", "pot"]), Place("D", ["cup"])]
        )
        first, second = await reaches(bus, a, "running"), await reaches(bus, b, "running")
        third, fourth = await reaches(bus, c, "waiting"), await reaches(bus, d, "waiting")
        running, waiting = await waits(bus, a), await waits(bus, c)
        gate.set()

    assert (first.blocked_by, third.blocked_by, fourth.blocked_by) == ([], [first.id, second.id], [third.id])
    assert running == []
    assert sorted(wait.text for wait in waiting) == [
        f"waits for key 'cup' behind delivery {first.id} (sales.place, running)",
        f"waits for key 'jug' behind delivery {second.id} (sales.place, running)",
    ]


async def test_a_delivery_waits_for_the_dead_letter_that_it_runs_after(shop, url):
    shop.broken.add("charge A")
    async with shop.app().run(url) as bus:
        receipt = await bus.send(Place("A"))
        charge = await reaches(bus, receipt, "dead", "billing.charge")

        assert (await reaches(bus, receipt, "waiting", "shipping.ship")).blocked_by == [charge.id]
        [after] = await waits(bus, receipt, "shipping.ship")
        assert (after.reason, after.handler) == ("after", "billing.charge")
        [dead] = await waits(bus, receipt, "billing.charge")
        assert (dead.reason, dead.text) == ("dead", "waits to be retried or discarded")


async def test_a_retry_says_when_it_is_due(shop, url):
    shop.broken.add("place A")
    async with shop.app(place={"retry": Retry(2, delay=300)}).run(url) as bus:
        receipt = await bus.send(Place("A"))
        record = await reaches(bus, receipt, "retrying")
        [wait] = await waits(bus, receipt)

    assert (record.attempts, record.error, wait.reason) == (1, "RuntimeError: cannot place A", "retry")
    assert 150 < (wait.until - datetime.now(UTC)).total_seconds() <= 300


async def test_a_ready_delivery_says_why_nobody_runs_it(shop, bus, url):
    await bus.admin.pause("billing.charge")
    async with shop.app(place={"queue": "front"}).run(url, queues=["front"]):
        receipt = await bus.send(Place("A"))
        await reaches(bus, receipt, "ready", "billing.charge")

        assert [wait.text for wait in await waits(bus, receipt, "billing.charge")] == [
            "billing.charge is paused",
            "no live worker serves the queue of billing.charge",
        ]

    await bus.admin.resume("billing.charge")
    [wait] = await waits(bus, receipt, "billing.charge")
    assert wait.text == "no live worker knows billing.charge"


async def test_a_message_without_deliveries_says_why(bus):
    due = datetime.now(UTC) + timedelta(hours=1)
    receipts = [
        *await bus.send_all([Place("A"), Placed("B"), Noted()]),
        await bus.send(Place("C"), at=due),
        await bus.send(Place("D"), at=due),
    ]
    await bus.cancel(receipts[-1].id)

    trees = [await bus.admin._tree(receipt) for receipt in receipts]

    assert [(tree.status, [wait.text for wait in tree.waits]) for tree in trees] == [
        ("unrouted", ["no live worker knows Place"]),
        ("unrouted", ["no live worker knows billing.charge", "no live worker knows shipping.ship"]),
        ("logged", []),
        ("delayed", [f"is due at {due:%Y-%m-%d %H:%M:%S} UTC"]),
        ("cancelled", []),
    ]
    assert [await states(bus, receipt) for receipt in receipts] == [{}] * 5


async def test_a_long_chain_is_traced_in_order(url):
    @dataclass
    class Count(Command):
        left: int

    app = App("counter")

    @app.handler
    async def count(command: Count, ctx: Context):
        if command.left:
            ctx.send(Count(command.left - 1))

    async with app.connect(url) as bus:
        receipt = await bus.send(Count(30))
        await bus.drain()

        assert [each.message["left"] for each in await bus.admin.trace(receipt)] == [*range(30, -1, -1)]
        assert [depth for depth, _ in (await bus.admin._tree(receipt)).walk()] == [*range(31)]


async def test_ids_and_keys_stay_text(bus):
    text = 'it\'s "100%"; {now} :id -- é'
    await bus.send(Place("A", [text, "NULL"]), id=text)
    await bus.drain()

    place, *_ = await bus.admin.trace(text)

    assert (place.envelope.id, sorted(place.keys)) == (text, ["NULL", text])


async def test_an_unknown_id_is_not_found(bus):
    for id, cause in [
        ("nope", "No message has the id 'nope'"),
        ("", "1 to 255 characters"),
        ("x" * 100_000, "1 to 255 characters"),
        ("a\0", "id"),
        (None, "must be a str"),
    ]:
        with pytest.raises(NotFound, match=cause):
            await bus.admin.trace(id)
