"""What each step does, in a cached run and in one that is replayed at every turn."""

from datetime import timedelta

import pytest

from postroom import Cancelled, CommandFailed, Failed, Flow, Reject
from postroom.workflows import store, turns
from postroom.workflows.workflows import read_steps
from tests.workflows.shop import RECEIVES, START, Book, Called, Leg, Paid, Told, Trip, booked


async def test_a_run_is_its_commands_handler(app, shop, harness):
    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        flight = flow.call(Book("flight"))
        codes = await flow.all([flight, flow.call(Book("hotel"))])
        flow.publish(Told(f"{flow.id} {flow.envelope.actor} {flow.version}"))
        await flow.sleep(60)
        return [*codes, await flight, (flow.now - START).seconds]

    async with harness() as bus:
        receipt = await bus.send(Trip(), actor="ann")
        record = await bus.workflows.get(trip, "t")
        assert (record.status, record.waiting_for) == (
            "running",
            ["the end of a sleep, at 2030-01-01 00:01:00 UTC"],
        )
        assert record.calls == {"shop.Book": {"done": 2, "rejected": 0, "pending": 0}}
        assert await bus.outcome(receipt) is None
        with pytest.raises(Reject) as running:
            await bus.call(Trip())
        await bus.advance(3600)
        assert (await bus.wait(receipt)).result == ["FLIGHT", "HOTEL", "FLIGHT", 60]
        with pytest.raises(Reject) as finished:
            await bus.call(Trip())
        [record] = await bus.workflows.find(f"{app.name}.trip", status="completed")
        steps = await read_steps(bus._runtime, trip, "t")
        assert await bus.workflows.get(trip, "other") is None
    assert (running.value.code, finished.value.code) == ("workflow_running", "workflow_finished")
    assert (record.result, record.waiting_for) == (["FLIGHT", "HOTEL", "FLIGHT", 60], [])
    assert (sorted(shop.log), bus.messages(Told)) == (["flight", "hotel"], [Told("t ann 1")])
    assert [(each.kind, each.state) for each in steps] == [
        *[(kind, "done") for kind in ("start", "call", "call", "publish")],
        ("sleep", "due"),
    ]


async def test_a_run_may_end_in_its_first_turn_and_begin_again(app, harness):
    @app.workflow(by="id", again=True)
    async def trip(command: Trip, flow: Flow):
        flow.publish(Told(str(command.n)))
        if not command.n:
            raise Reject("Nowhere to go.", code="empty")
        return command.n

    async with harness() as bus:
        with pytest.raises(Reject, match="Nowhere"):
            await bus.call(Trip())
        assert (await bus.workflows.get(trip, "t")).status == "rejected"
        assert await bus.call(Trip(n=2)) == 2
    assert bus.messages(Told) == [Told("0"), Told("2")]
    assert [each.code for each in bus.messages(CommandFailed)] == ["empty"]


async def test_a_rejection_undoes_what_succeeded_newest_first(app, shop, harness):
    @app.workflow
    async def trip(command: Trip, flow: Flow):
        for what in ("a", "b"):
            await flow.call(Book(what), undo=lambda code: Book(f"not {what}"))  # noqa: B023
        booked(flow, "late", delay=60)
        await flow.all([booked(flow, "full 1"), booked(flow, "full 2"), booked(flow, "c")])

    async with harness() as bus:
        receipt = await bus.send(Trip())
        assert (await bus.workflows.get(trip, receipt.id)).status == "undoing"
        await bus.advance(60)
        outcome = await bus.wait(receipt)
    assert (outcome.status, *outcome.errors.values()) == ("rejected", "full 1 is taken.")
    assert shop.log == ["a", "b", "c", "late", "-C", "-LATE", "not b", "not a"]


async def test_events_are_received_once_in_log_order(app, harness):
    @app.workflow(by="id", receives=RECEIVES, wait=60)
    async def trip(command: Trip, flow: Flow):
        await flow.sleep(10)
        got = [await flow.first(flow.receive(Paid), flow.receive(Called)) for _ in range(3)]
        got.append(await flow.receive(Paid, Called, timeout=5))
        await flow.first(flow.receive(Paid), flow.sleep(1))
        try:
            await flow.receive(Called, timeout=START + timedelta(seconds=20))
        except TimeoutError:
            got.append(await flow.receive(Paid))
        return [each.n for each in got]

    async with harness() as bus:
        await bus.publish(Called(1))
        receipt = await bus.send(Trip())
        await bus.send_all([Paid(2), Paid(3), Called(4), Paid(9, trip="")])
        await bus.advance(15)
        await bus.publish(Paid(5))
        await bus.advance(5)
        assert (await bus.wait(receipt)).result == [1, 2, 3, 4, 5]
        assert (await bus.admin.status()).timers.count == 0


async def test_a_losing_coroutine_is_cancelled_and_a_losing_call_runs_on(app, shop, harness):
    @app.workflow(by="id", receives=RECEIVES)
    async def trip(command: Trip, flow: Flow):
        async def wait():
            try:
                await flow.all([flow.receive(Paid), flow.receive(Called)])
            except Cancelled:
                await flow.call(Book("cleanup"))
                raise

        await flow.first(wait(), flow.call(Book("slow"), delay=60), flow.sleep(5))
        return (await flow.receive(Paid)).n

    async with harness() as bus:
        receipt = await bus.send(Trip())
        await bus.publish(Paid(7))
        await bus.advance(5)
        assert (await bus.workflows.get(trip, "t")).waiting_for == ["the call shop.Book"]
        await bus.advance(60)
        assert (await bus.wait(receipt)).result == 7
    assert shop.log == ["cleanup", "slow"]


async def test_what_a_run_overlooks_is_a_dead_letter_that_blocks_nothing(app, shop, harness):
    @app.workflow(by="id", receives=RECEIVES, again=True)
    async def trip(command: Trip, flow: Flow):
        if command.n:
            return "again"
        flow.call(Book("full"))
        await booked(flow, "a")
        await booked(flow, "final")
        return await flow.receive(Called, timeout=5)

    async with harness(allow_failures=True) as bus:
        receipt = await bus.send(Trip())
        await bus.publish(Paid(), id="unread")
        await bus.advance(5)
        assert (await bus.wait(receipt)).status == "rejected"
        errors = sorted(each.error for each in await bus.admin.dead_letters())
        assert await bus.call(Trip(n=1)) == "again"
    assert shop.log == ["a", "final", "-A"]
    assert [each.code for each in bus.messages(CommandFailed)] == ["full", "", "timeout"]
    for error, part in zip(errors, ["full is taken", "the undo shop.Release", "Paid 'unread'"], strict=True):
        assert part in error


async def test_a_dead_call_makes_the_run_stuck(app, shop, harness):
    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        try:
            return await flow.call(Book(command.id))
        except Failed:
            return "gave up"

    shop.broken = {"a", "b"}
    async with harness(allow_failures=True) as bus:
        receipts = [await bus.send(Trip(id)) for id in "ab"]
        assert [each.id for each in await bus.workflows.find(trip, status="stuck")] == ["a", "b"]
        assert await bus.workflows.find(trip, status="running") == []
        shop.broken.clear()
        first, second = sorted(await bus.admin.dead_letters(), key=lambda each: int(each.id))
        await bus.admin.retry(first.id)
        await bus.admin.discard(second.id)
        assert [(await bus.wait(each)).result for each in receipts] == ["A", "gave up"]


async def test_a_call_whose_id_was_used_gets_the_earlier_outcome(app, shop, harness):
    @app.workflow
    async def trip(command: Trip, flow: Flow):
        late = flow.call(Book("late"), id="late", delay=5)
        return await flow.all([late, *(flow.call(Book(what), id=what) for what in ("old", "new", "new"))])

    async with harness() as bus:
        await bus.send(Book("old"), id="old")
        await bus.send(Book("late"), id="late", delay=5)
        receipt = await bus.send(Trip())
        await bus.advance(10)
        assert (await bus.wait(receipt)).result == ["LATE", "OLD", "NEW", "NEW"]
    assert shop.log == ["old", "new", "late"]


async def test_cancelling_reaches_children_and_undoes_what_took_effect(app, shop, harness):
    reasons = set()

    @app.workflow(by="id")
    async def leg(command: Leg, flow: Flow):
        await booked(flow, "seat")
        await flow.sleep(3600)

    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        async def branch():
            try:
                await booked(flow, "never", delay=60)
            except Cancelled as cancelled:
                reasons.add(cancelled.reason)
                await flow.call(Book("cleanup"))
                raise

        await booked(flow, "a")
        await flow.all([branch(), flow.call(Leg("l")), flow.sleep(600)])

    async with harness() as bus:
        receipt = await bus.send(Trip())
        assert await bus.workflows.cancel(trip, "t", reason="Ill.", actor="ann")
        assert [*(await bus.wait(receipt)).errors.values()] == ["Ill."]
        records = [await bus.workflows.get(trip, "t"), await bus.workflows.get(leg, "l")]
        assert not await bus.workflows.cancel(trip, "t", reason="Again.")
        assert (await bus.admin.status()).timers.count == 0
    assert ([each.status for each in records], reasons) == (["cancelled"] * 2, {"Ill."})
    assert shop.log == ["a", "seat", "-SEAT", "cleanup", "-A"]


async def test_many_steps_are_sent_in_parts_and_in_order(app, shop, harness, monkeypatch):
    monkeypatch.setattr(turns, "_MOST_SENT", 2)

    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        codes = await flow.all([booked(flow, f"{command.id}{n}") for n in range(7)])
        for code in codes:
            flow.publish(Told(code))
        return len(codes)

    async with harness() as bus:
        assert await bus.call(Trip("a")) == 7
        await bus.admin.pause(f"{app.name}.trip")
        receipt = await bus.send(Trip("b"))
        await bus.workflows.cancel(trip, "b", reason="No.")
        await bus.admin.resume(f"{app.name}.trip")
        assert (await bus.wait(receipt)).status == "rejected"
        calls = (await bus.workflows.get(trip, "b")).calls["shop.Book"]
    assert bus.messages(Told) == [Told(f"A{n}") for n in range(7)]
    assert [each.what for each in bus.messages(Book)] == [*(f"a{n}" for n in range(7)), "b0", "b1"]
    assert (calls["done"] + calls["rejected"], len(shop.log)) == (7, 7 + 2 * calls["done"])


async def test_a_restart_keeps_the_id_the_command_and_unread_events(app, shop, harness):
    chains = set()

    @app.workflow(by="id", receives=RECEIVES)
    async def trip(command: Trip, flow: Flow):
        chains.add((command.n, flow.envelope.correlation_id, flow.envelope.actor))
        if command.n == 2:
            return [(await flow.receive(Paid)).n for _ in range(2)]
        await booked(flow, "x" * 5000)
        await flow.receive(Called)
        return flow.restart(Trip(n=command.n + 1))

    async with harness() as bus:
        receipt = await bus.send(Trip(), actor="ann")
        await bus.send_all([Paid(1), Called(), Paid(2), Called()])
        assert (await bus.wait(receipt)).result == [1, 2]
        assert (await bus.workflows.get(trip, "t")).calls == {}
        assert await bus._runtime.documents.find(store.PAGES) == []
    assert (len(chains), len({chain for _, chain, _ in chains}), {actor for *_, actor in chains}) == (
        3,
        3,
        {"ann"},
    )
    assert len(shop.log) == 2
