"""G4 and G5: no event is skipped, whatever the order of commits, and nobody's transaction stalls others."""

import asyncio
import subprocess

import pytest

from postroom import App, Context
from tests.support import eventually
from tests.support.bus import Entered, Job, Ledger, Noted, direct, entries, is_sqlite


@pytest.fixture
def seen(app):
    numbers = []

    @app.handler(keys=["reader"])
    async def read(event: Noted):
        numbers.append(event.n)

    return numbers


async def test_g4_a_reader_gets_all_that_many_writers_commit_each_writers_in_order(app, url, seen):
    async def write(first):
        async with App("till").connect(url) as till:
            for n in range(first, 120, 4):
                await till.publish(Noted(n))

    async with app.run(url) as bus, app.run(url):
        await asyncio.gather(*map(write, range(4)))
        await bus.drain()
    for first in range(4):
        assert [n for n in seen if n % 4 == first] == list(range(first, 120, 4))


async def test_g4_g5_a_commit_that_hangs_blocks_nobody_and_is_not_skipped(app, postgres_url, seen):
    async with app.run(postgres_url) as bus, App("till").connect(postgres_url) as till:
        with direct(postgres_url) as connection:
            connection.execute("""
                CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$ BEGIN
                    PERFORM pg_advisory_xact_lock(1); RETURN NULL;
                END $$;
                CREATE CONSTRAINT TRIGGER hang AFTER INSERT ON postroom.messages INITIALLY DEFERRED
                FOR EACH ROW WHEN (NEW.id = 'slow') EXECUTE FUNCTION hang();
                SELECT pg_advisory_lock(1)""")
            slow = asyncio.create_task(till.publish(Noted(0), id="slow"))
            blocked = "SELECT 1 FROM pg_stat_activity WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))"
            await eventually(lambda: connection.execute(blocked).fetchall())
            for n in (1, 2, 3):
                await bus.wait(await bus.publish(Noted(n)))
            assert not slow.done()
        await bus.wait(await slow)
    assert seen == [1, 2, 3, 0]


async def test_g5_an_open_transaction_that_holds_an_id_blocks_only_that_id(app, postgres_url, seen):
    async with app.run(postgres_url) as bus:
        with direct(postgres_url) as connection:
            connection.execute("""
                BEGIN ISOLATION LEVEL REPEATABLE READ;
                INSERT INTO postroom.messages (id, name, version, kind, size, created_at, correlation_id)
                VALUES ('0', 'Noted', 1, 'event', 0, now(), '0')""")
            rival, *others = [asyncio.create_task(bus.publish(Noted(n), id=str(n))) for n in range(5)]
            for each in others:
                await bus.wait(await each)
            assert not rival.done()
        await bus.wait(await rival)
    assert (sorted(seen[:4]), seen[4:]) == ([1, 2, 3, 4], [0])


async def test_g4_nothing_waits_for_the_numbers_that_a_sequence_jumps_over(app, postgres_url, seen):
    async with app.run(postgres_url) as bus:
        for n in range(2):
            await bus.wait(await bus.publish(Noted(n)))
            with direct(postgres_url) as connection:
                connection.execute("""
                    SELECT setval(name, nextval(name) + 5000000000)
                    FROM pg_sequences, concat('postroom.', sequencename) AS name
                    WHERE schemaname = 'postroom'""")
        await bus.wait(await bus.publish(Noted(2)))
    assert seen == [0, 1, 2]


def restore_elsewhere(url, request):
    if is_sqlite(url):
        copy = f"{url}.restored"
        with direct(url) as source, direct(copy) as target:
            target.executescript("\n".join(source.iterdump()))
        return copy
    cluster = request.getfixturevalue("cluster")  # its transaction ids start afresh
    dump = subprocess.run([cluster.binaries / "pg_dump", "--no-owner", url], capture_output=True, check=True)
    psql = [cluster.binaries / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", cluster.url]
    subprocess.run(psql, input=dump.stdout, capture_output=True, check=True)
    return cluster.url


async def test_g4_work_at_every_stage_goes_on_after_a_dump_and_restore(app, url, seen, request):
    @app.handler(keys=["reader"])
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, "l")).emit(Entered(command.n))

    async with app.connect(url) as bus:
        await bus.send_all([Noted(0), Job(0)])
        await bus.drain()
        await bus.admin.pause("shop.read")
        await bus.send_all([Noted(1), Job(1)])
        await bus.drain()
        await bus.admin.resume("shop.read")
        await bus.send_all([Noted(2), Job(2)])

    async with app.connect(restore_elsewhere(url, request)) as bus:
        await bus.send_all([Noted(3), Job(3)])
        await bus.drain()
        assert seen == await entries(bus, "l") == [0, 1, 2, 3]
