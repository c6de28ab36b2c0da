import asyncio
import gc
import weakref
from dataclasses import dataclass, field

import pytest

from postroom import Aggregate, ConfigurationError, Context, Event, InvalidMessage, Reject, applies
from tests.support.bus import ONCE, Chore, Entered, Job, Ledger, direct, entries, is_sqlite


@dataclass
class Tally(Aggregate):
    total: int = 0

    @applies
    def entered(self, event: Entered) -> None:
        self.total += event.n


async def test_a_stream_that_does_not_exist_loads_as_version_zero(app, url):
    async with app.connect(url) as bus:
        ledger = await bus.streams.load(Ledger, "new")
    assert (ledger.id, ledger.version, ledger.entries) == ("new", 0, [])


async def test_a_handlers_aggregate_is_freed_without_the_garbage_collector(app, sqlite_url):
    loaded = []

    @app.handler
    async def job(command: Job, ctx: Context):
        tally = await ctx.load(Tally, "t")
        tally.emit(Entered(command.n))
        loaded.append(weakref.ref(tally))

    async with app.run(sqlite_url) as bus:
        gc.disable()
        try:
            await bus.call(Job(1))
            assert loaded[0]() is None
        finally:
            gc.enable()


async def test_what_is_emitted_is_applied_at_once_saved_and_published(app, url):
    published = []

    @app.handler
    async def job(command: Job, ctx: Context):
        ledger = await ctx.load(Ledger, "l")
        ledger.emit(Entered(command.n))
        ledger.emit(Entered(-command.n))
        return ledger.entries

    @app.handler(keys=["audit"])
    async def audit(event: Entered, ctx: Context):
        published.append((event.n, ctx.envelope.causation_id, ctx.envelope.actor))

    async with app.run(url) as bus:
        assert await bus.call(Job(1), id="a", actor="ann") == [1, -1]
        assert await bus.call(Job(2), id="b") == [1, -1, 2, -2]
        await bus.drain()
        ledger = await bus.streams.load(Ledger, "l")
    assert (ledger.version, ledger.entries) == (4, [1, -1, 2, -2])
    assert published == [(1, "a", "ann"), (-1, "a", "ann"), (2, "b", None), (-2, "b", None)]


async def test_messages_join_the_log_in_the_order_that_the_handler_made_them(app, url):
    order = []

    @app.handler
    async def job(command: Job, ctx: Context):
        a, b = (await ctx.load_all(Ledger, ["a", "b"])).values()
        b.emit(Entered(1))
        ctx.send(Chore(2))
        a.emit(Entered(3))
        b.emit(Entered(4))

    @app.handler(keys=["audit"])
    async def audit(message: Entered | Chore):
        order.append(message.n)

    async with app.run(url) as bus:
        await bus.wait(await bus.send(Job()), downstream=True)
    assert order == [1, 2, 3, 4]


async def test_one_attempt_gets_one_object_for_each_stream(app, url):
    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        first, second = await asyncio.gather(ctx.load(Ledger, "a"), ctx.load(Ledger, "a"))
        first.emit(Entered(1))
        ledgers = await ctx.load_all(Ledger, iter(["b", "a", "b"]))
        assert list(ledgers) == ["b", "a"]
        assert first is second is ledgers["a"]
        assert await ctx.load_all(Ledger, []) == {}
        ledgers["a"].emit(Entered(2))
        (await ctx.load(Tally, "a")).emit(Entered(5))

    async with app.run(url) as bus:
        await bus.call(Job())
        assert (await entries(bus, "a"), await entries(bus, "b")) == ([1, 2], [])
        assert (await bus.streams.load(Tally, "a")).total == 5


async def test_def_handlers_load_with_the_sync_twins(app, url):
    @app.handler(retry=ONCE)
    def job(command: Job, ctx: Context):
        for ledger in ctx.load_all_sync(Ledger, command.keys).values():
            ledger.emit(Entered(command.n))
        return ctx.load_sync(Ledger, "a").entries

    ids = ["a", "A", "a/b", "é'%_", *map(str, range(1200))]
    async with app.run(url) as bus:
        assert await bus.call(Job(1, ids)) == [1]
        assert await bus.call(Job(2, ids)) == [1, 2]
        assert [await entries(bus, id) for id in (*ids[:4], ids[-1])] == [[1, 2]] * 5


async def test_mistakes_in_loading_say_what_to_do(app, url):
    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        if command.n == 0:
            ctx.load_sync(Ledger, "a")  # would block the loop that it needs
        elif command.n == 1:
            await ctx.load_all(Ledger, "abc")
        elif command.n == 2:
            await ctx.load(Ledger, 7)
        else:
            await ctx.load(Job, "a")

    async with app.run(url) as bus:
        for n, hint in enumerate(["await ctx.load", "str", "str", "Aggregate"]):
            assert hint in (await bus.wait(await bus.send(Job(n)))).errors["shop.job"]


async def test_a_rejection_saves_nothing_and_leaves_no_trace_in_later_loads(app, url):
    @app.handler
    async def job(command: Job, ctx: Context):
        ledger = await ctx.load(Ledger, "l")
        ledger.emit(Entered(command.n))
        if command.n == 2:
            raise Reject("no")
        return ledger.entries

    async with app.run(url) as bus:
        await bus.call(Job(1))
        with pytest.raises(Reject):
            await bus.call(Job(2))
        ledger = await bus.streams.load(Ledger, "l")
        ledger.changes.subscribe()
        ledger.emit(Entered(9))  # it is only tried
        assert await bus.call(Job(3)) == [1, 3]


async def test_an_event_that_nothing_would_save_fails_the_attempt(app, url):
    @app.handler(retry=ONCE)
    async def job(command: Job):
        ledger = await bus.streams.load(Ledger, "l") if command.n else Ledger()
        ledger.emit(Entered(1))

    async with app.run(url) as bus:
        for n, origin in enumerate(["was not loaded", "only for reading"]):
            error = (await bus.wait(await bus.send(Job(n)))).errors["shop.job"]
            assert origin in error and "ctx.load(Ledger, id)" in error


async def test_the_loser_of_a_race_runs_again_on_fresh_state_for_free(app, url, gate):
    runs = []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        ledger = await ctx.load(Ledger, "l")
        runs.append((command.n, ctx.attempt, ledger.version))
        (await ctx.load(Ledger, f"own {command.n}")).emit(Entered(ledger.version))
        await gate.hold(command.n)
        ledger.emit(Entered(command.n))

    async with app.run(url) as bus:
        slow = await bus.send(Job(1))
        await gate.reached_by(1)
        gate.release(2)
        await bus.call(Job(2))
        gate.lift()
        assert (await bus.wait(slow)).status == "done"
        assert (await entries(bus, "l"), await entries(bus, "own 1")) == ([2, 1], [1])
    assert runs == [(1, 1, 0), (2, 1, 0), (1, 1, 1)]


async def test_no_update_is_lost_among_workers_without_keys(app, url):
    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, "l")).emit(Entered(command.n))

    async with app.run(url, concurrency=8) as bus, app.run(url, concurrency=8):
        await asyncio.gather(*(bus.call(Job(n)) for n in range(30)))
        assert sorted(await entries(bus, "l")) == list(range(30))


async def test_history_loads_through_renames_and_an_unknown_event_is_named(app, url):
    @dataclass
    class Added(Event, aliases=["Entered"], version=2):
        amount: int

        @classmethod
        def upcast(cls, data, version):
            return {"amount": data["n"]}

    @dataclass
    class Newer(Aggregate, name="Ledger"):
        total: int = 0

        @applies
        def added(self, event: Added) -> None:
            self.total += event.amount

    @app.handler
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, "l")).emit(Entered(command.n))

    async with app.run(url) as bus:
        await bus.call(Job(4))
        assert (await bus.streams.load(Newer, "l")).total == 4
        with direct(url) as connection:  # as if its class had been deleted
            table = "postroom_messages" if is_sqlite(url) else "postroom.messages"
            connection.execute(f"UPDATE {table} SET name = 'Bygone' WHERE stream IS NOT NULL")
        with pytest.raises(ConfigurationError, match=r"Version 1 .* 'Ledger/l' .* 'Bygone'"):
            await bus.streams.load(Newer, "l")


async def test_an_emit_that_raises_leaves_no_event_and_no_gap(app, url):
    @dataclass
    class Shares(Aggregate):
        parts: list[float] = field(default_factory=list)

        @applies
        def entered(self, event: Entered) -> None:
            self.parts.append(event.n and 12 / (event.n - 1))

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        shares = await ctx.load(Shares, "s")
        with pytest.raises(InvalidMessage):
            shares.emit(Entered(""))
        with pytest.raises(ZeroDivisionError):
            shares.emit(Entered(1))
        shares.emit(Entered(command.n))
        return shares.version, shares.parts

    async with app.run(url) as bus:
        assert await bus.call(Job(3)) == [1, [6]]
        assert await bus.call(Job(4), timeout=10) == [2, [6, 4]]
