"""Bugs, changed code, awaits that cannot be replayed, limits, and mistakes in a declaration."""

import asyncio
from dataclasses import dataclass
from itertools import cycle

import pytest

from postroom import App, Command, ConfigurationError, Context, Flow, NotFound, Reject
from postroom.testing import Harness
from postroom.workflows import history, turns
from postroom.workflows.cache import MachineCache
from tests.support.bus import ONCE
from tests.workflows.shop import RECEIVES, Book, Leg, Paid, Told, Trip, booked


async def only_letter(bus):
    [letter] = await bus.admin.dead_letters()
    return letter


def evict(bus):
    bus._runtime.part(MachineCache).clear()


async def test_a_bug_undoes_nothing_and_a_retry_goes_on(app, shop, url):
    divisor = 0

    @app.workflow(by="id", retry=ONCE)
    async def trip(command: Trip, flow: Flow):
        try:
            await booked(flow, "a")
            flow.publish(Told("half"))
            return 1 / divisor
        finally:
            await flow.call(Book("finally"))

    async with Harness(app, url=url, allow_failures=True) as bus:
        receipt = await bus.send(Trip())
        letter = await only_letter(bus)
        assert (letter.error, shop.log, bus.messages(Told)) == (
            "ZeroDivisionError: division by zero",
            ["a"],
            [],
        )
        assert [each.id for each in await bus.workflows.find(trip, status="stuck")] == ["t"]
        divisor = 2
        await bus.admin.retry(letter.id)
        assert (await bus.wait(receipt)).result == 0.5
    assert (shop.log, bus.messages(Told)) == (["a", "finally"], [Told("half")])


@pytest.mark.parametrize(
    ("change", "requested"),
    [
        (lambda flow: flow.call(Book("b")), 'requested: call shop.Book {"what":"b"}'),
        (lambda flow: flow.sleep(5), 'requested: sleep {"seconds":5.0}'),
        (lambda flow: flow.all([]), "requested: nothing: it waits for the event shop.Paid"),
    ],
)
async def test_changed_code_stops_the_run_until_it_is_rolled_back(app, shop, change, requested):
    steps = [lambda flow: flow.call(Book("a"))]

    @app.workflow(by="id", receives=RECEIVES)
    async def trip(command: Trip, flow: Flow):
        try:
            await steps[-1](flow)
        except BaseException:
            await flow.call(Book("swallowed"))
        return (await flow.receive(Paid)).n

    async with Harness(app, allow_failures=True) as bus:
        receipt = await bus.send(Trip())
        steps.append(change)
        evict(bus)
        await bus.publish(Paid(3))
        letter = await only_letter(bus)
        assert 'recorded:  call shop.Book {"what":"a"}' in letter.error
        assert requested in letter.error
        steps.pop()
        await bus.admin.retry(letter.id)
        assert (await bus.wait(receipt)).result == 3
    assert shop.log == ["a"]


async def test_a_release_may_rename_upcast_and_add_steps(url):
    def release(version):
        app = App("shop")

        @dataclass
        class Old(Command[int], name="shop.Old"):
            n: int

        @dataclass
        class New(Command[int], name="shop.New", aliases=["shop.Old"], version=2):
            number: int
            note: str = ""

            @classmethod
            def upcast(cls, data, version):
                return {"number": data["n"]}

        Count = Old if version == 1 else New
        names = {"name": "first"} if version == 1 else {"name": "second", "aliases": ["first"]}

        @app.handler
        async def count(command: Count) -> int:
            return 10

        @app.workflow(by="id", receives=RECEIVES, version=version, **names)
        async def trip(command: Trip, flow: Flow):
            if version == 2:
                flow.publish(Told(flow.id))
            total = await flow.call(Count(1))
            if flow.version >= 2:
                total += await flow.call(Count(2))
            return total + (await flow.receive(Paid)).n + await flow.call(Count(3))

        return app

    async with Harness(release(1), url=url) as bus:
        old = await bus.send(Trip("old"))
    async with Harness(release(2), url=url) as bus:
        new = await bus.send(Trip("new"))
        await bus.send_all([Paid(1, "old"), Paid(1, "new")])
        assert [(await bus.wait(each)).result for each in (old, new)] == [21, 31]
        assert [each.id for each in await bus.workflows.find("second")] == ["new", "old"]
    assert bus.messages(Told) == [Told("new"), Told("old")]


async def test_a_newer_run_waits_for_a_worker_that_has_its_version(url):
    def release(version):
        app = App("shop")

        @app.workflow(by="id", receives=RECEIVES, version=version)
        async def trip(command: Trip, flow: Flow):
            await flow.receive(Paid)
            return version

        return app

    async with release(2).run(url) as bus:
        receipt = await bus.send(Trip())
        await bus.drain()
    async with release(1).run(url) as bus:
        paid = await bus.publish(Paid())
        async with asyncio.timeout(10):
            while not any("is at version 2" in (each.error or "") for each in await bus.admin.trace(paid)):
                await asyncio.sleep(0.01)
    async with release(2).run(url) as bus:
        assert (await bus.wait(receipt)).result == 2


async def in_task_group(flow):
    async with asyncio.TaskGroup() as group:
        group.create_task(with_timeout(flow))


async def with_timeout(flow):
    async with asyncio.timeout(1):
        await flow.sleep(5)


@pytest.mark.parametrize(
    ("foreign", "advice"),
    [
        (lambda flow: asyncio.sleep(1), "asyncio.sleep at .* `await flow.sleep"),
        (lambda flow: asyncio.sleep(0), "asyncio.sleep at .* `await flow.sleep"),
        (lambda flow: asyncio.to_thread(print), "flow.call"),
        (lambda flow: flow.all([asyncio.Event().wait()]), "flow.call"),
        (lambda flow: asyncio.gather(flow.sleep(1)), "asyncio.gather at .* `await flow.all"),
        (in_task_group, "asyncio.TaskGroup at .* `await flow.all"),
        (with_timeout, "asyncio.timeout at .* `await flow.first"),
    ],
)
@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
async def test_a_foreign_await_is_refused_with_what_to_write(app, shop, foreign, advice):
    @app.workflow
    async def trip(command: Trip, flow: Flow):
        flow.call(Book("a"))
        try:
            await foreign(flow)
        except ValueError:
            return

    async with Harness(app, allow_failures=True) as bus:
        await bus.send(Trip())
        letter = await only_letter(bus)
    with pytest.raises(AssertionError, match=f"^ConfigurationError: The workflow .*{advice}"):
        raise AssertionError(letter.error)
    assert (letter.attempts, shop.log) == (1, [])


async def test_a_workflow_cannot_use_the_bus(app):
    @app.workflow
    async def trip(command: Trip, flow: Flow):
        await bus.publish(Told("direct"))

    async with Harness(app, allow_failures=True) as bus:
        await bus.send(Trip())
        assert "write `await flow.call(command)`" in (await only_letter(bus)).error
    assert bus.messages(Told) == []


async def test_evicting_a_run_records_nothing(app, shop):
    @app.workflow(by="id", receives=RECEIVES)
    async def trip(command: Trip, flow: Flow):
        try:
            await flow.receive(Paid)
        finally:
            flow.publish(Told("end"))
            await flow.call(Book("finally"))

    async with Harness(app) as bus:
        await bus.send(Trip())
        evict(bus)
        await bus.drain()
        assert (shop.log, bus.messages(Told)) == ([], [])
        await bus.publish(Paid())
    assert (shop.log, bus.messages(Told)) == (["finally"], [Told("end")])


@pytest.mark.parametrize(("limit", "value"), [("MAX_STEPS", 3), ("MAX_HISTORY_BYTES", 1000)])
async def test_a_run_past_a_limit_goes_on_once_it_restarts(app, shop, monkeypatch, limit, value):
    monkeypatch.setattr(history, limit, value)
    most = 100

    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        for n in range(command.n, 8):
            if n - command.n == most:
                flow.restart(Trip(n=n))
            await flow.call(Book(str(n)))

    async with Harness(app, allow_failures=True) as bus:
        receipt = await bus.send(Trip())
        letter = await only_letter(bus)
        assert "flow.restart" in letter.error
        most = len(shop.log)
        await bus.admin.retry(letter.id)
        assert (await bus.wait(receipt)).status == "done"
    assert shop.log == list("01234567")


async def test_workers_that_take_turns_at_a_run_replay_only_what_they_missed(app, shop, monkeypatch):
    starts = []

    @app.workflow(by="id", receives=RECEIVES)
    async def trip(command: Trip, flow: Flow):
        starts.append(flow.id)
        codes = await flow.all([flow.call(Book(f"x{n}")) for n in range(9)])
        return codes, [(await flow.receive(Paid)).n for _ in range(40)]

    def on_next_worker(turn, *arguments, begin=turns.RunTurn.__init__):
        begin(turn, *arguments)
        turn._cache = next(caches)

    monkeypatch.setattr(turns.RunTurn, "__init__", on_next_worker)
    monkeypatch.setattr(turns, "_MOST_SENT", 2)
    async with Harness(app) as bus:
        caches = cycle([MachineCache(bus._runtime), MachineCache(bus._runtime)])
        receipt = await bus.send(Trip())
        await bus.send_all([Paid(n) for n in range(40)])
        assert (await bus.wait(receipt)).result == [[f"X{n}" for n in range(9)], list(range(40))]
    assert (len(starts), len(shop.log)) == (2, 9)


async def test_behaviors_go_around_each_turn_and_cannot_lose_one(app, shop):
    seen, is_closed = [], False

    async def guard(call, call_next):
        seen.append(call.message)
        if is_closed:
            raise Reject("Closed.")
        return await call_next()

    @app.workflow(by="id", behaviors=[guard], fair_by="n")
    async def trip(command: Trip, flow: Flow):
        await flow.sleep(5)
        return await flow.call(Book("a"))

    async with Harness(app, allow_failures=True) as bus:
        receipt = await bus.send(Trip())
        is_closed = True
        await bus.advance(5)
        is_closed = False
        await bus.admin.retry((await only_letter(bus)).id)
        assert (await bus.wait(receipt)).result == "A"
    assert seen == [Trip()] * 4


async def test_a_handler_cancels_a_run(app):
    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        await flow.sleep(60)

    @app.handler
    async def stop(command: Leg, ctx: Context):
        ctx.cancel_workflow(trip, command.id, reason="Enough.")

    async with Harness(app) as bus:
        await bus.send_all([Trip(), Leg("t"), Leg("unknown")])
        assert (await bus.workflows.get(trip, "t")).status == "cancelled"
        with pytest.raises(NotFound):
            await bus.workflows.cancel(trip, "unknown", reason="")
        with pytest.raises(ConfigurationError, match="is not a workflow"):
            await bus.workflows.get(stop, "t")
        with pytest.raises(NotFound, match=r"Did you mean 'shop\.trip'"):
            await bus.workflows.find("trip")


async def test_a_run_can_be_cancelled_before_a_worker_has_its_command(app, url):
    @app.workflow(by="id")
    async def trip(command: Trip, flow: Flow):
        await flow.sleep(60)

    async with app.connect(url) as bus:
        receipt = await bus.send(Trip())
        assert await bus.workflows.cancel(trip, "t", reason="No.")
        with pytest.raises(NotFound):
            await bus.workflows.cancel(trip, "other", reason="No.")
    async with app.run(url) as bus:
        assert (await bus.wait(receipt)).status == "rejected"


async def test_mistakes_in_declarations_are_reported_together(app):
    @app.workflow(by="idd", fair_by="nn", receives={Paid: "tripp"})
    def plain(command: Trip, flow: Flow): ...

    @app.workflow
    async def greedy(event: Told, ctx: Context, other: int): ...

    with pytest.raises(ConfigurationError) as raised:
        async with Harness(app):
            pass
    for part in ("an `async def`", "mean 'id'", "mean 'trip'", "only a command", "take a Flow", "'other'"):
        assert part in str(raised.value)
    assert "has fair_by='nn', but Trip has no such field" in str(raised.value)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"keys": ["a"]}, "commands that it calls"),
        ({"recieves": {}}, "Did you mean 'receives'"),
        ({"receives": [Paid]}, "receives must map"),
        ({"wait": 5}, "Give receives="),
        ({"wait": 1e10}, "at most 36,500 days"),
        ({"version": 0}, "from 1"),
        ({"unread": "keep"}, "'fail' or 'drop'"),
    ],
)
def test_a_bad_option_is_refused_at_the_decorator(app, options, advice):
    with pytest.raises(ConfigurationError, match=advice):
        app.workflow(**options)
