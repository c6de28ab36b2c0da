"""G6: on PostgreSQL, a machine whose clock is wrong changes neither a lease nor a due time.

SQLite has no clock but the machine's, so there is no skew to test.
"""

import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from postroom import Context, Retry, RoutingSlip
from tests.support import eventually
from tests.support.apps import service
from tests.support.apps.service import Work
from tests.support.bus import Job, direct, outlast
from tests.support.fleet import Fleet
from tests.support.slips import Parcel, Picked, Shop, ending
from tests.support.timings import set_timings

HOUR = 3600
both_ways = pytest.mark.parametrize("skew", [HOUR, -HOUR], ids=["ahead", "behind"])


@contextmanager
def skewed(seconds):
    with time_machine.travel(datetime.fromtimestamp(time.time() + seconds, UTC)):
        yield


def server_time(url):
    with direct(url) as connection:
        return connection.execute("SELECT clock_timestamp()").fetchone()[0]


def is_near(moment, expected):
    return abs((moment - expected).total_seconds()) < HOUR / 10


async def test_a_worker_that_is_ahead_or_behind_steals_nothing_and_loses_nothing(
    postgres_url, spawn, tmp_path, monkeypatch
):
    fleet, lease = Fleet(postgres_url, spawn, tmp_path), 2
    monkeypatch.chdir(tmp_path)
    [other] = await fleet.start(lease=lease, concurrency=1)
    async with service.app.connect(postgres_url) as sender:
        theirs = await sender.send(Work(1, gated=True))
        await fleet.has_started(1)
    with time_machine.travel(datetime.fromtimestamp(time.time() + 2 * lease, UTC)) as clock:
        async with service.app.run(postgres_url, lease=lease) as bus:
            ours = await bus.send(Work(2, gated=True))
            await fleet.has_started(2)
            await outlast(lease * 1.3)
            clock.shift(-4 * lease)
            await outlast(lease * 1.3)
            fleet.open_gate()
            assert (await bus.wait(theirs)).result == other.pid != (await bus.wait(ours)).result
    assert [line.n for line in fleet.journal("start")] == [1, 2]


@both_ways
async def test_delays_times_and_backoffs_pass_on_the_databases_clock(app, postgres_url, skew):
    seen = []

    @app.handler(retry=Retry(2, delay=0.05))
    async def job(command: Job, ctx: Context):
        assert ctx.attempt == 2
        seen.append(command.n)

    with skewed(skew):
        async with app.run(postgres_url) as bus:
            await bus.send(Job(0), delay=HOUR / 2)
            await bus.send(Job(1), at=server_time(postgres_url) + timedelta(seconds=HOUR / 2))
            await bus.call(Job(2), delay=0.05, timeout=30)
            await bus.call(Job(3), at=server_time(postgres_url), timeout=30)
            await bus.drain()
    assert seen == [2, 3]


@both_ways
async def test_envelopes_contexts_and_ages_tell_the_databases_time(app, postgres_url, skew):
    times = []

    @app.handler
    async def job(command: Job, ctx: Context):
        times.extend([ctx.now, ctx.envelope.created_at])

    with skewed(skew):
        async with app.connect(postgres_url) as bus:
            await bus.send(Job())
            [status] = (await bus.admin.status()).handlers
            await bus.drain()
    assert status.oldest_age < HOUR / 10
    assert [is_near(each, server_time(postgres_url)) for each in times] == [True, True]


@both_ways
async def test_a_clock_that_is_set_while_the_bus_runs_is_corrected(app, postgres_url, skew):
    set_timings(app, clock_sync_interval=0.05)

    @app.handler
    async def job(command: Job, ctx: Context) -> float:
        return ctx.now.timestamp()

    async def tells_the_time():
        now = datetime.fromtimestamp((await bus.wait(await bus.send(Job()))).result, UTC)
        return is_near(now, server_time(postgres_url))

    async with app.run(postgres_url) as bus:
        with skewed(skew):
            await eventually(tells_the_time, interval=0.05)


@both_ways
@pytest.mark.parametrize("wrong", ["worker", "person"])
async def test_a_work_items_deadline_is_neither_cut_short_nor_drawn_out(postgres_url, skew, wrong):
    app = Shop()
    pick = app.pick(deadline=HOUR / 2)
    with skewed(skew if wrong == "worker" else 0):
        async with app.connect(postgres_url) as bus:
            receipt = await bus.slips.start(Parcel(), RoutingSlip([pick]))
            assert await ending(bus, receipt) == ("held", ["pick"])
    with skewed(skew if wrong == "person" else 0):
        async with app.connect(postgres_url) as bus:
            [item] = await bus.worklist.find()
            assert is_near(item.deadline, server_time(postgres_url) + timedelta(seconds=HOUR / 2))
            await bus.worklist.complete(item.id, Picked("7"), actor="picker")
            assert await ending(bus, receipt) == ("completed", ["pick", "bin 7"])


@both_ways
async def test_a_delayed_slip_keeps_its_start_when_revised_and_ends_when_withdrawn(postgres_url, skew):
    app = Shop()
    a, b = app.steps("ab")
    async with app.connect(postgres_url) as bus:
        withdrawn = await bus.slips.start(Parcel(), RoutingSlip([a]), delay=HOUR / 2)
    with skewed(skew):
        async with app.connect(postgres_url) as bus:
            revised = await bus.slips.start(Parcel(), RoutingSlip([a]), delay=HOUR / 2)
            await bus.slips.revise(revised.id, [b])
            assert await bus.cancel(withdrawn)
            assert await ending(bus, withdrawn) == ("failed", [])
            assert await ending(bus, revised) == ("running", [])
