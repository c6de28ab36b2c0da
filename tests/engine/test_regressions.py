"""Ordinary code that must not make a delivery run for ever, or lose an aggregate's history."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import pytest

from postroom import (
    Aggregate,
    App,
    ConfigurationError,
    Context,
    Event,
    Failed,
    InvalidMessage,
    Reject,
    Unavailable,
    applies,
)
from tests.support.bus import ONCE, Chore, Entered, Job, Ledger, Noted, entries, reaches


async def test_a_failure_in_a_task_group_costs_an_attempt(app, url):
    async def fetch():
        raise ValueError("no answer")

    @app.handler(retry=ONCE)
    async def job(command: Job):
        async with asyncio.TaskGroup() as group:
            group.create_task(fetch())

    async with app.run(url) as bus:
        with pytest.raises(Failed, match="ExceptionGroup of ValueError: no answer"):
            await bus.call(Job())


async def test_a_handler_that_cancels_its_own_task_fails(app, url):
    @app.handler(retry=ONCE)
    async def job(command: Job):
        asyncio.current_task().cancel()
        await asyncio.Event().wait()

    async with app.run(url) as bus:
        with pytest.raises(Failed, match="CancelledError"):
            await bus.call(Job())


async def test_a_subclass_of_reject_may_have_its_own_constructor(app, url):
    @dataclass
    class SoldOut(Reject):
        sku: str

    @app.handler
    async def job(command: Job):
        raise SoldOut("lamp")

    async with app.run(url) as bus:
        with pytest.raises(Reject, match="SoldOut: lamp"):
            await bus.call(Job())


async def test_reruns_after_conflicts_stay_within_the_concurrency(app, url):
    running, counts = set(), []

    @app.handler
    async def job(command: Job, ctx: Context):
        running.add(command.n)
        counts.append(len(running))
        ledger = await ctx.load(Ledger, "l")
        await asyncio.sleep(0.005)  # the handler's work
        ledger.emit(Entered(command.n))
        running.remove(command.n)

    async with app.run(url, concurrency=2) as bus:
        await bus.send_all([Job(n) for n in range(20)])
        await bus.drain()
        assert sorted(await entries(bus, "l")) == list(range(20))
    assert len(counts) > 20
    assert max(counts) == 2


async def test_a_bus_refuses_another_event_loop_and_goes_on(app, url):
    @app.handler
    async def job(command: Job): ...

    async with app.run(url) as bus:
        for call in bus.publish(Noted()), bus.call(Job()), bus.wait("id"), bus.cancel("id"), bus.drain():
            with pytest.raises(ConfigurationError, match="another event loop"):
                await asyncio.to_thread(asyncio.run, call)
        await bus.call(Job())


async def test_an_aggregates_field_may_not_hide_its_id_or_version(app, url):
    @dataclass
    class Numbered(Aggregate):
        version: int = 0

    @dataclass
    class Named(Aggregate):
        id: str = ""

    async with app.connect(url) as bus:
        for kind, name in (Numbered, "version"), (Named, "id"):
            with pytest.raises(ConfigurationError, match=f"hides Aggregate.{name}"):
                await bus.streams.load(kind, "a")


async def test_an_emit_that_raises_leaves_neither_an_event_nor_a_gap(app, url):
    @dataclass
    class Picky(Ledger, name="Ledger"):
        @applies
        def entered(self, event: Entered) -> None:
            self.entries.append(6 // event.n)

    @app.handler
    async def job(command: Job, ctx: Context):
        ledger = await ctx.load(Picky, "l")
        for n in 1.5, 0, command.n:
            with suppress(InvalidMessage, ZeroDivisionError):
                ledger.emit(Entered(n))
        return ledger.entries

    async with app.run(url) as bus:
        assert await bus.call(Job(1)) == [6]
        assert await bus.call(Job(2)) == [6, 3]
        assert await entries(bus, "l") == [1, 2]


async def test_two_classes_on_one_stream_do_not_conflict_with_each_other(app, url):
    @dataclass
    class Twin(Ledger, name="Ledger"): ...

    @app.handler
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, "l")).emit(Entered(1))
        (await ctx.load(Twin, "l")).emit(Entered(2))

    async with app.run(url) as bus:
        await bus.call(Job())
        assert await entries(bus, "l") == [1, 2]


async def test_a_renamed_aggregate_goes_on_with_its_history(app, url):
    @dataclass
    class Journal(Ledger, aliases=["Ledger"]): ...

    @app.handler
    async def before(command: Job, ctx: Context):
        (await ctx.load(Ledger, str(command.n))).emit(Entered(1))

    @app.handler
    async def after(command: Chore, ctx: Context):
        (await ctx.load(Journal, str(command.n))).emit(Entered(2))

    async with app.run(url) as bus:
        for command in Job(1), Chore(1), Chore(2), Job(2):
            await bus.call(command)
        assert (await bus.streams.load(Journal, "1")).entries == [1, 2]
        assert await entries(bus, "1") == [1, 2]
        with pytest.raises(ConfigurationError, match="two histories"):
            await bus.streams.load(Journal, "2")


async def test_g9_a_delivery_that_loads_a_newer_event_waits_for_a_newer_worker(app, url):
    @dataclass
    class Booked(Event, name="Entered", version=2):
        n: int

    @dataclass
    class Newer(Aggregate, name="Ledger"):
        @applies
        def booked(self, event: Booked) -> None: ...

    release = App("shop")

    @release.handler(name="shop.job")
    async def newer_job(command: Job, ctx: Context):
        (await ctx.load(Newer, "l")).emit(Booked(command.n))

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        await ctx.load(Ledger, "l")

    async with release.run(url) as bus:
        await bus.call(Job())
    async with app.run(url) as bus:
        receipt = await bus.send(Job())
        record = await reaches(bus, receipt, "retrying")
        assert record.attempts == 0
        assert "version 2" in record.error
    async with release.run(url) as bus:
        assert (await bus.wait(receipt)).status == "done"


async def test_waiting_on_a_closed_bus_raises_at_once_and_starts_nothing(app, url):
    async with app.connect(url) as bus:
        receipt = await bus.send(Job())
    tasks = asyncio.all_tasks()
    with pytest.raises(Unavailable, match="closed"):
        await bus.wait(receipt)
    assert asyncio.all_tasks() <= tasks


async def test_a_transport_that_fails_to_close_leaves_nobody_waiting(app, sqlite_url):
    class Brittle:
        async def send(self, address, body, headers): ...

        async def aclose(self):
            raise OSError("cannot close")

    app.transport("brittle://", Brittle())
    app.forward(Noted, to="brittle://there")
    with pytest.raises(OSError, match="cannot close"):
        async with app.run(sqlite_url) as bus:
            waiting = asyncio.create_task(bus.wait(await bus.send(Job()), timeout=5))
            await bus.wait(await bus.publish(Noted()))
    with pytest.raises(Unavailable, match="closed during the wait"):
        await waiting
