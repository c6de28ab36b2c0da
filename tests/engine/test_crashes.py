"""G1, G2, G5, G6 and G7 with processes that are killed or frozen."""

import os
import signal
import time

from postroom import App
from tests.support import eventually
from tests.support.apps import service
from tests.support.apps.service import Work
from tests.support.bus import Entered, Job, direct, entries, outlast, writes_locked
from tests.support.fleet import exit_code

LEASE = 0.5
SENDER = """
import asyncio, os, signal, sys
from postroom import App
from tests.support.bus import Job

async def main():
    async with App("till").connect(sys.argv[1]) as bus:
        await asyncio.gather(*(bus.send(Job(n)) for n in range(20)))
        os.kill(os.getpid(), signal.SIGKILL)

asyncio.run(main())
"""


async def test_g1_what_send_returned_for_survives_kill_9(app, url, spawn):
    seen = []

    @app.handler
    async def job(command: Job):
        seen.append(command.n)

    assert await exit_code(spawn("-c", SENDER, url)) == -signal.SIGKILL
    async with app.connect(url) as bus:
        await bus.drain()
    assert sorted(seen) == list(range(20))


async def test_g1_sqlite_syncs_every_commit(app, sqlite_url, sqlite_connections):
    async with app.connect(sqlite_url) as bus:
        await bus.send(Job())
        writers = [each for each in sqlite_connections if each.total_changes]
        assert {each.execute("PRAGMA synchronous").fetchone() for each in writers} == {(2,)}


async def test_g1_postgres_commits_synchronously_where_the_default_is_not_to(postgres_url):
    async with App("till").connect(postgres_url):
        pass
    with direct(postgres_url) as connection:
        connection.execute(f"ALTER DATABASE {connection.info.dbname} SET synchronous_commit = off")
        connection.execute("""
            CREATE TABLE settings (value text);
            CREATE FUNCTION spy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                INSERT INTO public.settings VALUES (current_setting('synchronous_commit')); RETURN NULL;
            END $$;
            CREATE CONSTRAINT TRIGGER spy AFTER INSERT ON postroom.messages
            INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION spy()""")
        async with App("till").connect(postgres_url) as bus:
            await bus.send(Job())
        assert connection.execute("TABLE settings").fetchall() == [("on",)]


async def test_g2_work_killed_midway_commits_once_and_in_order(fleet):
    async with service.app.connect(fleet.url) as bus:
        await bus.send_all(Work(n, [f"k{n % 5}"], gated=n == 77) for n in range(150))
        for progress in (20, 70):
            [worker] = await fleet.start(lease=LEASE)
            await fleet.has_started(progress)
            worker.kill()
            await exit_code(worker)
        fleet.open_gate()
        await fleet.finish(bus)
        for k in range(5):
            assert await entries(bus, f"k{k}") == list(range(k, 150, 5))
        assert [await entries(bus, f"noted {n}") for n in range(150)] == [[n] for n in range(150)]


async def test_g6_a_killed_workers_delivery_runs_elsewhere_for_free(fleet):
    [first] = await fleet.start(lease=LEASE)
    async with service.app.connect(fleet.url) as bus:
        receipt = await bus.send(Work(1, ["k"], gated=True))
        await fleet.has_started(1)
        first.kill()
        await exit_code(first)
        fleet.open_gate()
        await fleet.finish(bus)  # a drain alone is enough to take it over
        assert (await bus.outcome(receipt)).result == os.getpid()
        assert [record.attempts for record in await bus.admin.trace(receipt)] == [1, 1]


def freeze(process, url):
    """On SQLite a process that froze with the write lock would keep it, so take the lock first."""
    with writes_locked(url):
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)


async def test_g5_g6_a_frozen_worker_is_replaced_and_cannot_commit_when_it_wakes(fleet):
    [frozen] = await fleet.start(lease=LEASE)
    async with service.app.connect(fleet.url) as bus:
        receipt = await bus.send(Work(1, gated=True))  # no ledger, whose version would also stop it
        await fleet.has_started(1)
        freeze(frozen, fleet.url)
        [heir] = await fleet.start(lease=LEASE * 2)
        await eventually(lambda: heir.pid in {line.pid for line in fleet.journal("start")})

        # It wakes while the delivery is unfinished, so that only the fence stands in its way.
        fleet.open_gate(frozen)
        frozen.send_signal(signal.SIGCONT)

        async def it_has_joined_again():
            return {each.pid for each in (await bus.admin.status()).workers} == {frozen.pid, heir.pid}

        await eventually(it_has_joined_again)
        fleet.open_gate(heir)
        assert (await bus.wait(receipt, downstream=True)).result == heir.pid
        assert await entries(bus, "noted 1") == [1]

        heir.terminate()
        await exit_code(heir)
        assert await bus.call(Work(2)) == frozen.pid


async def test_g6_a_worker_that_was_frozen_too_gives_the_others_time_to_renew(fleet):
    lease = 1.2
    [other] = await fleet.start(lease=lease)
    async with service.app.connect(fleet.url) as bus:
        receipt = await bus.send(Work(1, gated=True))
        await fleet.has_started(1)
        async with App("bystander").run(fleet.url, lease=lease) as bystander:
            await bystander.wait(await bystander.publish(Entered(0)))
            freeze(other, fleet.url)
            time.sleep(lease * 1.1)  # blocks this loop, as when the whole machine is suspended
            await outlast(lease / 6)
            other.send_signal(signal.SIGCONT)
            fleet.open_gate()
            await bus.wait(receipt)
    assert len(fleet.journal("start")) == 1


async def test_g7_a_delivery_that_kills_its_process_dies_alone(fleet):
    async with service.app.connect(fleet.url) as bus:
        # The neighbours are still running each time that it strikes, until it is a suspect.
        *neighbours, killer = await bus.send_all(
            [Work(1, gated=True), Work(2, gated=True), Work(3, fatal=True)]
        )
        workers = [fleet.launch(lease=LEASE / 2)]

        async def supervise():
            if workers[-1].poll() is not None:
                workers.append(fleet.launch(lease=LEASE / 2))
            if len(workers) > 2:
                fleet.open_gate()
            return all([await bus.outcome(each) for each in (*neighbours, killer)])

        await eventually(supervise, timeout=90)
        [dead] = await bus.admin.dead_letters()
        assert (dead.envelope.id, dead.attempts) == (killer.id, 1)
        assert [(await bus.outcome(each)).status for each in neighbours] == ["done", "done"]
        assert [(await bus.admin.trace(each))[0].attempts for each in neighbours] == [1, 1]
        assert len(workers) == 4
