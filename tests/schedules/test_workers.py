"""Several workers, kills and deploys."""

import signal
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from postroom import App, Conflict
from postroom.admin.erasure.requests import PendingErasures
from postroom.schedules.stalls import LostTimers
from postroom.testing import Harness
from tests.schedules import ticker
from tests.support import eventually
from tests.support.bus import Noted, sql
from tests.support.timings import set_timings

START = datetime(2030, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)


def release(n=None, **when):
    app = App("shop")
    set_timings(app, schedule_interval=0.05)
    if when:
        app.schedule("a", Noted(n), missed="all", **when)
    return app


def due_times(url):
    ids = sql(url, "SELECT id FROM postroom.messages WHERE name = 'Noted' ORDER BY seq")
    return [datetime.fromisoformat(id.rpartition("@")[2]) for (id,) in ids]


async def test_racing_workers_that_are_killed_send_each_due_time_once(url, spawn):
    doomed = [spawn("-m", "tests.schedules.ticker", url, moment) for moment in ("before", "after")]
    await eventually(lambda: all(each.poll() is not None for each in doomed), timeout=60)
    assert [each.returncode for each in doomed] == [-signal.SIGKILL] * 2
    async with AsyncExitStack() as stack:
        buses = [await stack.enter_async_context(ticker.app.run(url, lease=1)) for _ in range(3)]
        goal = datetime.now(UTC) + timedelta(seconds=0.3)
        await eventually(lambda: due_times(url)[-1] > goal, timeout=60, interval=0.1)
        assert (await buses[0].schedules.get("often")).missed == 0
    assert {later - earlier for earlier, later in pairwise(due_times(url))} == {timedelta(seconds=0.05)}
    assert sql(url, "SELECT count(*) FROM postroom.outcomes WHERE state <> 'done' OR attempts > 1") == [(0,)]


async def test_the_live_worker_that_started_last_holds(url):
    async def is_due_in(days):
        record = await old.schedules.get("a")
        return round((record.next_at - datetime.now(UTC)) / timedelta(days=1)) == days

    async with release(1, every=timedelta(days=1)).run(url) as old:
        async with release(2, every=timedelta(days=9)).run(url), release().run(url) as lacking:
            assert await is_due_in(9)
            with pytest.raises(Conflict, match="is declared"):
                await lacking.schedules.delete("a")
            # The old worker loses its lease. The next one does not make it the newer worker.
            first = (await old.admin.status()).workers[0].id
            sql(url, f"DELETE FROM postroom.worker_leases WHERE id = '{first}'")
            await eventually(lambda: first not in str(sql(url, "SELECT data FROM postroom.process_states")))
            await eventually(
                lambda: str(sql(url, "SELECT data FROM postroom.process_states")).count("worker") == 2
            )
            assert await is_due_in(9)
        await eventually(lambda: is_due_in(1))


async def test_due_times_from_before_a_deploy_keep_their_definition(url):
    async with Harness(release(1, every=HOUR), url=url, start=START):
        pass
    async with Harness(release(2, cron="15 * * * *"), url=url, start=START + 2.5 * HOUR) as harness:
        await harness.advance(HOUR)
    assert harness.messages(Noted) == [Noted(1), Noted(1), Noted(2)]
    assert [(each - START) / HOUR for each in due_times(url)] == [1, 2, 3.25]


async def test_a_declared_schedule_runs_only_while_a_worker_has_it(url):
    async with release(1, every=HOUR).connect(url) as bus:
        assert await bus.schedules.find() == []
    async with Harness(release(1, every=HOUR), url=url, start=START):
        pass
    async with Harness(release(), url=url, start=START) as harness:
        await harness.advance(2.5 * HOUR)
        assert (harness.messages(Noted), (await harness.schedules.get("a")).next_at) == ([], None)
        assert (await harness.admin.status()).stalled_schedules == {}
    async with Harness(release(1, every=HOUR), url=url, start=START + 2.5 * HOUR) as harness:
        assert harness.messages(Noted) == [Noted(1)] * 2
    async with release().connect(url) as bus:
        await bus.schedules.delete("a")
        assert await bus.schedules.find() == []


def test_an_app_that_declares_none_only_looks_for_lost_timers():
    assert [type(each) for each in release()._wire().services] == [PendingErasures, LostTimers]
