import asyncio
import sqlite3
import threading
from dataclasses import dataclass

import psycopg
import pytest

from postroom import Aggregate, App, Change, Command, ConfigurationError, Envelope, Event, applies
from tests.support.timings import set_timings
from tests.support.waiting import eventually
from tests.views.projections.shop import Booked, booked, build, select, stopped

Handle = sqlite3.Connection | psycopg.Connection


async def test_every_event_is_applied_once_and_in_order(kind, kind_url):
    app = build(kind)
    async with app.connect(kind_url) as bus:
        await bus.send_all(map(Booked, range(1100)))
    async with app.run(kind_url) as bus, build(kind).run(kind_url):
        await bus.wait(await bus.publish(Booked(1100)), downstream=True)
        assert booked(kind_url) == list(range(1101))
    async with app.connect(kind_url) as bus:
        await bus.publish(Booked(1101))
        await bus.drain()
    assert booked(kind_url) == list(range(1102))


async def test_it_stops_exactly_at_an_event_and_goes_on_when_fixed(kind, kind_url):
    broken = {37}

    def after(event, db):
        if event.n in broken:
            return db.execute("SELECT * FROM misspelt")
        return None

    async with build(kind, after).run(kind_url) as bus:
        receipts = await bus.send_all(map(Booked, range(60)))
        reason = await eventually(lambda: stopped(kind_url))
        assert receipts[37].id in reason
        assert "misspelt" in reason
        assert booked(kind_url) == list(range(37))
        [status] = (await bus.admin.status()).read_models
        assert (status.name, status.kind, status.lag, status.error) == ("ledger", "projection", 23, reason)
        broken.clear()
        await bus.wait(receipts[-1], downstream=True)
        assert booked(kind_url) == list(range(60))
        assert not await stopped(kind_url)


class Abort(BaseException):
    pass


@pytest.mark.parametrize("error", [ValueError, SystemExit, asyncio.CancelledError, Abort])
async def test_whatever_is_raised_a_failing_event_is_found_in_two_calls(sqlite_url, error):
    calls = []

    def after(event, db):
        calls.append(event.n)
        if event.n == 0:
            raise error

    app = build("sqlite3-async", after)
    set_timings(app, first_read_model_retry=60, longest_read_model_retry=60)
    async with app.connect(sqlite_url) as bus:
        receipts = await bus.send_all(map(Booked, range(1000)))
    async with app.run(sqlite_url):
        reason = await eventually(lambda: stopped(sqlite_url))
        assert calls == [0, 0]  # in its batch, and alone
    assert receipts[0].id in reason
    assert error.__name__ in reason
    assert booked(sqlite_url) == []


async def test_a_function_that_commits_stops_it_and_leaves_no_row(kind, kind_url):
    async with build(kind, lambda event, db: event.n == 2 and db.commit()).run(kind_url) as bus:
        await bus.send_all(map(Booked, range(4)))
        assert "called commit()" in await eventually(lambda: stopped(kind_url))
        assert booked(kind_url) == [0, 1]


async def test_a_constraint_that_fails_only_at_the_commit_stops_it_at_its_event(url):
    app = App("shop")
    ledger = app.projection("ledger")

    @ledger.reset
    def create(db: Handle):
        db.execute("CREATE TABLE known (n integer PRIMARY KEY)")
        db.execute("INSERT INTO known VALUES (0), (1), (3)")
        db.execute(
            "CREATE TABLE ledger (place integer, n integer REFERENCES known DEFERRABLE INITIALLY DEFERRED)"
        )

    @ledger.on
    def book(event: Booked, db: Handle):
        db.execute(f"INSERT INTO ledger VALUES ({event.n}, {event.n})")

    async with app.run(url) as bus:
        receipts = await bus.send_all(map(Booked, range(4)))
        assert receipts[2].id in await eventually(lambda: stopped(url))
        assert booked(url) == [0, 1]


@dataclass
class Counted(Event):
    pass


@dataclass
class Counter(Aggregate):
    @applies
    def counted(self, event: Counted):
        pass


class Rates:
    def __init__(self):
        self.thread = threading.current_thread()


async def test_parameters_are_filled_by_type_and_functions_run_in_their_order(url):
    app, calls, threads = App("shop"), [], set()
    app.provide(Rates, Rates)
    counts = app.projection("counts")

    @app.behavior
    async def only_for_handlers(call, call_next):
        calls.append("behavior")

    @counts.reset
    def clear(rates: Rates, db: Handle):
        threads.update([rates.thread, threading.current_thread()])

    @counts.on
    def first(event: Counted, change: Change, db: Handle, rates: Rates, *, envelope: Envelope):
        threads.update([rates.thread, threading.current_thread()])
        assert change.event is event
        assert change.envelope == envelope
        calls.append((change.stream, change.version, change.position, envelope.actor))

    @counts.on
    async def second(event: Counted | Booked):
        calls.append(type(event).__name__)

    async with app.connect(url) as bus:
        async with bus.streams.edit(Counter, "c", actor="ann") as counter:
            counter.emit(Counted())
        await bus.publish(Booked(1))
        await bus.drain()
        [change] = await bus.streams.history(Counter, "c")
    assert calls == [("Counter/c", 1, change.position, "ann"), "Counted", "Booked"]
    assert len(threads) == 1
    assert threading.current_thread() not in threads


async def test_a_failing_reset_stops_it_and_changes_nothing(url):
    app, broken = App("shop"), [True]
    ledger = app.projection("ledger")

    @ledger.reset
    def create(db: Handle):
        db.execute("CREATE TABLE ledger (n integer)")
        assert not broken, "not yet"

    @ledger.on
    def book(event: Booked, db: Handle):
        db.execute("INSERT INTO ledger VALUES (1)")

    async with app.run(url) as bus:
        receipt = await bus.publish(Booked(1))
        assert "its reset" in await eventually(lambda: stopped(url))
        broken.clear()
        await bus.wait(receipt, downstream=True)
    assert select(url, "SELECT n FROM ledger") == [(1,)]


async def test_a_write_through_the_bus_raises(kind, kind_url):
    loop = asyncio.get_running_loop()

    def after(event, db):
        sending = bus.publish(Booked(1))
        return sending if kind.endswith("async") else asyncio.run_coroutine_threadsafe(sending, loop).result()

    async with build(kind, after).run(kind_url) as bus:
        await bus.publish(Booked(0))
        assert "ledger.book wrote through the bus" in await eventually(lambda: stopped(kind_url))
        await bus.publish(Booked(2))


@dataclass
class Ask(Command):
    pass


async def test_waiting_raises_at_once_but_not_in_a_task_that_outlives_the_call(kind, kind_url):
    loop, errors, later, go = asyncio.get_running_loop(), [], [], asyncio.Event()

    async def wait_later():
        await go.wait()
        return await bus.wait("booked", downstream=True)

    async def wait():
        later.append(asyncio.create_task(wait_later()))
        for waiting in bus.wait("booked", downstream=True), bus.call(Ask(), id="ask"), bus.drain():
            with pytest.raises(ConfigurationError) as raised:
                await asyncio.wait_for(waiting, 10)
            errors.append(str(raised.value).partition(",")[0])

    def after(event, db):
        return wait() if kind.endswith("async") else asyncio.run_coroutine_threadsafe(wait(), loop).result()

    async with build(kind, after).run(kind_url) as bus:
        await bus.wait(await bus.publish(Booked(0), id="booked"), downstream=True)
        go.set()
        assert (await later[0]).status == "done"
        assert not (await bus.send(Ask(), id="ask")).duplicate
    assert errors == [f"ledger.book called bus.{name}" for name in ("wait", "call", "drain")]


async def test_on_sqlite_a_long_backlog_holds_up_no_sender_and_costs_no_lease(sqlite_url, caplog):
    seen = []

    async def slowly(event, db):
        seen.append(event.n)
        await asyncio.sleep(0.02)

    app = build("sqlite3-async", slowly)
    async with app.connect(sqlite_url) as bus:  # first, since encoding so many blocks the loop
        await bus.send_all(map(Booked, range(10_000)))
    async with app.run(sqlite_url, lease=1) as bus, App("other").run(sqlite_url, lease=1) as other:
        await eventually(lambda: len(seen) > 80)  # longer than a lease
        await bus.publish(Booked(-1))
        await other.publish(Booked(-2))
        assert len(seen) < 5000
    assert "lease" not in caplog.text
