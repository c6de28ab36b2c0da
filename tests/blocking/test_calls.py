import gc
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta

import pytest

from postroom import Command, ConfigurationError, Conflict, Failed, InvalidMessage, Reject, Unavailable
from postroom.testing import SyncHarness
from tests.support.apps.bank import Account, Deposit, Deposited, Statement, make_app
from tests.support.waiting import wait_until


@dataclass
class Probe(Command[str]):
    what: str = ""


def bus_threads():
    return {each for each in threading.enumerate() if each.name == "postroom bus"}


def test_the_bus_and_its_parts(url):
    before = bus_threads()
    with make_app().run_sync(url) as bus:
        assert bus.call(Deposit("a", 5)) == 5
        receipt = bus.send(Deposit("a", 2), id="second")
        assert bus.wait(receipt, downstream=True).result == 7
        assert bus.views.get(Statement, "a").lines == 2
        assert [each.status for each in bus.admin.trace(receipt)] == ["done"]
        assert bus.slips.find() == bus.worklist.find() == []
        with pytest.raises(Reject, match="Not a deposit"):
            bus.call(Deposit("a", 0))
        with pytest.raises(InvalidMessage, match="list of messages"):
            bus.send_all(Deposit("a", 1))
    assert bus_threads() <= before
    with pytest.raises(Unavailable, match="closed"):
        bus.send(Deposit("a", 1))
    with bus:
        with bus:
            pass
        assert bus.streams.load(Account, "a").balance == 7


def test_edit(url):
    with make_app().connect_sync(url) as bus:
        with bus.streams.edit(Account, "a") as account:
            account.deposit(1)
        with pytest.raises(KeyError), bus.streams.edit(Account, "a") as account:
            account.deposit(10)
            raise KeyError
        with pytest.raises(Conflict), bus.streams.edit(Account, "a") as account:
            account.deposit(100)
            bus.streams.update(Account, "a", lambda other: other.deposit(2))
        assert bus.streams.load(Account, "a").balance == 3


def test_callbacks_and_generators_run_on_the_callers_thread(sqlite_url):
    with make_app().connect_sync(sqlite_url) as bus, closing(sqlite3.connect(":memory:")) as mine:

        def change(account):
            return account.deposit(mine.execute("SELECT 4").fetchone()[0] + len(bus.slips.find()))

        assert bus.streams.update(Account, "a", change) == 4
        assert len(bus.send_all(Deposit("a", n) for (n,) in mine.execute("VALUES (1), (2)"))) == 2
        with pytest.raises(SystemExit):
            bus.streams.update(Account, "a", change=lambda _: exit_now())
        assert bus.streams.load(Account, "a").balance == 4


def test_a_handle_is_used_on_the_callers_thread(sqlite_url):
    path = sqlite_url.removeprefix("sqlite:///")
    with make_app().run_sync(sqlite_url) as bus, closing(sqlite3.connect(path)) as mine:
        for amount, end in [(10, mine.rollback), (1, mine.commit)]:
            mine.execute("BEGIN IMMEDIATE")
            with bus.streams.edit(Account, "a", using=mine) as account:
                account.deposit(amount)
            bus.send(Deposit("a", amount), using=mine)
            end()
        bus.drain()
        assert bus.streams.load(Account, "a").balance == 2


def exit_now():
    raise SystemExit


def test_events_end_when_they_or_the_bus_are_closed(url):
    with ThreadPoolExecutor() as pool, make_app().run_sync(url) as bus:
        live, closed = bus.events(Deposited), bus.events(Deposited)
        bus.call(Deposit("a", 1))
        assert next(live).event == next(closed).event == next(bus.events(cursor=0)).event == Deposited(1)
        rest, other = pool.submit(list, live), pool.submit(list, closed)
        closed.close()
        assert other.result(30) == []
    assert rest.result() == list(live) == []


def test_events_are_a_generator(sqlite_url):
    with make_app().run_sync(sqlite_url) as bus:
        bus.call(Deposit("a", 1))
        bus.call(Deposit("a", 2))
        changes = bus.events(Deposited, cursor=0)
        assert changes.send(None).event == Deposited(1)
        with pytest.raises(KeyError):
            changes.throw(KeyError())
        assert list(changes) == []


@pytest.mark.parametrize("part", [lambda bus: bus, lambda bus: bus.streams], ids=["bus", "streams"])
def test_a_subscriber_may_use_the_bus(sqlite_url, part):
    seen, ended = [], threading.Event()
    with make_app().connect_sync(sqlite_url) as bus:
        part(bus).observe().subscribe(
            lambda change: seen.append(bus.streams.load(Account, "a", version=change.version).balance),
            on_completed=ended.set,
        )
        for _ in range(3):
            bus.streams.update(Account, "a", lambda account: account.deposit(1))
        wait_until(lambda: seen == [1, 2, 3])
    assert ended.wait(30)


def test_threads_share_one_connection_made_on_first_use(url):
    before = bus_threads()
    with closing(make_app().run_sync(url)) as bus, ThreadPoolExecutor(8) as pool:
        assert bus.streams and bus_threads() <= before
        assert sorted(pool.map(lambda _: bus.call(Deposit("a", 1)), range(24))) == [*range(1, 25)]
        assert len(bus_threads() - before) == 1


def test_a_failed_connect_is_tried_again(tmp_path):
    with closing(make_app().connect_sync(f"sqlite:///{tmp_path}/later/bank.db")) as bus:
        with pytest.raises(ConfigurationError, match="does not exist"):
            bus.send(Deposit("a", 1))
        (tmp_path / "later").mkdir()
        assert not bus.send(Deposit("a", 1)).duplicate


def test_a_dropped_bus_disconnects(sqlite_url):
    before = bus_threads()
    assert make_app().connect_sync(sqlite_url).streams.load(Account, "a").version == 0
    wait_until(lambda: gc.collect() >= 0 and bus_threads() <= before)


def test_closing_ends_another_threads_wait(url):
    with ThreadPoolExecutor() as pool, make_app().connect_sync(url) as bus:
        waiting = pool.submit(bus.call, Deposit("a", 1))
        wait_until(lambda: bus._connection._bus_thread.opened.result()._runtime.waiter._waiting)
    assert isinstance(waiting.exception(), Unavailable)


@pytest.mark.parametrize("own", [True, False], ids=["its own bus", "another bus"])
def test_a_def_handler_may_use_it_but_not_wait(url, own):
    app = make_app()

    @app.handler
    def probe(command: Probe) -> str:
        receipt = used.send(Deposit("a", 1), id="inner")
        with pytest.raises(ConfigurationError) as refusal:
            used.wait(receipt)
        return str(refusal.value)

    with app.run_sync(url) as bus, bus if own else app.connect_sync(url) as used:
        assert "called bus.wait" in bus.call(Probe())
        assert bus.wait("inner").result == 1


def test_an_async_handler_is_refused(sqlite_url):
    app = make_app()

    @app.handler
    async def probe(command: Probe) -> str:
        return harness.send(Deposit("a", 1)).id

    with SyncHarness(app) as harness, pytest.raises(Failed, match="its own event loop"):
        harness.call(Probe())


def test_context_variables_reach_the_call_and_not_the_worker(sqlite_url):
    app, trace, seen = make_app(), ContextVar("trace", default="none"), []

    @app.handler
    def probe(command: Probe) -> str:
        return trace.get()

    async def change(account):  # awaited on the bus's loop
        seen.append((trace.get(), threading.current_thread().name))

    trace.set("request")
    with app.run_sync(sqlite_url) as bus:
        bus.streams.update(Account, "a", change)
        assert seen == [("request", "postroom bus")]
        assert bus.call(Probe()) == "none"


def test_the_harness(url):
    with SyncHarness(make_app(), url=url) as harness:
        start = harness.now
        harness.given(Account, "a", Deposited(10))
        harness.send(Deposit("a", 1), delay=timedelta(days=1))
        with harness.streams.edit(Account, "a") as account:
            account.deposit(5)
        assert harness.views.get(Statement, "a").lines == 2
        harness.advance(timedelta(days=1))
        assert harness.now - start == timedelta(days=1)
        assert harness.streams.load(Account, "a").balance == 16
    assert harness.messages(Deposited) == [Deposited(5), Deposited(1)]
    with pytest.raises(ConfigurationError, match="opens once"), harness:
        pass
