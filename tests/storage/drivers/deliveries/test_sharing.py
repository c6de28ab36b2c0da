"""On SQLite, handlers that are ready together share a transaction, and each ends as if it were alone."""

import asyncio
import threading
from collections import Counter
from contextlib import asynccontextmanager, suppress

import pytest

from postroom import Reject
from postroom.engine import transactions
from postroom.storage.drivers import pool
from tests.storage.drivers.deliveries.conftest import on_sqlite, only
from tests.support import eventually
from tests.support.apps.sql_shop import add, sql
from tests.support.bus import Entered, Job, Ledger, Noted, entries

pytestmark = on_sqlite

ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT max(n) FROM r"


class Line:
    """Makes jobs wait for the handle together, and counts the handles' commits from then on."""

    def __init__(self, shop):
        self.shop, self.waiting, self.commits = shop, 0, 0

    @asynccontextmanager
    async def of(self, *numbers, **options):
        """The jobs start, in order, when the block ends. Job 0 runs first, so that its handler is known."""
        async with self.shop.app.run(self.shop.url) as self.bus:
            await self.bus.call(Job(0))
            self.waiting = self.commits = 0
            async with self.bus._runtime.handles.slots:
                self.receipts = await self.bus.send_all(map(Job, numbers), **options)
                await eventually(lambda: self.waiting == len(numbers))
                yield self.bus
            await self.meanwhile()
            await self.bus.drain(timeout=60)
            self.records = [(await self.bus.admin.trace(each))[0] for each in self.receipts]
            await self.afterwards()

    async def meanwhile(self):
        pass

    async def afterwards(self):
        pass

    async def run(self, *numbers, **options):
        async with self.of(*numbers, **options):
            pass
        return [(each.status, each.attempts) for each in self.records]


@pytest.fixture
def line(shop, monkeypatch):
    line, reserve, commit = Line(shop), transactions.TransactionPool.reserve, pool.HandlePool.commit

    def counting_reserve(*arguments):
        line.waiting += 1
        return reserve(*arguments)

    def counting_commit(*arguments):
        line.commits += 1
        return commit(*arguments)

    monkeypatch.setattr(transactions.TransactionPool, "reserve", counting_reserve)
    monkeypatch.setattr(pool.HandlePool, "commit", counting_commit)
    for name in ("_HANDLE_WAIT", "_QUICK_CALL"):
        monkeypatch.setattr(transactions, name, 600)
    for name in ("_LONGEST_SHARING", "_HANDOVER"):
        monkeypatch.setattr(pool, name, 600)
    return line


DONE = ("done", 1)


async def test_they_commit_once_and_none_is_acknowledged_before(shop, line):
    go, inside = threading.Event(), threading.Event()

    @shop.handler()
    def work(job, db, ctx):
        yield add(db, job.n)
        ctx.publish(Noted(job.n))
        if job.n == 5:
            inside.set()
            yield shop.until(go)

    async def meanwhile():
        await eventually(inside.is_set)
        assert shop.items() == [0]
        assert len(line.bus._worker._lease.held) == 5
        go.set()

    line.meanwhile = meanwhile
    assert await line.run(1, 2, 3, 4, 5) == [DONE] * 5
    assert (shop.items(), shop.noted(), line.commits) == (list(range(6)), 6, 1)


async def test_a_failure_undoes_its_own_writes_and_repeats_no_other_handler(shop, line):
    runs = Counter()

    @shop.handler()
    def work(job, db, ctx):
        runs[job.n] += 1
        yield sql(db, f"INSERT INTO items VALUES ('{job.n}', {job.n})")
        if job.n == 2:
            raise Reject("no")
        if job.n == 4:
            yield add(db, None)
        if job.n == 6:
            with suppress(Exception):
                yield sql(db, "COMMIT")
        if job.n == 7:
            yield sql(db, "SAVEPOINT left_open")
        if job.n == 8:
            yield sql(db, "ROLLBACK TO left_open")

    statuses = [status for status, _ in await line.run(*range(1, 10))]
    assert statuses == ["done", "rejected", "done", "dead", "done", "dead", "done", "dead", "done"]
    assert (shop.items(), set(runs.values())) == ([0, 1, 3, 5, 7, 9], {1})


@only("driver", "AsyncSession")
@pytest.mark.parametrize("hang", ["in Python", "in a read", "in a write"])
async def test_a_timeout_costs_the_others_no_write_and_no_attempt(shop, line, hang):
    go, runs = threading.Event(), Counter()

    @shop.handler(timeout=0.5)
    def work(job, db, ctx):
        runs[job.n] += 1
        yield add(db, job.n)
        if job.n == 2 and hang == "in Python":
            yield shop.until(go)
        elif job.n == 2:
            yield sql(db, ENDLESS if hang == "in a read" else f"UPDATE items SET n = ({ENDLESS})")

    async def meanwhile():
        await eventually(lambda: shop.items() == [0, 1, 3])
        go.set()

    line.meanwhile = meanwhile
    assert await line.run(1, 2, 3) == [DONE, ("dead", 1), DONE]
    assert shop.items() == [0, 1, 3]
    assert (runs[1], runs[2]) == (2 if hang == "in a write" else 1, 1)  # SQLite then rolls all back


@only("driver", "Session")
async def test_after_a_whole_rollback_all_run_again_for_free_and_the_culprit_goes_first(shop, line):
    runs = Counter()

    @shop.handler()
    def work(job, db, ctx):
        runs[job.n] += 1
        yield sql(db, f"INSERT OR ROLLBACK INTO items VALUES ('{min(job.n, 2)}', {job.n})")

    assert await line.run(1, 2, 3) == [DONE, DONE, ("dead", 1)]
    assert (shop.items(), runs) == ([0, 1, 2], {0: 1, 1: 2, 2: 2, 3: 2})


@only("driver")
@pytest.mark.parametrize("deferred", ["in the schema", "by a pragma", "in a new table"])
async def test_no_handler_mends_the_deferred_constraint_of_another(shop, line, deferred):
    table = "CREATE TABLE IF NOT EXISTS parts (n int PRIMARY KEY, whole int REFERENCES parts {})"
    create = table.format("" if deferred == "by a pragma" else "DEFERRABLE INITIALLY DEFERRED")
    shop.run("DROP TABLE IF EXISTS parts", "SELECT 1" if deferred == "in a new table" else create)

    @shop.handler()
    def work(job, db, ctx):
        add(db, job.n)
        if job.n > 1:
            sql(db, "PRAGMA defer_foreign_keys = ON" if deferred == "by a pragma" else create)
        if job.n == 2:
            yield sql(db, "INSERT INTO parts VALUES (2, 4)")
        if job.n == 3:
            yield sql(db, "DELETE FROM parts")

    assert await line.run(1, 2, 3) == [DONE, ("dead", 1), DONE]
    assert shop.items() == [0, 1, 3]


@only("driver")
async def test_an_aborted_command_leaves_nothing_and_takes_nothing_with_it(shop, line):
    shop.stock()
    async with line.of(1, 2, 3) as bus:
        assert await bus.abort(line.receipts[1])
    assert [each.status for each in line.records] == ["done", "cancelled", "done"]
    assert (shop.items(), shop.noted()) == ([0, 1, 3], 3)


@only("driver")
async def test_a_conflict_counts_only_once_the_other_side_has_committed(shop, line):
    runs = []

    @shop.handler()
    def work(job, db, ctx):
        runs.append(job.n)
        yield add(db, job.n)
        ctx.publish(Noted(job.n), id=f"noted {min(job.n, 1)}")

    assert await line.run(1, 2) == [DONE, ("dead", 1)]
    assert (shop.items(), shop.noted(), runs) == ([0, 1], 2, [0, 1, 2, 2])


@only("driver")
async def test_a_handler_loads_the_events_of_the_one_before_it(shop, line):
    runs = []

    @shop.handler()
    def work(job, db, ctx):
        runs.append(job.n)
        yield ctx.load_sync(Ledger, "a").emit(Entered(job.n))

    async def afterwards():
        assert await entries(line.bus, "a") == runs == [0, 1, 2, 3]

    line.afterwards = afterwards
    assert await line.run(1, 2, 3) == [DONE] * 3


@only("driver")
async def test_a_next_handler_that_needs_the_write_lock_first_gets_it(shop, line, monkeypatch):
    monkeypatch.setattr(pool, "_HANDOVER", 0.002)
    shop.stock()
    assert await asyncio.wait_for(line.run(1, 2, 3, expires=600), 60) == [DONE] * 3
    assert shop.items() == [0, 1, 2, 3]


@only("driver")
@pytest.mark.parametrize(("module", "bound"), [(pool, "_LONGEST_SHARING"), (transactions, "_QUICK_CALL")])
async def test_neither_a_slow_handler_nor_an_old_transaction_is_shared(
    shop, line, monkeypatch, module, bound
):
    monkeypatch.setattr(module, bound, 0)
    shop.stock()
    assert await line.run(1, 2, 3) == [DONE] * 3
    assert line.commits == 3
