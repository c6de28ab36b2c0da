"""Work items that workflows open."""

import asyncio
from decimal import Decimal

import pytest

from postroom import Actor, App, Conflict, InvalidAnswer, NotFound
from postroom.testing import Harness
from postroom.workflows.cache import MachineCache
from tests.support.apps.grants import DAY, Grant, Review, make_app

ANN, BOB, EVE = Actor("ann", ["leads"]), Actor("bob", ["leads"]), Actor("eve")


@pytest.fixture
async def bus(url):
    """Every turn replays its run."""
    async with Harness(make_app(), url=url) as harness:
        harness._runtime.part(MachineCache).most_runs = 0
        yield harness


async def opened(bus, id="r1", **fields):
    await bus.send(Review(id, **fields), actor="ann")
    [item] = await bus.worklist.find(workflow_id=id)
    return item


async def result(bus, id="r1"):
    return (await bus.workflows.get("grants.review", id)).result


async def test_the_worklists_rules_hold(bus):
    item, other, worklist = await opened(bus), await opened(bus, "r2"), bus.worklist
    assert (item.workflow_id, item.slip_id, item.uri) == ("r1", None, "workflow:grants.review")
    assert (item.document["id"], item.form["required"], item.deadline) == ("r1", ["amount"], bus.now + DAY)
    assert (await bus.workflows.get("grants.review", "r1")).waiting_for[0] == "an answer to 'Grant it'"
    assert await worklist.find(visible_to=BOB, uri=item.uri) == [item, other]
    assert (await worklist.find(visible_to=EVE), await worklist.get(item.id, visible_to=EVE)) == ([], None)
    with pytest.raises(NotFound):
        await worklist.claim(item.id, actor=EVE)
    with pytest.raises(Conflict, match="excluded"):
        await worklist.complete(item.id, {"amount": 1}, actor=ANN)

    await worklist.claim(item.id, actor=BOB)
    assert [each.id for each in await worklist.find(claimed_by="bob")] == [item.id]
    with pytest.raises(Conflict, match="has claimed"):
        await worklist.fail(item.id, reason="No.", actor="cat")
    await worklist.reassign(item.id, to="eve", actor="root")
    assert await worklist.find(visible_to=BOB) == [other]
    with pytest.raises(InvalidAnswer, match="amount"):
        await worklist.complete(item.id, {}, actor=EVE)
    await worklist.complete(item.id, Grant(Decimal("1.10")), actor=EVE)
    assert await result(bus) == "Decimal('1.10') by eve"
    with pytest.raises(Conflict, match="no longer open"):
        await worklist.complete(item.id, {"amount": 2}, actor=EVE)


async def test_a_failed_or_overdue_item_raises_reject(bus):
    item, _ = await opened(bus), await opened(bus, "r2")
    await bus.worklist.fail(item.id, reason="No funds.", actor=BOB)
    await bus.advance(DAY)
    assert await result(bus) == "rejected: No funds."
    assert (await result(bus, "r2")).startswith("deadline: Nobody completed its work item by")
    assert await bus.worklist.find() == []


async def test_an_answer_that_the_class_refuses_opens_it_again_with_its_deadline(bus):
    for id in ("r1", "r2"):
        item = await opened(bus, id)
        await bus.worklist.complete(item.id, {"amount": -1}, actor=BOB)
        assert "cannot be negative" in (await bus.worklist.get(item.id)).reason
    await bus.worklist.complete(item.id, {"amount": 1}, actor=BOB)
    await bus.advance(DAY)
    assert (await result(bus)).startswith("deadline") and await result(bus, "r2") == "Decimal('1') by bob"


async def test_it_is_withdrawn_when_it_loses_or_is_cancelled_and_pruned_afterwards(bus):
    items = [await opened(bus, patience=60), await opened(bus, "r2"), await opened(bus, "r3")]
    await bus.advance(60)
    await bus.workflows.cancel("grants.review", "r2", reason="Enough.")
    assert await result(bus) == "too late"
    for item in items[:2]:
        with pytest.raises(Conflict, match="no longer open"):
            await bus.worklist.claim(item.id, actor=BOB)
    await bus.advance(60)
    await bus.admin.prune(older_than=0)
    for item in items[:2]:
        with pytest.raises(NotFound):
            await bus.worklist.claim(item.id, actor=BOB)
    await bus.worklist.complete(items[2].id, {"amount": 3}, actor=BOB)
    assert await result(bus, "r3") == "Decimal('3') by bob"


async def test_one_of_racing_answers_counts_though_no_worker_runs_until_after_the_deadline(url):
    async with Harness(make_app(), url=url) as bus:
        item = await opened(bus)
    async with App("desk").connect(url) as desk:  # it has none of the workflow's code
        answers = [desk.worklist.complete(item.id, {"amount": n}, actor=f"p{n}") for n in range(4)]
        ends = await asyncio.gather(*answers, return_exceptions=True)
        await desk.admin.prune(older_than=0)
    [winner] = [n for n, end in enumerate(ends) if not isinstance(end, Conflict)]
    async with Harness(make_app(), url=url, start=bus.now + 2 * DAY) as bus:
        assert await result(bus) == f"Decimal('{winner}') by p{winner}"


async def test_another_question_stops_the_run_and_giving_that_up_withdraws_its_items(url):
    async with Harness(make_app(), url=url) as bus:
        item = await opened(bus, patience=60)
    async with Harness(make_app("Refuse it"), url=url, start=bus.now, allow_failures=True) as bus:
        await bus.advance(60)
        [dead] = await bus.admin.dead_letters()
        assert "Grant it" in dead.error and "Refuse it" in dead.error
        assert await bus.worklist.find() == [item]
        await bus.admin.discard(dead.id)
        assert await bus.worklist.find() == []
