import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

import pytest

from postroom import App, Command, Conflict, Context, InvalidMessage, NotFound, PostroomError, Unavailable
from tests.support.bus import ONCE, Chore, Job, Noted, keys_of, statuses


@dataclass
class Parcel(Command):
    content: Any


@pytest.fixture
def seen(app):
    """The numbers of the jobs that ran."""
    numbers = []

    @app.handler(keys=keys_of)
    async def job(command: Job):
        numbers.append(command.n)

    return numbers


async def test_a_sender_needs_only_the_class_and_a_later_worker_runs_it(app, url, seen):
    async with App("till").connect(url) as bus:
        receipt = await bus.send(Job(1))
        assert not receipt.duplicate
        assert await bus.outcome(receipt) is None
    async with app.run(url) as bus:
        assert (await bus.wait(receipt.id)).status == "done"
    assert seen == [1]


async def test_a_message_is_stored_as_it_was_when_sent(app, url, seen):
    async with app.connect(url) as bus:
        job = Job(1)
        await bus.send(job)
        job.n = 2
        await bus.drain()
    assert seen == [1]


async def test_send_and_publish_name_each_other_when_mixed_up(app, url):
    async with app.connect(url) as bus:
        with pytest.raises(InvalidMessage, match="publish"):
            await bus.send(Noted())
        with pytest.raises(InvalidMessage, match="send"):
            await bus.publish(Job())
        with pytest.raises(InvalidMessage, match="dict"):
            await bus.send({"n": 1})
        with pytest.raises(InvalidMessage, match="Job"):
            await bus.send(Job)


async def test_send_all_keeps_the_order_given(app, url, seen):
    async with app.run(url) as bus:
        receipts = await bus.send_all(Job(n, ["k"]) for n in range(40))
        assert await bus.send_all([]) == []
        await bus.drain()
        assert [(await bus.admin.trace(each))[0].message["n"] for each in receipts] == list(range(40))
    assert seen == list(range(40))


async def test_send_all_takes_commands_and_events_past_the_size_of_a_batch(app, url, seen):
    noted = []

    @app.handler
    async def note(event: Noted, ctx: Context):
        noted.append((event.n, ctx.envelope.actor))

    async with app.connect(url) as bus:
        await bus.send_all([kind(n) for n in range(600) for kind in (Job, Noted)], actor="ann")
        await bus.drain()
    assert sorted(seen) == list(range(600))
    assert sorted(noted) == [(n, "ann") for n in range(600)]


async def test_send_all_stores_all_or_none(app, url, seen):
    async with app.connect(url) as bus:
        await bus.send(Job(0), id="taken")
        with pytest.raises(InvalidMessage, match=r"\bn\b"):
            await bus.send_all([Job(1), Job("two")])
        with pytest.raises(Conflict, match="taken"):
            await bus.send_all([Job(3), Job(4)], ids=["free", "taken"])
        with pytest.raises(InvalidMessage, match="ids"):
            await bus.send_all([Job(5), Job(6)], ids=["one"])
        with pytest.raises(InvalidMessage, match="ids"):
            await bus.send_all([Job(7), Job(8)], ids="ab")
        with pytest.raises((Conflict, InvalidMessage), match="twice"):
            await bus.send_all([Job(9), Job(10)], ids=["twice", "twice"])
        await bus.drain()
    assert seen == [0]


async def test_send_all_tells_which_were_duplicates(app, url, seen):
    async with app.connect(url) as bus:
        await bus.send(Job(1), id="b")
        receipts = await bus.send_all([Job(0), Job(1), Job(2), Job(2)], ids=["a", "b", "c", "c"])
        await bus.drain()
    assert [each.id for each in receipts] == ["a", "b", "c", "c"]
    assert [each.duplicate for each in receipts] == [False, True, False, True]
    assert sorted(seen) == [0, 1, 2]


async def test_an_id_is_a_no_op_for_the_same_content_and_a_conflict_for_other(app, url, seen):
    async with app.run(url) as bus:
        first = await bus.send(Job(1), id="order-1")
        await bus.wait(first)
        again = await bus.send(Job(1), id="order-1")
        for other in (Job(2), Chore(1)):
            with pytest.raises(Conflict, match="order-1"):
                await bus.send(other, id="order-1")
        await bus.drain()
    assert (first.id, first.duplicate, again.id, again.duplicate) == ("order-1", False, "order-1", True)
    assert seen == [1]


async def test_copies_sent_at_the_same_instant_are_stored_once(app, url, seen):
    async with app.run(url) as one, app.connect(url) as other:
        receipts = await asyncio.gather(
            *(bus.send(Job(n), id=f"job-{n}") for n in range(5) for bus in (one, other, one, other))
        )
        await one.drain()
    assert sorted(each.id for each in receipts if not each.duplicate) == [f"job-{n}" for n in range(5)]
    assert sorted(seen) == list(range(5))


async def test_a_conflict_fails_only_its_own_sender(app, url, seen):
    async with app.connect(url) as bus:
        await bus.send(Job(0), id="3")
        sends = (bus.send(Job(n), id=str(n)) for n in range(1, 7))
        results = await asyncio.gather(*sends, return_exceptions=True)
        await bus.drain()
    assert [isinstance(each, Conflict) for each in results] == [False, False, True, False, False, False]
    assert sorted(seen) == [0, 1, 2, 4, 5, 6]


async def test_handlers_can_send_with_an_id_too(app, url, seen):
    @app.handler(retry=ONCE)
    async def chore(command: Chore, ctx: Context):
        return ctx.send(Job(command.n), id="only")

    async with app.run(url) as bus:
        assert await asyncio.gather(bus.call(Chore(1)), bus.call(Chore(1))) == ["only", "only"]
        outcome = await bus.wait(await bus.send(Chore(2)))
        await bus.drain()
    assert outcome.status == "failed"
    assert "'only'" in outcome.errors["shop.chore"]
    assert seen == [1]


@pytest.mark.parametrize("option", ["delay", "at"])
async def test_a_delayed_message_runs_when_due_and_not_before(app, url, option):
    @app.handler
    async def chore(command: Chore):
        return datetime.now(UTC).timestamp()

    async with app.run(url) as bus:
        length = timedelta(seconds=0.15)
        due = datetime.now(timezone(timedelta(hours=-7))) + length
        assert await bus.call(Chore(), **{option: length if option == "delay" else due}) >= due.timestamp()


async def test_a_delayed_message_blocks_nothing_and_joins_its_line_when_due(app, url, seen):
    async with app.run(url) as bus:
        later = await bus.send(Job(0, ["k"]), delay=timedelta(days=365))
        await bus.call(Job(1, ["k"]))
        await bus.call(Job(2, ["k"]), at=datetime(2001, 1, 1, tzinfo=UTC))
        await bus.call(Job(3, ["k"]), delay=0)
        await bus.drain()
        assert await bus.outcome(later) is None
    assert seen == [1, 2, 3]


async def test_cancel_withdraws_only_a_message_that_is_not_due(app, url, seen):
    async with app.run(url) as bus:
        later = await bus.send(Job(0), delay=3600)
        done = await bus.send(Job(1), delay=0.01)
        await bus.wait(done)
        waiter = asyncio.create_task(bus.wait(later))
        assert [await bus.cancel(id) for id in (later.id, later.id, done.id)] == [True, False, False]
        assert await bus.cancel("never sent") is False
        assert (await waiter).status == "cancelled"
        assert (await bus.outcome(done)).status == "done"
    assert seen == [1]


async def test_a_handler_cancels_with_its_commit_or_not_at_all(app, url, seen):
    @app.handler(retry=ONCE)
    async def chore(command: Chore, ctx: Context):
        ctx.cancel("later")
        ctx.cancel(ctx.send(Job(), id=f"own-{command.n}", delay=3600))
        return 1 / command.n

    async with app.run(url) as bus:
        await bus.send(Job(), id="later", delay=3600)
        await bus.wait(await bus.send(Chore(0)))
        assert await bus.outcome("later") is None
        await bus.call(Chore(1))
        assert [(await bus.outcome(id)).status for id in ("later", "own-1")] == ["cancelled"] * 2


def nested(depth):
    return [nested(depth - 1)] if depth else 0


async def test_what_is_invalid_or_past_a_limit_is_refused_and_not_stored(app, url, seen):
    refused = [
        (Job("1"), {}, r"\bn\b"),
        (Job(1, ["a", 2]), {}, "keys"),
        (Parcel("x" * 4 * 1024 * 1024), {}, "4 MiB"),
        (Parcel(nested(101)), {}, "100"),
        (Job(1, [str(n) for n in range(10_001)]), {}, "10,000"),
        (Job(), {"at": datetime(2030, 1, 1)}, "time zone"),
        (Job(), {"delay": -1}, "delay"),
        (Job(), {"delay": 1, "at": datetime.now(UTC)}, "not both"),
        (Job(), {"dealy": 1}, "'delay'"),
        (Job(), {"actor": "a\0b"}, "actor"),
        (Job(), {"headers": {"a": 1}}, "headers"),
    ]
    async with app.connect(url) as bus:
        for message, options, cause in refused:
            with pytest.raises(InvalidMessage, match=cause):
                await bus.send(message, id="refused", **options)
        with pytest.raises(NotFound):
            await bus.admin.trace("refused")


async def test_what_is_just_within_the_limits_is_handled(app, url, seen):
    parcels = []

    @app.handler
    async def parcel(command: Parcel):
        parcels.append(command)

    largest = [Parcel("x" * (4 * 1024 * 1024 - 20)), Parcel(nested(99))]
    async with app.run(url) as bus:
        for command in largest:
            await bus.call(command)
        await bus.send(Job(1, [str(n) for n in range(10_000)]))
        await bus.call(Job(2, ["9999"]))
    assert parcels == largest
    assert seen == [1, 2]


async def test_what_a_message_causes_inherits_its_envelope(app, url):
    envelopes = {}

    @app.handler
    async def job(command: Job, ctx: Context):
        envelopes["job"] = ctx.envelope
        return ctx.publish(Noted(), headers={"step": "note"})

    @app.handler
    def note(event: Noted, ctx: Context):
        envelopes["note"] = ctx.envelope
        ctx.send(Chore(), actor="robot")

    @app.handler
    async def chore(command: Chore, ctx: Context):
        envelopes["chore"] = ctx.envelope

    async with app.run(url) as bus:
        before = datetime.now(UTC)
        root = await bus.send(Job(), actor="ann", saga_id="s-1", headers={"tenant": "é", "step": "job"})
        outcome = await bus.wait(root, downstream=True)

    first, second, third = chain = [envelopes[name] for name in ("job", "note", "chore")]
    assert (first.id, second.id) == (root.id, outcome.result)
    assert [each.name for each in chain] == ["Job", "Noted", "Chore"]
    assert [each.causation_id for each in chain] == [None, first.id, second.id]
    assert [each.actor for each in chain] == ["ann", "ann", "robot"]
    assert {(each.correlation_id, each.saga_id) for each in chain} == {(root.id, "s-1")}
    assert first.headers == {"tenant": "é", "step": "job"}
    assert second.headers == third.headers == {"tenant": "é", "step": "note"}
    assert before <= first.created_at <= second.created_at <= third.created_at <= datetime.now(UTC)
    assert first.created_at.utcoffset() == timedelta(0)


async def test_a_context_that_outlives_its_handler_refuses_to_lose_a_message(app, url):
    kept = []

    @app.handler
    async def job(command: Job, ctx: Context):
        kept.append(ctx)

    async with app.run(url) as bus:
        receipt = await bus.send(Job())
        await bus.wait(receipt)
        with pytest.raises(PostroomError):
            kept[0].publish(Noted())
        assert await statuses(bus, receipt) == {"shop.job": "done"}


async def test_a_closed_bus_says_so(app, url):
    async with app.connect(url) as bus:
        receipt = await bus.send(Job())
    with pytest.raises(Unavailable, match="closed"):
        await bus.send(Job())
    with pytest.raises(Unavailable, match="closed"):
        await bus.outcome(receipt)


async def test_the_default_database_is_from_the_environment_or_the_apps_name(app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with app.connect():
        assert (tmp_path / "shop.db").exists()
    monkeypatch.setenv("POSTROOM_URL", "sqlite:///other.db")
    async with app.connect():
        assert (tmp_path / "other.db").exists()


async def test_a_database_in_memory_leaves_no_file(app, seen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with app.run("sqlite:///:memory:") as bus:
        await bus.call(Job(1))
    assert (seen, list(tmp_path.iterdir())) == ([1], [])
