import asyncio

import pytest

from postroom import Conflict, InvalidMessage, NotFound, Retry
from tests.support.apps.admin_shop import Place, Placed, actions, reaches, states


async def test_a_dead_letter_has_its_message_and_last_error(shop, url):
    shop.broken.add("place A")
    async with shop.app(place={"retry": Retry(3, delay=0)}).connect(url) as bus:
        receipt = await bus.send(Place("A", ["cup"]))
        await bus.drain()

        [dead] = await bus.admin.dead_letters()

        assert (dead.handler, dead.status, dead.attempts, dead.keys) == ("sales.place", "dead", 3, ["cup"])
        assert (dead.envelope.id, dead.message) == (receipt.id, {"order": "A", "products": ["cup"]})
        assert dead.error == "RuntimeError: cannot place A"
        assert await bus.admin.trace(receipt) == [dead]


async def test_pages_give_each_dead_letter_once_even_as_they_are_discarded(shop, bus):
    orders = [str(number) for number in range(12)]  # past 9, where the order of text and numbers differs
    shop.broken |= {"charge X", *(f"place {order}" for order in orders)}
    await bus.send_all([Placed("X"), *map(Place, orders)])
    await bus.drain()
    assert len(await bus.admin.dead_letters(limit=10**30)) == 13
    assert await bus.admin.dead_letters(handler="shipping.ship") == []

    pages, cursor = [], None
    while page := await bus.admin.dead_letters(handler="sales.place", cursor=cursor, limit=5):
        pages.append([each.message["order"] for each in page])
        cursor = page[-1].id
        await bus.admin.discard(cursor)

    assert pages == [orders[:5], orders[5:10], orders[10:]]


async def test_a_retry_runs_the_delivery_and_what_comes_after_it(shop, bus, url):
    shop.broken.add("charge A")
    receipt = await bus.publish(Placed("A"))
    await bus.drain()
    [dead] = await bus.admin.dead_letters()
    shop.broken.clear()

    await bus.admin.retry(dead.id, actor="ops")
    await bus.drain()

    assert shop.finished == ["charge A", "ship A"]
    assert (await bus.outcome(receipt)).status == "done"
    assert await bus.admin.dead_letters() == []
    assert actions(url) == [("retry", dead.id, "ops")]


async def test_a_retry_gives_all_attempts_again(shop, url):
    shop.broken.add("place A")
    async with shop.app(place={"retry": Retry(3, delay=0)}).connect(url) as bus:
        await bus.send(Place("A", ["cup"]))
        await bus.drain()
        [dead] = await bus.admin.dead_letters()

        await bus.admin.retry(dead.id)
        await bus.drain()

        assert shop.started == ["place A"] * 6
        assert await bus.admin.dead_letters() == [dead]


async def test_without_hold_keys_a_retry_joins_the_back_of_the_line(shop, bus, url):
    shop.broken.add("place A")
    gate = shop.hold("place B")
    async with shop.app().run(url) as worker:
        a, b, c = await bus.send_all([Place(order, ["cup"]) for order in "ABC"])
        await reaches(bus, b, "running")
        shop.broken.clear()

        await bus.admin.retry((await reaches(bus, a, "dead")).id, out_of_order=True)

        assert (await reaches(bus, a, "waiting")).blocked_by == [(await reaches(bus, c, "waiting")).id]
        gate.set()
        await worker.drain()

    assert shop.placed() == ["B", "C", "A"]


@pytest.mark.parametrize(("action", "expected"), [("retry", ["A", "B", "C"]), ("discard", ["B", "C"])])
async def test_with_hold_keys_the_line_waits_for_the_operator(shop, url, action, expected):
    shop.broken.add("place A")
    async with shop.app(place={"hold_keys": True}).run(url) as bus:
        a, b, c = await bus.send_all([Place(order, ["cup"]) for order in "ABC"])
        await bus.drain()
        [dead] = await bus.admin.dead_letters()
        assert (await reaches(bus, b, "waiting")).blocked_by == [dead.id]
        assert "holds its keys" in (await bus.admin._tree(a)).deliveries[0].waits[0].text
        shop.broken.clear()

        await getattr(bus.admin, action)(dead.id)
        await bus.wait(c)

    assert shop.placed() == expected


async def test_a_retry_computes_the_keys_that_routing_could_not(shop, url):
    async with shop.app(place={"keys": lambda command: [command.products[1]]}).connect(url) as bus:
        receipt = await bus.send(Place("A", ["cup"]))
        await bus.drain()
        [dead] = await bus.admin.dead_letters()
        assert "IndexError" in dead.error
        assert dead.keys == []

    async with shop.app().connect(url) as bus:
        await bus.admin.retry(dead.id)
        await bus.drain()

        assert (await reaches(bus, receipt, "done")).keys == ["cup"]


async def test_a_discard_skips_what_runs_after_it(shop, bus, url):
    shop.broken.add("charge A")
    receipt = await bus.publish(Placed("A"))
    await bus.drain()
    [dead] = await bus.admin.dead_letters()

    await bus.admin.discard(dead.id, actor="ops")
    await bus.drain()

    assert await states(bus, receipt) == {"billing.charge": "discarded", "shipping.ship": "skipped"}
    assert (await bus.admin.trace(receipt))[0].error == dead.error
    assert shop.started == ["charge A"]
    assert actions(url) == [("discard", dead.id, "ops")]


async def test_discarding_one_that_has_let_go_does_not_free_the_key_of_another(shop, url):
    shop.broken.add("place A")
    gate = shop.hold("place B")
    async with shop.app().run(url) as bus:
        a, b, c = await bus.send_all([Place(order, ["cup"]) for order in "ABC"])
        await reaches(bus, b, "running")

        await bus.admin.discard((await reaches(bus, a, "dead")).id)
        await bus.call(Place("D"))  # a tick has seen the discard

        assert await states(bus, c) == {"sales.place": "waiting"}
        gate.set()
        await bus.drain()

    assert shop.placed() == ["D", "B", "C"]


async def test_of_operators_who_act_at_once_one_wins(shop, bus, url):
    shop.broken.add("place A")
    await bus.send(Place("A", ["cup"]))
    await bus.drain()
    [dead] = await bus.admin.dead_letters()

    results = await asyncio.gather(
        *(act(dead.id) for act in [bus.admin.discard, bus.admin.retry] * 3), return_exceptions=True
    )

    assert sorted(type(result).__name__ for result in results) == ["Conflict"] * 5 + ["NoneType"]
    assert len(actions(url)) == 1


async def test_only_a_dead_letter_is_retried_or_discarded(bus, url):
    await bus.admin.pause("billing.charge")
    receipt = await bus.send(Place("A"))
    await bus.drain()
    trace = await bus.admin.trace(receipt)
    assert [each.status for each in trace] == ["done", "ready", "waiting"]

    for act in (bus.admin.retry, bus.admin.discard):
        for record in trace:
            with pytest.raises(Conflict, match=f"delivery {record.id}: it is {record.status}, not a dead"):
                await act(record.id)
        for id in ["999", "9" * 30, "-1", "", "1 OR true", "\0", receipt.id, None, True]:
            with pytest.raises(NotFound, match="No delivery has the id"):
                await act(id)

    assert await bus.admin.trace(receipt) == trace
    assert len(actions(url)) == 1


async def test_bad_options_are_named(bus):
    for option, values in {
        "limit": [0, -1, 1.5, "5", True],
        "cursor": ["x", "-1"],
        "handler": ["", 5],
    }.items():
        for value in values:
            with pytest.raises(InvalidMessage, match=f"{option} must"):
                await bus.admin.dead_letters(**{option: value})
    for cursor in (None, "1"):
        with pytest.raises(NotFound, match=r"Did you mean 'sales\.place'"):
            await bus.admin.dead_letters(handler="sales.plase", cursor=cursor)
    with pytest.raises(InvalidMessage, match="actor must be a str"):
        await bus.admin.retry("1", actor=5)
