"""A cursor or a subscription that is kept over a restore goes on rightly, or is refused."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import pytest

from postroom import App, Event, NotFound
from postroom.admin.history import read_history
from postroom.storage.log import read_log
from tests.support.bus import Job, direct, is_sqlite, sql


@dataclass
class Restored(Event):
    """Its name is no other test's, as a stream of all events picks classes by name."""

    n: int = 0


async def publish(bus, *numbers):
    """Returns the position of the last."""
    stream = bus.events(Restored)
    await bus.send_all(map(Restored, numbers))
    return [await anext(stream) for _ in numbers][-1].position


def go_back(url, position):
    """Leaves the log and its sequence as a backup that ended at `position` has them."""
    sql(url, f"DELETE FROM postroom.log WHERE position > {position}")
    if is_sqlite(url):
        sql(url, f"UPDATE sqlite_sequence SET seq = {position} WHERE name = 'postroom_log'")
    else:
        sql(url, f"SELECT setval('postroom.positions', {position})")
        sql(url, "UPDATE postroom.server_epoch SET server = 'the one that was dumped'")


async def test_a_lost_cursor_is_refused_with_the_one_to_go_on_from(url):
    async with App("shop").connect(url) as bus:
        kept = await publish(bus, 0)
        lost = await publish(bus, -1, -2)
    go_back(url, kept)

    async with App("shop").connect(url) as bus:
        assert lost < await publish(bus, 1, 2, 3) < 2**53
        with pytest.raises(NotFound, match="from before a restore") as refusal:
            await anext(bus.events(Restored, cursor=lost))

        assert re.search(r"cursor=(\d+)", str(refusal.value))[1] == str(kept)
        for kinds in [Restored], []:
            stream = bus.events(*kinds, cursor=kept)
            assert [(await anext(stream)).envelope.name for _ in range(3)] == ["Restored"] * 3
        assert sum((await read_history(bus._runtime.database, 60)).sent) == 4


async def test_a_timer_that_fires_first_after_a_restore_gets_no_lost_position(url):
    async with App("shop").connect(url) as bus:
        kept = await publish(bus, 0)
        lost = await publish(bus, -1)
        await bus.publish(Restored(1), delay=1000)
    go_back(url, kept)
    sql(url, "UPDATE postroom.delayed_messages SET due_at = '2000-01-01 00:00:00.000000+00:00'")

    async with App("shop").run(url) as bus:
        assert (await anext(bus.events(Restored, cursor=kept))).position > lost


async def test_a_page_of_the_log_spans_many_gaps(url):
    for n in range(3):
        async with App("shop").connect(url) as bus:
            head = await publish(bus, n)
        go_back(url, head)

    async with App("shop").connect(url) as bus:
        assert len((await read_log(bus._runtime.database, None, 0, head)).events) == 3


async def test_a_pruned_end_of_the_log_is_not_lost(url):
    app = App("shop")

    @app.handler
    async def job(command: Job):
        pass

    async with app.run(url) as bus:
        await bus.call(Job())
        stream = bus.events(Restored)
        assert await bus.admin.prune(older_than=0) == 2
        async with app.connect(url) as other:
            await other.publish(Restored(1))
        assert (await anext(stream)).event.n == 1


@pytest.mark.parametrize("count", [1, 5])
async def test_a_live_subscription_notices_a_restore_under_it(sqlite_url, count):
    async with App("shop").connect(sqlite_url) as bus:
        await publish(bus, 0)
        with direct(sqlite_url) as live, closing(sqlite3.connect(":memory:")) as backup:
            live.backup(backup)
            stream = bus.events(Restored)
            await bus.send_all([Restored(-1), Restored(-2)])
            assert [(await anext(stream)).event.n for _ in range(2)] == [-1, -2]
            backup.backup(live)
        await bus.send_all(map(Restored, range(count)))

        with pytest.raises(NotFound, match="from before a restore"):
            await anext(stream)
