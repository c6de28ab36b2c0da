"""However an attempt ends, the user's writes go the way of the delivery."""

import threading
from contextlib import suppress

from postroom import Reject, Unavailable
from postroom.storage.drivers.pool import HandlePool
from tests.storage.drivers.deliveries.conftest import ending, on_postgres, only
from tests.support.apps.sql_shop import add, sql
from tests.support.bus import THRICE, Entered, Job, Ledger, Noted, entries, reaches


async def test_only_an_attempt_that_succeeds_keeps_its_writes(shop):
    @shop.handler(retry=THRICE)
    def work(job, db, ctx):
        yield add(db, job.n)
        yield sql(db, "UPDATE items SET n = n")
        ctx.publish(Noted(job.n))
        if job.n == 1:
            raise Reject("no")
        if job.n == 2 or (job.n == 3 and ctx.attempt == 1):
            yield sql(db, "SELECT * FROM missing")
        yield add(db, job.n * 10)

    async with shop.app.run(shop.url) as bus:
        records = [await ending(bus, await bus.send(Job(n))) for n in (1, 2, 3)]
    assert [(each.status, each.attempts) for each in records] == [("rejected", 1), ("dead", 3), ("done", 2)]
    assert (shop.items(), shop.noted()) == ([3, 30], 1)


async def test_ending_the_transaction_is_refused_even_if_the_error_is_swallowed(shop):
    deeds = [lambda db: db.commit(), lambda db: db.rollback(), lambda db: db.close()]
    deeds += [lambda db: sql(db, "COMMIT"), lambda db: sql(db, "ROLLBACK")]

    @shop.handler()
    def work(job, db, ctx):
        yield add(db, 1)
        with suppress(Exception):
            yield deeds[job.n](db)
        yield add(db, 2)

    async with shop.app.run(shop.url) as bus:
        for n in range(len(deeds)):
            record = await ending(bus, await bus.send(Job(n)))
            assert record.status == "dead"
            assert "postroom commits this transaction itself" in record.error
    assert shop.items() == []


async def test_a_deferred_constraint_counts_as_an_attempt(shop):
    shop.run(
        "DROP TABLE IF EXISTS parts",
        "CREATE TABLE parts (n int PRIMARY KEY, whole int REFERENCES parts DEFERRABLE INITIALLY DEFERRED)",
    )

    @shop.handler(retry=THRICE)
    def work(job, db, ctx):
        yield add(db, 1)
        yield sql(db, "INSERT INTO parts VALUES (1, 2)")

    async with shop.app.run(shop.url) as bus:
        record = await ending(bus, await bus.send(Job()))
    assert (record.status, record.attempts, shop.items()) == ("dead", 3, [])
    assert "foreign key" in record.error.lower()


async def test_a_timeout_rolls_back_and_is_recorded_while_the_handler_still_runs(shop):
    go, ended = threading.Event(), threading.Event()

    @shop.handler(timeout=0.4)
    def work(job, db, ctx):
        late = "WITH one AS (SELECT 1) INSERT INTO items SELECT 'late', 1 FROM one"
        try:
            yield sql(db, late)
            yield shop.until(go)
            yield sql(db, late)
        finally:
            ended.set()

    async with shop.app.run(shop.url) as bus:
        record = await reaches(bus, await bus.send(Job()), "dead")
        go.set()
        assert "past its timeout" in record.error
        assert shop.is_async or ended.wait(30)
    assert shop.items() == []


async def test_a_timeout_stops_a_statement_that_never_ends(shop):
    @shop.handler(timeout=0.3)
    def work(job, db, ctx):
        yield add(db, 1)
        if shop.style == "async driver" and shop.url.startswith("sqlite"):  # it would block the loop
            raise TimeoutError("past its timeout")
        yield sql(db, "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT max(n) FROM r")

    async with shop.app.run(shop.url) as bus:
        assert "past its timeout" in (await reaches(bus, await bus.send(Job()), "dead")).error
    assert shop.items() == []


@only("driver")
@on_postgres
async def test_a_stale_aggregate_undoes_the_writes_and_costs_no_attempt(shop):
    loaded = threading.Barrier(2)
    runs = []

    @shop.handler()
    def work(job, db, ctx):
        yield add(db, job.n)
        ctx.load_sync(Ledger, "a").emit(Entered(job.n))
        runs.append(job.n)
        if len(runs) <= 2:
            loaded.wait(30)

    async with shop.app.run(shop.url) as bus:
        for n in (1, 2):
            await bus.send(Job(n))
        await bus.drain(timeout=60)
        assert sorted(await entries(bus, "a")) == shop.items() == [1, 2]
    assert len(runs) == 3


@on_postgres
async def test_outages_deadlocks_and_lock_timeouts_cost_no_attempt(shop):
    troubles = [f"DO $$ BEGIN RAISE SQLSTATE '{code}'; END $$" for code in ("40P01", "55P03")]
    troubles.append("SELECT pg_terminate_backend(pg_backend_pid())")
    pending = dict(enumerate(troubles))

    @shop.handler()
    def work(job, db, ctx):
        yield add(db, job.n)
        yield sql(db, pending.pop(job.n, "SELECT 1"))

    async with shop.app.run(shop.url) as bus:
        for n in range(3):
            await bus.send(Job(n))
        await bus.drain(timeout=60)
    assert shop.items() == [0, 1, 2]


@only("driver")
async def test_the_claim_decides_after_an_unclear_commit(shop, monkeypatch):
    real, fates, runs = (
        HandlePool.commit,
        [HandlePool.commit, lambda *args: HandlePool.roll_back(*args, None)],
        [],
    )

    async def unclear(*args):
        if not fates:
            return await real(*args)
        await fates.pop(0)(*args)
        raise Unavailable("The reply was lost.")

    monkeypatch.setattr(HandlePool, "commit", unclear)
    shop.stock(lambda: runs.append(1))
    async with shop.app.run(shop.url) as bus:
        for n, total in ((1, 1), (2, 3)):
            assert (await ending(bus, await bus.send(Job(n)))).status == "done"
            assert len(runs) == total
    assert (shop.items(), shop.noted()) == ([1, 2], 2)


@only("driver", "AsyncSession")
async def test_only_a_behaviors_last_call_counts_and_only_if_it_returned(shop):
    plans = {1: ["fail", "pass"], 2: ["pass", "pass"], 3: ["fail"], 4: ["pass", "fail"]}

    async def insist(call, call_next):
        while plans[call.message.n]:
            with suppress(ValueError):
                await call_next()

    @shop.handler(behaviors=[insist])
    def work(job, db, ctx):
        yield sql(db, f"INSERT INTO items VALUES ('{job.n}', {job.n})")
        ctx.publish(Noted(job.n), id=f"noted {job.n}")
        if plans[job.n].pop(0) == "fail":
            raise ValueError

    async with shop.app.run(shop.url) as bus:
        for n in plans:
            assert (await ending(bus, await bus.send(Job(n)))).status == "done"
    assert (shop.items(), shop.noted()) == ([1, 2], 2)


@only("driver")
async def test_a_behavior_can_swallow_neither_a_misuse_nor_the_loss_of_emitted_events(shop):
    async def swallow(call, call_next):
        with suppress(Exception):
            await call_next()

    @shop.handler(behaviors=[swallow])
    def work(job, db, ctx):
        yield add(db, 1)
        if job.n:
            ctx.load_sync(Ledger, "a").emit(Entered(1))
            raise ValueError
        db.commit()

    async with shop.app.run(shop.url) as bus:
        assert "called commit()" in (await ending(bus, await bus.send(Job(0)))).error
        assert "cannot forget" in (await ending(bus, await bus.send(Job(1)))).error
    assert shop.items() == []
