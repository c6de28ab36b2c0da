"""What must not hold a schedule up, and how one that is held up shows."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from postroom import App, Command, Conflict, Context, Limit
from postroom.admin.metrics import samples_of
from postroom.engine.errors import PermanentFailure
from postroom.schedules import stalls
from postroom.schedules.state import ScheduleState
from postroom.testing import Harness
from tests.support import eventually
from tests.support.bus import ONCE, Job, Noted, sql
from tests.support.timings import set_timings

START = datetime(2030, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
HOURLY = {"every": HOUR, "missed": "all"}


@dataclass
class FormerJob(Command):
    pass


@dataclass
class Stocktake(Command):
    keys: list[str]


@pytest.mark.parametrize("ending", ["cancelled", "dead", "discarded", "pruned"])
async def test_status_names_a_lost_timer_and_a_restart_sets_a_new_one(app, url, ran, ending, monkeypatch):
    def fail(*args, **options):
        raise PermanentFailure("No.")

    async with Harness(app, url=url, start=START, allow_failures=True) as harness:
        await harness.schedules.set("a", Job(), **HOURLY)
        [(timer,)] = sql(url, "SELECT id FROM postroom.messages")
        with pytest.raises(Conflict, match="timer of a schedule"):
            await harness.abort(timer)
        if ending == "cancelled":
            assert await harness.cancel(timer)
        with monkeypatch.context() as patch:
            patch.setattr(ScheduleState, "take_due", fail)
            await harness.advance(1.5 * HOUR)
        if ending in ("discarded", "pruned"):
            await harness.admin.discard((await harness.admin.dead_letters())[0].id)
        if ending == "pruned":
            assert await harness.admin.prune(older_than=0) > 0
        status = await harness.admin.status()
        assert f"its timer, {timer}, failed or was cancelled" in status.stalled_schedules[f"{app.name}/a"]
        gauges = {each.gauge.name: each.value for each in samples_of(status)}
        assert gauges["postroom.schedules.stalled"] == 1
    async with Harness(app, url=url, start=START + 1.5 * HOUR) as harness:
        assert (await harness.admin.status()).stalled_schedules == {}
    assert [each.scheduled_for for each in ran] == [START + HOUR]


async def test_running_workers_mend_lost_timers_past_pages_of_blocked_schedules(app, url, ran, monkeypatch):
    monkeypatch.setattr(stalls, "_PAGE", 2)
    set_timings(app, lost_timer_interval=0.02)
    past = datetime.now(UTC) - 2.6 * HOUR
    async with Harness(app, url=url, start=past) as harness:
        await harness.admin.pause("job")
        for name in "abc":
            await harness.schedules.set(name, Job(), **HOURLY)
        await harness.advance(2.1 * HOUR)
        for name in "xyz":
            await harness.schedules.set(name, Noted(), every=0.4 * HOUR, missed="all")
        for (timer,) in sql(url, "SELECT id FROM postroom.messages ORDER BY seq DESC LIMIT 3"):
            assert await harness.cancel(timer)
    async with app.run(url) as bus, app.run(url):
        count = "SELECT count(*) FROM postroom.messages WHERE name = 'Noted'"
        await eventually(lambda: sql(url, count) == [(3,)])
        await bus.drain()
    assert sql(url, "SELECT count(*) FROM postroom.delayed_messages") == [(6,)]


async def test_a_command_that_was_renamed_without_an_alias_holds_nothing_up(app, url, ran):
    former = App(app.name)
    former.schedule("a", FormerJob(), **HOURLY)
    async with Harness(former, url=url, start=START) as harness:
        await harness.advance(2.5 * HOUR)
        [why] = (await harness.admin.status()).stalled_schedules.values()
        assert "is unfinished, as no live worker knows FormerJob" in why
    app.schedule("a", Job(), **HOURLY)
    async with Harness(app, url=url, start=START + 3.5 * HOUR) as harness:
        await harness.advance(HOUR)
        status = await harness.admin.status()
    assert [each.scheduled_for for each in ran] == [START + 4 * HOUR]
    assert [(each.name, each.count) for each in status.unknown] == [("FormerJob", 3)]
    assert status.stalled_schedules == {}


@pytest.mark.parametrize("dead", ["its own", "behind another"])
async def test_a_dead_letter_that_holds_its_keys_stops_nothing(app, url, dead):
    due, is_broken = [], True

    @app.handler(keys=lambda command: command.keys, retry=ONCE, hold_keys=True)
    async def take_stock(command: Stocktake, ctx: Context):
        if is_broken:
            raise ValueError
        due.append(ctx.envelope.scheduled_for)

    app.schedule("a", Stocktake(["shelf"]), every=HOUR, missed="skip")
    async with Harness(app, url=url, start=START, allow_failures=True) as harness:
        if dead == "behind another":
            await harness.send_all([Stocktake(["bin"]), Stocktake(["bin", "shelf"])])
        await harness.advance(4.5 * HOUR)
        assert (await harness.admin.status()).stalled_schedules == {}
        is_broken = False
        [letter] = await harness.admin.dead_letters()
        await harness.admin.retry(letter.id)
    assert list(filter(None, due)) == [START + n * HOUR for n in (1, 2, 3, 4)]


async def test_a_message_that_waits_for_a_key_of_live_work_holds_its_schedule_up(app, url):
    @app.handler(keys=lambda command: command.keys, name="stock")
    async def take_stock(command: Stocktake):
        pass

    app.schedule("a", Stocktake(["shelf"]), every=HOUR, missed="skip")
    async with Harness(app, url=url, start=START) as harness:
        await harness.admin.pause("stock")
        await harness.send(Stocktake(["shelf"]))
        await harness.advance(3 * HOUR)
        assert (await harness.schedules.get("a")).missed == 2


async def test_schedules_that_were_blocked_once_hide_no_stalled_one(app, url, ran, monkeypatch):
    monkeypatch.setattr(stalls, "_PAGE", 2)
    async with Harness(app, url=url, start=START) as harness:
        await harness.admin.pause("job")
        for name in "abc":
            await harness.schedules.set(name, Job(), every=HOUR, missed="skip")
        await harness.schedules.set("z", FormerJob(), **HOURLY)
        await harness.advance(2 * HOUR + timedelta(seconds=70))
        await harness.admin.resume("job")
        assert list((await harness.admin.status()).stalled_schedules) == [f"{app.name}/z"]
        await harness.advance(60)
        late = await stalls._read_late(harness._runtime.database, harness.now, None)
        assert [each.id for each in late] == [f"{app.name}/z"]


async def test_it_catches_up_at_the_pace_of_messages_that_wait_for_a_slot(app, url):
    """Without the notice of each message's end it would look again only after ten minutes."""
    due = []

    @app.handler(queue="slow")
    async def job(command: Job, ctx: Context):
        due.append(ctx.envelope.scheduled_for)

    async def is_waiting():
        return any("is unfinished" in why for why in (await bus.admin.status()).stalled_schedules.values())

    app.schedule("a", Job(), **HOURLY)
    past = datetime.now(UTC) - 8.5 * HOUR
    async with Harness(app, url=url, start=past):
        pass
    async with app.run(url, queues=["default"], concurrency=1) as bus:
        await eventually(is_waiting)
        async with app.run(url, concurrency=1), asyncio.timeout(30):
            await bus.drain()
    assert due == [past + n * HOUR for n in range(1, 9)]
    assert sql(url, "SELECT count(*) FROM postroom.delayed_messages") == [(1,)]


async def test_schedules_whose_messages_share_a_batch_or_a_limit_all_catch_up(app, url):
    batches = []

    @app.handler(batch=3, batch_wait=5, limits=[Limit("slow", rate=1, per=2)])
    async def jobs(commands: list[Job]):
        batches.append(sorted(each.n for each in commands))

    async with Harness(app, url=url, start=START) as harness:
        for n in range(3):
            await harness.schedules.set(str(n), Job(n), **HOURLY)
    async with Harness(app, url=url, start=START + 4.5 * HOUR) as harness:
        await harness.advance(30)
    assert batches == [[0, 1, 2]] * 4


async def test_a_timer_passes_the_backlog_that_its_message_would(app, url):
    order = []

    @app.handler(priority=9)
    async def urgent(command: FormerJob):
        order.append("scheduled")

    @app.handler(priority=5)
    async def bulk(command: Job):
        order.append("bulk")
        await asyncio.sleep(0 if "scheduled" in order else 0.02)  # too slow to be claimed ahead

    async with Harness(app, url=url, start=datetime.now(UTC) - 1.5 * HOUR) as harness:
        await harness.schedules.set("a", FormerJob(), **HOURLY)
    async with app.connect(url) as bus:
        await bus.send_all([Job()] * 50)
    async with app.run(url, concurrency=1) as bus:
        await bus.drain()
    assert order.index("scheduled") < 25
