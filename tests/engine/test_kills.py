"""G2: kill -9 in a saga, and in the middle of a long save."""

import signal

import pytest

from postroom import App
from tests.engine import checkout
from tests.engine.checkout import PRICE, Checkout, Paid, Placed
from tests.support import eventually
from tests.support.bus import Entered, Ledger, direct, entries, is_sqlite
from tests.support.fleet import exit_code

SAVER = """
import asyncio, os, signal, sqlite3, sys
from functools import partial
from postroom import App, Context
from tests.support.bus import Entered, Job, Ledger

class Fatal(sqlite3.Connection):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.create_function("die", 0, lambda: os.kill(os.getpid(), signal.SIGKILL))
        self.execute("PRAGMA cache_size = 10")  # so that the unfinished transaction reaches the disk

sqlite3.connect = partial(sqlite3.connect, factory=Fatal)
app = App("saver")

@app.handler
async def save(job: Job, ctx: Context):
    ledger = await ctx.load(Ledger, "long")
    for n in range(2000):
        ledger.emit(Entered(n))

async def main(url, way):
    async with app.run(url, lease=0.3) as bus:
        if way == "handler":
            await bus.call(Job())
        else:
            async with bus.streams.edit(Ledger, "long") as ledger:
                for n in range(2000):
                    ledger.emit(Entered(n))

asyncio.run(main(*sys.argv[1:]))
"""


async def test_a_saga_whose_workers_are_killed_at_each_step_takes_each_once(url, spawn, tmp_path):
    moments = ["placed committed", "paid", "shipped committed", "overdue"]
    orders = range(6)
    async with checkout.app.connect(url) as bus:
        for n in orders:  # every second payment comes early, and is parked
            await bus.send_all([Paid(n), Placed(n)] if n % 2 else [Placed(n), Paid(n)])
        for _ in moments:
            worker = spawn("-m", "tests.engine.checkout", url, *moments, cwd=tmp_path)
            assert await exit_code(worker) == -signal.SIGKILL
        assert all((tmp_path / moment).exists() for moment in moments)

        async def all_have_ended():
            await bus.drain(timeout=60)
            return await bus.admin.dead_letters() or not await bus.sagas.find(Checkout, completed=False)

        await eventually(all_have_ended)
        assert await bus.admin.dead_letters() == []
        assert [(each.state, each.completed) for each in await bus.sagas.find(Checkout)] == [
            (Checkout(["placed", "paid", "shipped", "overdue"], PRICE), True) for _ in orders
        ]
        assert sorted(await entries(bus, "dock")) == list(orders)
    with direct(url) as connection:
        timers = "postroom_delayed_messages" if is_sqlite(url) else "postroom.delayed_messages"
        assert connection.execute(f"SELECT count(*) FROM {timers}").fetchone() == (0,)


async def kill_at_event_1500(url, start):
    """A trigger finds the moment. PostgreSQL's runs on, since the server has the whole statement by then."""
    when = "FOR EACH ROW WHEN (NEW.stream_version = 1500)"
    with direct(url) as connection:
        if is_sqlite(url):
            connection.execute(
                f"CREATE TRIGGER halt AFTER INSERT ON postroom_messages {when} BEGIN SELECT die(); END"
            )
            assert await exit_code(start()) == -signal.SIGKILL
            connection.execute("DROP TRIGGER halt")
            return
        connection.execute(f"""
            CREATE FUNCTION halt() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$ BEGIN
                PERFORM pg_advisory_xact_lock(1); RETURN NEW;
            END $$;
            CREATE TRIGGER halt BEFORE INSERT ON postroom.messages {when} EXECUTE FUNCTION halt();
            SELECT pg_advisory_lock(1)""")
        saver = start()
        blocked = "SELECT 1 FROM pg_stat_activity WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))"
        await eventually(lambda: connection.execute(blocked).fetchall())
        saver.kill()
        await exit_code(saver)
        connection.execute("SELECT pg_advisory_unlock(1)")
        connection.execute("DROP TRIGGER halt ON postroom.messages")  # waits for that statement's end


@pytest.mark.parametrize("way", ["handler", "edit"])
async def test_of_2000_events_saved_together_all_or_none_survive_a_kill(url, spawn, way):
    async with App("reader").connect(url):
        pass
    await kill_at_event_1500(url, lambda: spawn("-c", SAVER, url, way))
    async with App("reader").connect(url) as bus:
        saved = await entries(bus, "long")
        assert saved in ([], list(range(2000)))
        async with bus.streams.edit(Ledger, "long") as ledger:
            ledger.emit(Entered(-1))
        assert await entries(bus, "long") == [*saved, -1]
