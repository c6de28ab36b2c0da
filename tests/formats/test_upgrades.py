"""`postroom migrate` keeps all work, and a process of another format can do no harm."""

import asyncio
import json
import os
import re
import signal
from subprocess import PIPE

import psycopg
import pytest

from postroom import ConfigurationError
from postroom.demo.orders import make_up_orders
from postroom.storage.migrations import FORMAT
from postroom.storage.opening import open_as_found
from tests.formats import writers
from tests.formats.fixtures import Fixtures, contents, schema
from tests.support import eventually, wait_until
from tests.support.bus import Job, direct, is_sqlite, sql
from tests.support.serial import serial_loop

pytestmark = pytest.mark.no_schema

KILLED_BEFORE_THE_END = """
import asyncio, os, sys
from postroom.storage.opening import open_as_found

async def main():
    async with open_as_found(sys.argv[1]) as (database, _):
        await database.migrate(lambda step: "Recording" in step and os.kill(os.getpid(), 9))

asyncio.run(main())
"""


def migrate(spawn, url):
    """Runs the command, and returns the progress that it showed."""
    process = spawn("-m", "postroom", "migrate", "postroom.demo:app", "--db", url, stdout=PIPE, stderr=PIPE)
    out, err = process.communicate()
    assert f"is now at storage format {FORMAT}" in out, err
    return err


def raise_format(url):
    """Does what the next release's migration will."""
    with direct(url) as connection:
        if is_sqlite(url):
            connection.execute(f"INSERT INTO postroom_migrations VALUES ({FORMAT + 1})")
        else:
            connection.execute(
                f"ALTER TABLE postroom.format_{FORMAT} RENAME TO format_{FORMAT + 1};"
                f"INSERT INTO postroom.migrations VALUES ({FORMAT + 1})"
            )


def test_a_demo_that_release_1_left_half_done_ends_with_the_right_totals(
    url, spawn, spawn_release_1, tmp_path
):
    orders = make_up_orders(40)
    lines = [
        f"{n},{line.sku},{line.quantity},{line.price}" for n, o in enumerate(orders, 1) for line in o.lines
    ]
    (tmp_path / "orders.csv").write_text("\n".join(["InvoiceNo,StockCode,Quantity,UnitPrice", *lines]))
    demo = "-m", "postroom", "demo", "--orders", tmp_path / "orders.csv", "--stock", 30, "--db", url, "--json"
    expected, _, _ = serial_loop(orders, 30)

    def count(name):
        if not schema(url):
            return 0
        return sql(url, f"SELECT count(*) FROM postroom.messages WHERE name = '{name}'")[0][0]

    old = spawn_release_1(*demo)
    wait_until(lambda: count("PaymentCompleted"), timeout=120)
    os.killpg(old.pid, signal.SIGKILL)
    old.wait()
    assert count("OrderShipped") < expected.shipped

    assert re.search(r"^\[\d/\d+\] Renaming tables", migrate(spawn, url), re.MULTILINE)
    totals = json.loads(spawn(*demo, stdout=PIPE).communicate()[0])
    assert float(totals.pop("billed")) == float(expected.billed)
    counts = {name: getattr(expected, name) for name in ("accepted", "rejected", "units", "shipped")}
    assert totals == {"orders": 40, "skipped": 0, **counts}
    assert expected.rejected and count("OrderShipped") == expected.shipped


async def test_the_printed_sql_migrates_too(url, spawn):
    Fixtures(1).copy_to(url)
    command = "-m", "postroom", "migrate", "postroom.demo:app", "--db", url, "--sql"
    script, _ = spawn(*command, stdout=PIPE).communicate()
    with direct(url) as connection:
        (connection.executescript if is_sqlite(url) else connection.execute)(script)
    async with open_as_found(url) as (database, found):
        assert (found, database.missing_steps(found)) == (FORMAT, [])


async def test_a_killed_migration_changes_nothing(url, spawn):
    Fixtures(1).copy_to(url)
    before = schema(url), contents(url)
    assert spawn("-c", KILLED_BEFORE_THE_END, url).wait() == -signal.SIGKILL
    assert (schema(url), contents(url)) == before
    async with open_as_found(url) as (database, found):
        await database.migrate()
        assert (found, await database.format()) == (1, FORMAT)


async def test_a_busy_process_of_release_1_lets_the_migration_in_and_then_writes_nothing(
    url, spawn_release_1
):
    old = spawn_release_1("-m", writers.__name__, url, stdin=PIPE, stdout=PIPE)
    assert old.stdout.readline() == "busy\n"
    async with open_as_found(url) as (database, _):
        await database.migrate()
    migrated = contents(url)
    report = json.loads(old.communicate("\n")[0])
    assert [name for name, error in report["errors"].items() if not error] == []
    # A slip's cancellation makes this write last, so the migration may come just before it.
    with pytest.raises(Exception, match="due_at"):
        sql(url, "UPDATE postroom.deliveries SET state = 'retrying', due_at = created_at")
    assert contents(url) == migrated

    async with writers.app.run(url) as bus:
        await bus.drain()
        assert {(await bus.outcome(id)).status for id in report["sent"]} == {"done"}
        total = len(report["sent"]) + 1
        assert sum([(await bus.streams.load(writers.Counter, key)).total for key in "abcd"]) == total
        assert sum(each.total for each in await bus.views.find(writers.Total)) == total
    assert [len(sql(url, f"SELECT * FROM {table}")) for table in ("notes", "projected")] == [total, total]


async def test_the_migration_yields_to_a_transaction_that_locks_in_the_other_order(postgres_url):
    Fixtures(1).copy_to(postgres_url)
    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'postroom.workers'::regclass"
    async with open_as_found(postgres_url) as (database, _):
        with direct(postgres_url) as other:
            other.execute("BEGIN; SELECT FROM postroom.workers")
            migrating = asyncio.create_task(database.migrate())
            await eventually(lambda: other.execute(waiting).fetchall())
            other.execute("SELECT FROM postroom.messages, postroom.actions, postroom.deliveries; COMMIT")
        await migrating
        assert await database.format() == FORMAT


async def test_the_users_own_views_and_triggers_outlive_the_migration(url):
    Fixtures(1).copy_to(url)
    sql(
        url,
        "CREATE VIEW recent AS SELECT name, created_at, CAST(payload AS text), seq FROM postroom.messages",
    )
    sql(url, "CREATE VIEW audit AS SELECT action, subject, actor, done_at FROM postroom.actions")
    if is_sqlite(url):
        sql(url, "CREATE VIEW broken AS SELECT * FROM gone")
        sql(url, "CREATE TRIGGER dangling AFTER DELETE ON ledger BEGIN DELETE FROM gone; END")

    def own():
        definitions = "SELECT sql FROM sqlite_master WHERE tbl_name NOT GLOB 'postroom_*'"
        return [sql(url, each) for each in ("SELECT * FROM recent", "SELECT * FROM audit")] + (
            sql(url, definitions) if is_sqlite(url) else []
        )

    before = own()
    async with open_as_found(url) as (database, _):
        await database.migrate()
    assert all(before) and own() == before


async def test_under_a_later_format_every_write_is_refused_and_the_worker_stops(url, caplog):
    async with writers.running(url) as (bus, try_writes):
        raise_format(url)
        before = contents(url)
        for name, error in (await try_writes()).items():
            assert isinstance(error, ConfigurationError), name
            assert re.search("Upgrade postroom|Install a newer release", str(error)), name
        await eventually(lambda: "The worker stops" in caplog.text)
        with pytest.raises(ConfigurationError, match="Upgrade postroom"):
            await bus.drain()
    assert contents(url) == before


async def test_a_handlers_transaction_that_a_migration_overtakes_rolls_back(app, postgres_url, gate, caplog):
    """On SQLite it holds the write lock, so the migration waits for it."""

    @app.handler
    async def job(command: Job, db: psycopg.AsyncConnection):
        await db.execute("INSERT INTO notes VALUES (1)")
        await gate.hold("job")

    sql(postgres_url, "CREATE TABLE notes (n integer)")
    async with app.run(postgres_url) as bus:
        await bus.send(Job())
        await gate.reached_by("job")
        raise_format(postgres_url)
        before = contents(postgres_url)
        gate.lift()
        await eventually(lambda: "The worker stops" in caplog.text)
    assert contents(postgres_url) == before
    assert sql(postgres_url, "SELECT * FROM notes") == []


@pytest.mark.parametrize("options", [(), ("--processes", 2)])
def test_the_worker_command_exits_under_a_later_format(sqlite_url, spawn, options):
    worker = spawn("-m", "postroom", "worker", "postroom.demo:app", "--db", sqlite_url, *options, stderr=PIPE)
    assert "is running" in worker.stderr.readline()
    raise_format(sqlite_url)
    assert re.search("Upgrade postroom|Install a newer release", worker.stderr.read().splitlines()[-1])
    assert worker.wait() != 0
