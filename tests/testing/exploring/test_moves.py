"""The driver offers each kind of choice, and calls still return at rest."""

import asyncio
import sqlite3
import threading
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

from postroom import Aggregate, App, Command, Context, Event, Failed, Limit, Retry, View, applies
from postroom.testing import Harness, SyncHarness, explore
from postroom.testing.exploring import participants
from postroom.testing.exploring.course import Course, following
from tests.testing.exploring.courses import at_random, every_course, run


@dataclass
class Put(Command):
    n: int


@dataclass
class WasPut(Event):
    n: int


@dataclass
class Jar(Aggregate):
    total: int = 0

    @applies
    def was_put(self, event: WasPut) -> None:
        self.total += event.n


def jar_app(*, is_async=True):
    app, seen = App("jars"), []

    def add(jar, command):
        seen.append((command.n, jar.total))
        jar.emit(WasPut(command.n))

    async def put(command: Put, ctx: Context) -> None:
        add(await ctx.load(Jar, "a"), command)

    def put_sync(command: Put, ctx: Context) -> None:
        add(ctx.load_sync(Jar, "a"), command)

    app.handler(put if is_async else put_sync, name="put")
    return app, seen


@pytest.mark.parametrize("is_async", [True, False])
async def test_the_plain_run_takes_one_delivery_after_another(url, is_async):
    app, seen = jar_app(is_async=is_async)

    async def scenario():
        async with Harness(app, url=url) as harness:
            await harness.send_all([Put(1), Put(2)])

    _, course = await run(scenario, crashes=1)
    assert seen == [(1, 0), (2, 1)]
    assert [(move.kind, move.what, move.target, move.sent) for move in course.taken[1:4]] == [
        ("start", "Put(n=1)", "", []),
        ("load", "Put(n=1)", "Jar 'a'", []),
        ("commit", "Put(n=1)", "", ["WasPut(n=1)"]),
    ]
    assert course.taken[0].sent == ["Put(n=1)", "Put(n=2)"]
    assert "stream:Jar/a" in course.taken[2].reads & course.taken[3].writes


@pytest.mark.parametrize("is_async", [True, False])
async def test_loads_and_commits_come_in_every_order_and_a_loser_runs_again(is_async):
    async def scenario():
        app, seen = jar_app(is_async=is_async)
        async with Harness(app) as harness:
            await harness.send_all([Put(1), Put(2)])
            assert (await harness.streams.load(Jar, "a")).total == 3
        return tuple(seen)

    results = await every_course(scenario)
    assert len(results) == 20  # the ways to interleave three moves with three
    assert set(results) == {
        ((1, 0), (2, 1)),
        ((2, 0), (1, 2)),
        *((*loads, again) for loads in [((1, 0), (2, 0)), ((2, 0), (1, 0))] for again in [(1, 2), (2, 1)]),
    }


async def test_a_crash_runs_the_handler_again_and_uses_no_attempt():
    async def scenario():
        app, calls = App("jars"), []

        @app.handler(retry=Retry(attempts=1))
        async def put(command: Put, ctx: Context) -> None:
            calls.append((ctx.attempt, ctx.idempotency_key))
            ctx.publish(WasPut(command.n))

        async with Harness(app) as harness:
            await harness.send(Put(1))
        assert len(set(calls)) == 1 and harness.messages(WasPut) == [WasPut(1)]
        return len(calls)

    assert await every_course(scenario, crashes=2) == [1, 2, 3]


async def test_a_handle_commits_or_crashes_before_anything_else_moves(sqlite_url):
    app, calls = App("jars"), []

    @app.handler
    def put(command: Put, db: sqlite3.Connection) -> None:
        calls.append(command.n)
        db.execute("CREATE TABLE IF NOT EXISTS jar (n)")
        db.execute("INSERT INTO jar VALUES (?)", [command.n])

    async def scenario():
        async with Harness(app, url=sqlite_url) as harness:
            await harness.send_all([Put(1), Put(2)])

    _, course = await run(scenario, lambda moves: moves[-1], crashes=1)
    assert [move.kind for move in course.offered[2]] == ["commit", "crash"]
    assert calls == [2, 2, 1]
    connection = sqlite3.connect(sqlite_url.removeprefix("sqlite:///"))
    assert connection.execute("SELECT n FROM jar").fetchall() == [(2,), (1,)]
    connection.close()


async def test_a_view_trails_while_handlers_run_and_not_at_rest():
    @dataclass
    class Total(View):
        n: int = 0

        @applies(by=lambda event: "all")
        def was_put(self, event: WasPut) -> None:
            self.n += event.n

    async def scenario():
        app, seen = App("jars"), []
        app.view(Total)

        @app.handler
        async def look(event: WasPut) -> None:
            seen.append(await harness.views.get(Total, "all"))

        async with Harness(app) as harness:
            await harness.publish(WasPut(5))
            assert (await harness.views.get(Total, "all")).n == 5
        return seen[0] and seen[0].n

    assert set(await every_course(scenario)) == {None, 5}


def recording_app():
    app, seen = App("jars"), []

    @app.handler
    async def put(command: Put) -> int:
        seen.append(command.n)
        return command.n

    return app, seen


async def test_calls_made_together_come_in_any_order_and_others_in_their_own():
    async def scenario():
        app, seen = recording_app()

        async def client(*numbers):
            for n in numbers:
                assert await harness.call(Put(n)) == n

        async with Harness(app) as harness:
            await asyncio.gather(client(1, 2), asyncio.wait_for(client(3), 60))
        return tuple(seen)

    assert set(await every_course(scenario)) == {(1, 2, 3), (1, 3, 2), (3, 1, 2)}


@pytest.mark.parametrize(("is_together", "orders"), [(True, {(1, 2), (2, 1)}), (False, {(1, 2)})])
async def test_an_advance_races_only_the_calls_made_with_it(is_together, orders):
    async def scenario():
        app, seen = recording_app()
        async with Harness(app) as harness:
            start = harness.now
            await harness.send(Put(1), delay=60)
            if is_together:
                await asyncio.gather(harness.advance(100), harness.send(Put(2)))
            else:
                await harness.send(Put(2), delay=61)
                await harness.advance(100)
            assert (harness.now - start).total_seconds() == 100
        return tuple(seen)

    assert set(await every_course(scenario)) == orders


async def test_a_call_that_waits_for_a_timer_lets_an_advance_go_on():
    async def scenario():
        async with Harness(recording_app()[0]) as harness:
            receipt = await harness.send(Put(1), delay=60)
            outcome, _ = await asyncio.gather(harness.wait(receipt), harness.advance(100))
        return outcome.status

    assert set(await every_course(scenario)) == {"done"}


async def test_an_abort_races_the_commit_and_is_true_only_if_nothing_commits():
    async def scenario():
        async with Harness(jar_app()[0]) as harness:
            receipt = await harness.send(Put(1), delay=1)
            together = harness.send(Put(2)), harness.advance(1), harness.abort(receipt)
            *_, is_aborted = await asyncio.gather(*together)
            assert (await harness.streams.load(Jar, "a")).total == (2 if is_aborted else 3)
        return is_aborted

    assert {(await run(scenario, at_random(seed)))[0] for seed in range(30)} == {True, False}


async def test_a_lock_that_a_held_handler_has_stops_no_run():
    async def scenario():
        app, lock = App("jars"), asyncio.Lock()

        @app.handler
        async def put(command: Put, ctx: Context) -> None:
            async with lock:
                (await ctx.load(Jar, "a")).emit(WasPut(command.n))

        async with Harness(app) as harness:
            await harness.send_all([Put(1), Put(2)])
            return (await harness.streams.load(Jar, "a")).total

    assert set(await every_course(scenario)) == {3}


async def test_a_handler_that_waits_with_a_timeout_lets_the_others_go_on(monkeypatch):
    monkeypatch.setattr(participants, "_PATIENCE", 600)
    app, is_there = App("jars"), asyncio.Event()

    @app.handler(retry=Retry(attempts=1))
    async def put(command: Put) -> None:
        await asyncio.wait_for(is_there.wait(), 10) if command.n == 1 else is_there.set()

    async def scenario():
        async with Harness(app) as harness:
            receipts = await harness.send_all([Put(1), Put(2)])
            return [(await harness.outcome(each)).status for each in receipts]

    assert (await run(scenario))[0] == ["done", "done"]


async def test_a_handler_in_a_long_sleep_can_be_aborted(monkeypatch):
    monkeypatch.setattr(participants, "_PATIENCE", 15)
    app, has_started = App("jars"), asyncio.Event()

    @app.handler
    async def put(command: Put) -> None:
        has_started.set()
        await asyncio.sleep(20)

    async def scenario():
        async with Harness(app) as harness:
            sending = asyncio.create_task(harness.send(Put(1), id="one"))
            await has_started.wait()
            assert await asyncio.wait_for(harness.abort("one"), 10)
            return (await harness.outcome(await sending)).status

    assert (await run(scenario))[0] == "cancelled"


@pytest.mark.parametrize("pause", [0, 0.001])
async def test_a_test_that_polls_is_explored(pause):
    async def scenario():
        async with Harness(jar_app()[0]) as harness, asyncio.timeout(10):
            sending = asyncio.create_task(harness.send_all([Put(1), Put(2)]))
            while not (await harness.streams.load(Jar, "a")).total:
                await asyncio.sleep(pause)
            await sending

    assert (await explore(scenario, runs=10)).runs == 10


async def test_a_call_that_a_subscription_sets_off_comes_at_rest():
    async def scenario():
        async with Harness(jar_app()[0]) as harness:
            sending = asyncio.create_task(harness.send_all([Put(1), Put(2)]))
            await anext(harness.events(WasPut, cursor=0))
            assert (await harness.streams.load(Jar, "a")).total == 3
            await sending

    assert (await explore(scenario, runs=10)).runs == 10


async def test_a_thread_that_waits_for_a_held_handler_lets_it_go_on_in_the_end(monkeypatch):
    monkeypatch.setattr(participants, "_PATIENCE", 0.02)
    app, is_there, seen = App("jars"), threading.Event(), []

    @app.handler
    def put(command: Put) -> None:
        seen.append(is_there.wait(30) if command.n == 1 else is_there.set())

    async def scenario():
        async with Harness(app) as harness:
            await harness.send_all([Put(1), Put(2)])

    await run(scenario)
    assert set(seen) == {True, None}


async def test_retries_move_the_clock_and_a_dead_letter_fails_the_call(url):
    app = App("jars")

    @app.handler(retry=Retry(attempts=3))
    async def put(command: Put) -> None:
        raise OSError("full")

    async def scenario():
        async with Harness(app, url=url) as harness:
            with pytest.raises(Failed, match="after 3 attempts"):
                await harness.send(Put(1))

    _, course = await run(scenario)
    outcomes = [move.outcome.partition(":")[0] for move in course.taken if move.kind == "commit"]
    assert outcomes == ["retrying", "retrying", "dead"]


async def test_a_choosers_error_reaches_the_call_and_the_harness_closes(caplog):
    def choose(moves):
        if moves[0].kind == "load":
            raise LookupError("no such move")
        return moves[0]

    async def scenario():
        async with Harness(jar_app(is_async=False)[0]) as harness:
            await harness.send(Put(1))

    with pytest.raises(LookupError, match="no such move"):
        await run(scenario, choose)
    assert not caplog.records


def test_a_sync_harness_takes_the_course():
    app, seen = jar_app(is_async=False)
    with following(Course(lambda moves: moves[-1], 0)), SyncHarness(app) as harness:
        harness.send_all([Put(1), Put(2)])
        with harness.streams.edit(Jar, "a") as jar:
            jar.emit(WasPut(4))
        assert harness.streams.load(Jar, "a").total == 7
    assert seen == [(2, 0), (1, 2)]


async def test_a_batch_takes_in_what_has_come_by_its_start():
    async def scenario():
        app, batches = App("jars"), []

        @app.handler(keys=["jar"])
        async def put(command: Put, ctx: Context) -> None:
            ctx.publish(WasPut(command.n))

        @app.handler(batch=10)
        async def count(events: list[WasPut]) -> None:
            batches.append(tuple(each.n for each in events))

        async with Harness(app) as harness:
            await harness.send_all([Put(1), Put(2)])
        return tuple(batches)

    results = await every_course(scenario)
    assert results[0] == ((1, 2),)
    assert set(results) == {((1, 2),), ((1,), (2,))}


async def test_limits_that_need_several_ticks_to_open_get_them(url):
    app, ran = App("jars"), []
    paced, single = Limit("paced", concurrency=1, rate=1, per=10), Limit("single", concurrency=1)

    @app.handler(limits=[single], priority=3)
    async def first(event: WasPut) -> None: ...

    @app.handler(limits=[paced, single], priority=2)
    async def put(command: Put) -> None:
        ran.append(command.n)

    @app.handler(limits=[paced], priority=1)
    async def last(event: WasPut, ctx: Context) -> None:
        ctx.send(Put(2), priority=9, delay=1)

    async def scenario():
        async with Harness(app, url=url) as harness:
            await harness.send_all([WasPut(0), Put(1)])

    await run(scenario)
    assert sorted(ran) == [1, 2]


async def test_a_declared_schedule_sends_each_message_once_on_every_course():
    app = App("jars")
    app.schedule("refill", Put(1), every=60, missed="all")

    @app.handler
    async def put(command: Put, ctx: Context) -> None:
        (await ctx.load(Jar, "a")).emit(WasPut(command.n))

    async def scenario():
        async with Harness(app, start=datetime(2030, 1, 1, 0, 0, 30, tzinfo=UTC)) as harness:
            await harness.advance(120)
            assert harness.messages(WasPut) == [WasPut(1), WasPut(1)]

    exploration = await explore(scenario, runs=30)
    assert exploration.runs > 1 and exploration.exhausted
