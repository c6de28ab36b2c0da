import pytest

from postroom import Conflict, NotFound, RoutingSlip
from tests.support.apps.admin_shop import actions, table
from tests.support.apps.depot import SLIP, Close, Dispatch, Open, Order, app, charge


@pytest.fixture
async def bus(url):
    async with app.connect(url) as bus:
        yield bus


async def prune(bus):
    await bus.drain()
    return await bus.admin.prune(older_than=0)


async def test_finished_sagas_lose_their_state_and_stay_finished(bus, url):
    ids = [f"o{n}" for n in range(60)]  # more than a page
    await bus.send_all([Open(id, "private") for id in ids])
    await bus.drain()
    await bus.send_all([Close(id) for id in ids[1:]])
    await bus.sagas.cancel(Order, ids[0])
    await bus.drain()
    assert await bus.admin.prune(older_than=3600) == 0

    assert await prune(bus) == 60 + 60 + 60 + 59  # sagas, commands, and the outcomes of Open and Close

    assert await bus.sagas.find(Order) == []
    assert set(table(url, "process_states", "status, CAST(data AS text)")) == {("pruned", "{}")}
    assert await prune(bus) == 0
    again = await bus.send(Open("o1"))
    await bus.drain()
    assert (await bus.admin.trace(again))[0].error == "Order 'o1' has finished."


async def test_a_finished_slip_goes_with_its_work_items_and_its_id_stays_used(bus, url):
    await bus.slips.start({}, SLIP, id="done")
    await bus.slips.start({}, SLIP, id="failed")
    await bus.drain()
    [item] = await bus.worklist.find(slip_id="done")
    await bus.worklist.claim(item.id, actor="ann")
    await bus.worklist.complete(item.id, {"kilos": 1}, actor="ann")
    await bus.slips.cancel("failed", reason="no", actor="ops")

    await prune(bus)

    assert table(url, "process_states", "id") == []
    assert [action for action, _, _ in actions(url)] == ["cancel", "prune"]
    assert (await bus.slips.start({}, SLIP, id="done")).duplicate
    with pytest.raises(Conflict):
        await bus.slips.start({"other": 1}, SLIP, id="done")
    await bus.drain()
    assert await bus.slips.find() == await bus.worklist.find() == []
    with pytest.raises(NotFound):
        await bus.worklist.claim(item.id, actor="ann")


async def test_a_slip_that_waits_with_no_delivery_and_no_timer_is_left_whole(bus):
    held = await bus.slips.start({}, SLIP)
    await bus.slips.start({}, RoutingSlip([charge, "app://nobody/knows"]))

    assert await prune(bus) == 0

    [item] = await bus.worklist.find()
    await bus.worklist.complete(item.id, {"kilos": 1}, actor="ann")
    await bus.drain()
    assert [each.status for each in await bus.admin.trace(held)] == ["done"] * 3


async def test_a_slip_whose_dead_letter_was_discarded_is_left_whole(bus, monkeypatch):
    monkeypatch.setenv("DEPOT_BROKEN", "1")
    slip = await bus.slips.start({}, SLIP)
    await bus.drain()
    await bus.slips.cancel(slip, reason="no")
    await bus.drain()
    await bus.admin.discard((await bus.admin.dead_letters())[0].id)

    assert await prune(bus) == 0
    assert (await bus.admin.status()).slips == {"stuck": 1}


async def test_a_finished_slip_stays_while_the_saga_that_started_it_holds_its_id(bus):
    await bus.send_all([Open("a", note="for-a"), Open("b")])
    await bus.send_all([Dispatch("a"), Dispatch("b")])  # in chains of their own

    await prune(bus)
    assert (await bus.slips.get("for-a")).status == "completed"
    assert await bus.slips.get("for-b") is None

    await bus.publish(Close("a"))
    await prune(bus)
    assert await bus.slips.get("for-a") is None
