"""G11: the work for one message is flat. It is counted in SQLite's steps and PostgreSQL's rows."""

from dataclasses import dataclass, make_dataclass

import pytest

from postroom import Command, Context, Event, Retry, Saga, handles, starts
from tests.support import eventually
from tests.support.bus import ONCE, Chore, Entered, Job, Ledger, Noted, direct, is_sqlite, keys_of, sql

pytestmark = pytest.mark.no_schema  # the server's counters of a kept table include earlier tests

CROWD = 1500
CALLS = 10
# One pass over the crowd for each message would multiply the count several times over.
LEEWAY = 2.5
ROWS = """
    SELECT (SELECT sum(seq_tup_read + n_tup_ins + n_tup_upd) FROM pg_stat_user_tables)
        + (SELECT sum(idx_tup_read + idx_scan) FROM pg_stat_user_indexes)"""


@pytest.fixture
def work_done(url, sqlite_connections):
    """A running total, to be read when no bus is open."""

    async def total(counted=ROWS):
        if is_sqlite(url):
            return sum(each.steps for each in sqlite_connections)
        with direct(url) as connection:
            others = """
                SELECT 1 FROM pg_stat_activity
                WHERE datname = current_database() AND application_name = 'postroom'"""
            await eventually(lambda: not connection.execute(others).fetchall())  # they report as they end
            # PostgreSQL 14 shows reports up to half a second late, but in order.
            with direct(url) as last:
                last.execute("CREATE TABLE IF NOT EXISTS reports (n serial)")
                [(number,)] = last.execute("INSERT INTO reports DEFAULT VALUES RETURNING n")
            reported = f"SELECT 1 FROM pg_stat_user_tables WHERE relname = 'reports' AND n_tup_ins = {number}"
            await eventually(lambda: connection.execute(reported).fetchall())
            [(rows,)] = connection.execute(counted)
            return int(rows or 0)

    return total


@pytest.fixture(autouse=True)
def _shop(app):
    @app.handler(keys=keys_of, retry=ONCE, hold_keys=True)
    async def job(command: Job, ctx: Context):
        assert command.n >= 0
        if command.n:
            (await ctx.load(Ledger, ctx.envelope.id)).emit(Entered(command.n))
            ctx.publish(Noted())

    @app.handler
    async def note(event: Noted): ...

    @app.handler(queue="elsewhere")
    async def chore(command: Chore): ...


@pytest.fixture
def cost(app, url, work_done):
    async def session(calls):
        before = await work_done()
        async with app.run(url, queues=["default"]) as bus:
            for _ in range(calls):
                await bus.wait(await bus.send(Job(1, ["k"])), downstream=True)
        return await work_done() - before

    async def cost():
        """Without what a worker does once, when it starts."""
        await session(1)
        return await session(1 + CALLS) - await session(1)

    return cost


async def test_the_log_the_backlog_and_other_handlers_add_nothing(app, url, cost):
    alone = await cost()

    for n in range(200):
        kind = make_dataclass(f"Other{n}", [], bases=(Event,))

        @app.handler(name=f"other{n}")
        async def other(event: kind): ...

    async with app.run(url, queues=["default"]) as bus:
        await bus.send_all(Noted() for _ in range(CROWD))  # finished
        await bus.send_all(Chore() for _ in range(CROWD))  # ready, for another worker
        await bus.send_all(Job(-1, ["hot"]) for _ in range(CROWD))  # behind a dead letter
        await bus.call(Job(0))
        await eventually(lambda: _has_backlog(bus, 2 * CROWD - 1), interval=0.1)

    assert 0 < await cost() < alone * LEEWAY


async def test_timers_retries_dead_letters_sagas_and_unknown_commands_add_nothing(app, url, cost, caplog):
    caplog.set_level("CRITICAL", "postroom")
    kinds = [make_dataclass(name, [], bases=(Command,)) for name in ("Dead", "Retried", "Started", "Unknown")]

    @app.handler(retry=ONCE)
    async def dead(command: kinds[0]):
        raise ValueError

    @app.handler(retry=Retry(2, delay=3600, max_delay=3600))
    async def retried(command: kinds[1]):
        raise ValueError

    @app.saga
    @dataclass
    class Open(Saga):
        @starts
        async def start(self, command: kinds[2], ctx: Context):
            ctx.timeout(Noted(), delay=3600)

        @handles(unmatched="skip")
        async def expire(self, event: Noted): ...

    async def is_settled():
        status = await bus.admin.status()
        retrying = sum(each.states.get("retrying", 0) for each in status.handlers)
        return (status.dead_letters, retrying, status.timers.count) == (CROWD,) * 3

    alone = await cost()
    async with app.run(url) as bus:
        await bus.send_all(kind() for kind in kinds for _ in range(CROWD))
        await eventually(is_settled, 100, interval=0.3)
    assert 0 < await cost() < alone * LEEWAY


async def test_100_000_schedules_that_are_not_due_add_nothing(app, url, cost):
    alone = await cost()
    async with app.connect(url) as bus:
        await bus.schedules.set("first", Chore(), every=86400, missed="all")
    # Its three rows are copied, since setting each would take minutes.
    copies = "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 99999)"
    same = "name, version, kind, size, created_at, due_at, payload"
    for statement in (
        f"""{copies} INSERT INTO postroom.messages (id, correlation_id, {same})
        SELECT id || n, id || n, {same} FROM postroom.messages, copies WHERE due_at IS NOT NULL""",
        """INSERT INTO postroom.delayed_messages SELECT seq, name, due_at FROM postroom.messages
        WHERE due_at IS NOT NULL AND seq > (SELECT max(seq) FROM postroom.delayed_messages)""",
        f"""{copies} INSERT INTO postroom.process_states
            (collection, id, revision, version, status, correlation_id, updated_at, data)
        SELECT collection, id || n, n, version, status, correlation_id, updated_at, data
        FROM postroom.process_states, copies""",
    ):
        sql(url, statement)
    for table in ("delayed_messages", "process_states"):
        assert sql(url, f"SELECT count(*) FROM postroom.{table}") == [(100_000,)]
    assert 0 < await cost() < alone * 1.5


@pytest.mark.parametrize("url", ["postgres"], indirect=True)
async def test_a_tick_reads_a_cursor_once_for_all_its_messages(app, url, work_done):
    """While an old snapshot is open, each read passes all the cursor's dead versions."""
    async with app.connect(url) as bus:
        await bus.send_all(Noted() for _ in range(CROWD))
        await bus.drain()
    reads = await work_done(
        "SELECT seq_scan + idx_scan FROM pg_stat_user_tables WHERE relname = 'routing_cursors'"
    )
    assert 0 < reads < CROWD / 2


async def test_postgres_compiles_no_query_of_the_bus(app, postgres_url):
    """Where estimates are high, compiling costs far more than any look-up."""
    async with app.connect(postgres_url):
        with direct(postgres_url) as connection:
            connection.execute(
                "ALTER TABLE postroom.worker_leases ADD jit text DEFAULT current_setting('jit')"
            )
            async with app.run(postgres_url):
                assert connection.execute("SELECT jit FROM postroom.worker_leases").fetchall() == [("off",)]


async def _has_backlog(bus, size):
    return (await bus.admin.status()).backlog == size


async def test_the_line_behind_a_hot_key_adds_nothing(app, url, work_done):
    async def cost(key, tail):
        """Of one stretch of the line less that of a shorter one. Dead letters mark where each starts."""
        stretches = [[Job(0, [key])] * length for length in (1, 1, 1 + 2 * CALLS)]
        stop = Job(-1, [key])
        async with app.connect(url) as bus:
            sent = [await bus.send_all([stop, *stretch]) for stretch in stretches]
            await bus.send_all([stop] * tail)
            await bus.drain()
            marks = [(await bus.admin.trace(receipts[0]))[0].id for receipts in sent]
        costs = []
        for mark, receipts in zip(marks, sent, strict=True):
            before = await work_done()
            async with app.run(url) as bus:
                await bus.wait(receipts[0])
                await bus.admin.discard(mark)
                await bus.wait(receipts[-1])
            costs.append(await work_done() - before)
        return costs[2] - costs[1]

    short = await cost("short", 1)
    assert 0 < await cost("long", CROWD) < short * LEEWAY
