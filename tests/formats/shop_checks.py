"""How the shop's work must end, in every format. Do not change what these checks expect."""

import json
from datetime import timedelta
from decimal import Decimal

import pytest

from postroom import Conflict, open_store
from postroom.testing import Harness
from tests.formats.shop import (
    DELIVERY,
    Account,
    Balance,
    Checkout,
    Deposit,
    Deposited,
    Noted,
    Ordered,
    Paid,
    Parcel,
    Partner,
    Picked,
    shop,
)
from tests.formats.shop_work import money
from tests.support.bus import sql

DAY = timedelta(days=1)


async def its_work_goes_on(url, start=None):
    async with shop().connect(url) as bus:
        await used_ids_are_known(bus)
        written_at = (await bus.admin.trace("done"))[0].envelope.created_at

    # The clock goes on from the day of writing, whatever today is.
    partner = Partner()
    async with Harness(shop(partner=partner), url=url, start=start or written_at) as bus:
        await commands_run_in_order(bus)
        await the_dead_letter_is_retried(bus)
        await sagas_go_on(bus)
        await slips_go_on(bus)
        await forwards_arrive(partner)
        await remote_steps_go_on(bus, url, partner)
        await timers_fire_when_due(bus)

        ada, bob = money(*range(1, 13)), money(20, 13)
        assert {each.id: each.total for each in await bus.views.find(Balance)} == {"ada": 78, "bob": 33}
        assert sorted(sql(url, "SELECT * FROM ledger")) == [
            (f"Account/{id}", version, str(amount))
            for id, amounts in (("ada", ada), ("bob", bob))
            for version, amount in enumerate(amounts, 1)
        ]
        status = await bus.admin.status()
        assert (status.backlog, status.dead_letters, status.timers.count) == (0, 0, 0)
        assert not status.sagas and not status.slips


async def used_ids_are_known(bus):
    assert await bus.call(Deposit("bob", *money(20)), id="done") == 1
    assert (await bus.send(Deposit("ada", *money(1)), id="pruned")).duplicate
    assert (await bus.slips.start(Parcel(Decimal("39.90")), DELIVERY, id="answered")).duplicate
    for id in ("done", "pruned"):
        with pytest.raises(Conflict):
            await bus.send(Deposit("eve", *money(1)), id=id)


async def commands_run_in_order(bus):
    assert (await bus.streams.load(Account, "ada")).amounts == money(*range(1, 12))
    assert (await bus.streams.load(Account, "bob")).amounts == money(20, 13)
    assert [(await bus.outcome(id)).result for id in ("retrying", "queued", "running")] == [8, 11, 2]
    assert [(await bus.admin.trace(id))[0].attempts for id in ("retrying", "running")] == [2, 1]
    assert (await bus.outcome("withdrawn")).status == "cancelled"


async def the_dead_letter_is_retried(bus):
    [letter] = await bus.admin.dead_letters()
    assert (letter.handler, letter.message) == ("shop.mail", {"number": 7})
    assert "The mail server does not answer." in letter.error
    await bus.admin.retry(letter.id)
    assert bus.messages(Noted) == [Noted("mailed 7 for ada in Español"), Noted("archived 7")]


async def sagas_go_on(bus):
    await bus.admin.resume("shop.print_label")
    for event in Paid("paid in time"), Ordered("paid early"), Ordered("long ago"):
        await bus.publish(event)
    assert await steps(bus, "paid in time") == (["ordered", "labelled", "paid"], True)
    assert await steps(bus, "paid early") == (["ordered", "paid"], True)
    assert await steps(bus, "never paid") == (["ordered", "labelled"], False)
    assert [each.id for each in await bus.sagas.find(Checkout, completed=False)] == ["never paid"]


async def slips_go_on(bus):
    [item] = await bus.worklist.find(claimed_by="picker")
    assert (item.slip_id, item.title, item.assignee) == ("answered", "Pick a parcel", "pickers")
    await bus.worklist.complete(item.id, Picked(4), actor="picker")
    await bus.slips.cancel("cancelled", reason="Out of stock.")
    assert await stamps(bus, "answered") == ("completed", ["reserved", "picked from 4", "shipped"])
    assert await stamps(bus, "cancelled") == ("failed", ["reserved", "released"])


async def forwards_arrive(partner):
    """The command that has tried an address keeps it."""
    forwards = [(event["id"], to) for to, event in partner.received if event["type"] != "postroom.step"]
    assert sorted(forwards) == [
        ("addressed", "partner://east"),
        ("forwarded", "partner://buyers"),
        ("unaddressed", "partner://west"),
    ]


async def remote_steps_go_on(bus, url, partner):
    """One is sent now, and the other is answered with the token of its first and only request."""
    requests = [event["data"] for _, event in partner.received if event["type"] == "postroom.step"]
    assert [request["slip_id"] for request in requests] == ["unsent"]
    assert await stamps(bus, "unsent") == ("completed", [])

    [(kept,)] = sql(url, "SELECT CAST(payload AS text) FROM postroom.messages WHERE id = 'token'")
    answer = {**json.loads(kept), "document": {"price": "39.90", "stamps": ["reserved", "cleared"]}}
    reply = {"specversion": "1.0", "type": "postroom.reply", "source": "customs", "id": "1", "data": answer}
    await bus.receive(json.dumps(reply).encode(), {"content-type": "application/cloudevents+json"})
    assert await stamps(bus, "at customs") == ("completed", ["reserved", "cleared", "shipped"])


async def timers_fire_when_due(bus):
    """The retry has taken some minutes, so each look comes a little after a whole day."""
    assert await bus.outcome("delayed") is None
    await bus.advance(DAY)
    assert (await bus.outcome("delayed")).result == 12
    assert await steps(bus, "never paid") == (["ordered", "labelled"], False)
    await bus.advance(DAY)
    assert await steps(bus, "never paid") == (["ordered", "labelled", "expired"], True)
    await bus.advance(4 * DAY)
    assert await stamps(bus, "missed") == ("held", ["reserved"])
    await bus.advance(DAY)
    assert await stamps(bus, "missed") == ("failed", ["reserved", "released"])
    assert (await bus.slips.get("missed")).failure.kind == "deadline"


async def statuses(bus, *ids):
    return [record.status for id in ids for record in await bus.admin.trace(id)]


async def steps(bus, id):
    saga = await bus.sagas.get(Checkout, id)
    return saga.state.steps, saga.completed


async def stamps(bus, id):
    slip = await bus.slips.get(id)
    assert slip.document["price"] == "39.90"
    return slip.status, slip.document["stamps"]


async def its_streams_go_on(urls):
    async with open_store(*urls) as store:
        for id, version in ("ada", 8), ("bob", 1), ("cy", 1), ("Zoë / 1", 1):
            async with store.edit(Account, id, expected_version=version, actor="heir") as account:
                account.emit(Deposited(*money(9)))

    async with open_store(*urls) as store:
        assert (await store.load(Account, "Zoë / 1")).amounts == money(20, 9)
        assert (await store.load(Account, "ada", version=3)).amounts == money(1, 2, 3)
        history = await store.history(Account, "ada")
    assert [change.event for change in history] == [Deposited(amount) for amount in money(*range(1, 10))]
    assert [change.envelope.actor for change in history] == ["teller"] * 8 + ["heir"]
