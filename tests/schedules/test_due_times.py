"""Which due times send a message, under the virtual clock."""

from datetime import UTC, datetime, timedelta

import pytest

from postroom import Command, Context
from postroom.schedules.definition import Recurrence
from postroom.testing import Harness, SyncHarness
from tests.support.bus import Job, Noted, sql

START = datetime(2030, 1, 1, tzinfo=UTC)
HOUR = 3600


def at(hours):
    return START + timedelta(hours=hours)


def hours_of(envelopes):
    return [(each.scheduled_for - START) / timedelta(hours=1) for each in envelopes]


async def test_each_due_time_sends_the_first_of_a_new_chain(app, url):
    seen, caused = [], []

    @app.handler
    async def job(command: Job, ctx: Context):
        seen.append((ctx.envelope, ctx.now))
        ctx.publish(Noted())

    @app.handler
    async def note(event: Noted, ctx: Context):
        caused.append(ctx.envelope.scheduled_for)

    app.schedule("hourly", Job(7), every=HOUR, missed="skip")
    async with Harness(app, url=url, start=START) as harness:
        await harness.drain()
        assert (harness.now, seen) == (START, [])
        await harness.advance(3.5 * HOUR)
        record, status = await harness.schedules.get("hourly"), await harness.admin.status()
    assert harness.messages(Command) == [Job(7)] * 3
    assert [(each.scheduled_for, now) for each, now in seen] == [(at(n), at(n)) for n in (1, 2, 3)]
    assert all((each.correlation_id, each.causation_id) == (each.id, None) for each, _ in seen)
    assert caused == [None] * 3
    assert (record.next_at, record.last_at, record.last_id, record.missed) == (at(4), at(3), seen[2][0].id, 0)
    assert (status.backlog, status.timers.count, status.stalled_schedules) == (0, 0, {})


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2030-03-30", ["03-30 01:30", "03-31 01:00", "04-01 00:30"]),
        ("2030-10-26", ["10-26 00:30", "10-27 00:30", "10-28 01:30"]),
    ],
)
async def test_daylight_saving_neither_skips_nor_repeats_a_daily_time(app, url, ran, start, expected):
    app.schedule("nightly", Job(), cron="30 2 * * *", tz="Europe/Berlin", missed="all")
    async with Harness(app, url=url, start=datetime.fromisoformat(f"{start}T00:00Z")) as harness:
        await harness.advance(timedelta(days=3))
    assert [f"{each.scheduled_for:%m-%d %H:%M}" for each in ran] == expected


def test_in_the_repeated_hour_a_daily_time_is_past_and_an_hourly_one_is_not():
    second = datetime(2030, 10, 27, 1, 10, tzinfo=UTC)  # 02:10 in Berlin, for the second time
    assert Recurrence("30 2 * * *", "Europe/Berlin").after(second) == second.replace(day=28, minute=30)
    assert Recurrence("30 * * * *", "Europe/Berlin").after(second) == second.replace(minute=30)


@pytest.mark.parametrize("when", [{"every": HOUR}, {"cron": "0 * * * *", "overlap": True}], ids=str)
@pytest.mark.parametrize(("missed", "sent"), [("all", [1, 2, 3, 4]), ("latest", [4]), ("skip", [])])
async def test_missed_decides_what_a_gap_sends(app, url, ran, when, missed, sent):
    app.schedule("hourly", Job(), missed=missed, **when)
    async with Harness(app, url=url, start=START):
        pass
    async with Harness(app, url=url, start=at(4.5)) as harness:
        assert (hours_of(ran), harness.now) == (sent, at(4.5))
        await harness.advance(HOUR)
        assert hours_of(ran) == [*sent, 5]
        assert (await harness.schedules.get("hourly")).missed == 4 - len(sent)


@pytest.mark.parametrize("when", [{"every": 60}, {"cron": "* * * * *", "tz": "Europe/Berlin"}], ids=str)
async def test_a_gap_of_years_takes_bounded_work(app, url, ran, when, monkeypatch):
    steps, after = [], Recurrence.after
    monkeypatch.setattr(Recurrence, "after", lambda *args: steps.append(1) or after(*args))
    app.schedule("often", Job(), missed="latest", **when)
    async with Harness(app, url=url, start=START):
        pass
    async with Harness(app, url=url, start=at(100_000) + timedelta(seconds=59)) as harness:
        assert (await harness.schedules.get("often")).missed == (1000 if "cron" in when else 5_999_999)
    assert hours_of(ran) == [100_000]
    assert len(steps) < 1100
    assert sql(url, "SELECT count(*) FROM postroom.messages") == [(3,)]  # it, and two timers


async def test_a_long_gap_is_made_up_in_several_commits(app, url, ran):
    app.schedule("hourly", Job(), every=HOUR, missed="all", overlap=True)
    for start in (START, at(230)):
        async with Harness(app, url=url, start=start):
            pass
    assert sorted(hours_of(ran)) == list(range(1, 231))
    assert sql(url, "SELECT count(*) FROM postroom.messages WHERE name <> 'Job'") == [(4,)]


@pytest.mark.parametrize(
    ("missed", "overlap", "sent"),
    [
        ("all", False, [1, 2, 3, 4]),
        ("latest", False, [1, 3, 4]),
        ("skip", False, [1, 4]),
        ("skip", True, [1, 2, 3, 4]),
    ],
)
async def test_an_unfinished_message_leaves_due_times_unserved(app, url, ran, missed, overlap, sent):
    app.schedule("hourly", Job(), every=HOUR, missed=missed, overlap=overlap)
    async with Harness(app, url=url, start=START) as harness:
        await harness.admin.pause("job")
        await harness.advance(3.5 * HOUR)
        assert len(harness.messages(Job)) == (3 if overlap else 1)
        stalled = (await harness.admin.status()).stalled_schedules
        assert list(stalled) == ([] if overlap else [f"{app.name}/hourly"])
        assert all("02:00:00 UTC, and its last message" in why for why in stalled.values())
        await harness.admin.resume("job")
        assert (await harness.admin.status()).stalled_schedules == {}
        await harness.advance(HOUR)
        assert sorted(hours_of(ran)) == sent
        assert (await harness.schedules.get("hourly")).missed == 4 - len(sent)


@pytest.mark.parametrize("n", [-1, -2])
async def test_a_rejection_or_a_dead_letter_stops_nothing(app, url, ran, n):
    app.schedule("hourly", Job(n), every=HOUR, missed="skip")
    async with Harness(app, url=url, start=START, allow_failures=True) as harness:
        await harness.advance(3 * HOUR)
    assert hours_of(ran) == [1, 2, 3]


async def test_pruning_repeats_nothing_and_stops_nothing(app, url, ran):
    async with Harness(app, url=url, start=START) as harness:
        await harness.schedules.set("hourly", Job(), every=HOUR, missed="all")
        await harness.advance(2.5 * HOUR)
        assert await harness.admin.prune(older_than=0) > 0
        assert sql(url, "SELECT count(*) FROM postroom.messages WHERE payload IS NOT NULL") == [(1,)]
        await harness.advance(HOUR)
        await harness.schedules.delete("hourly")
        await harness.admin.prune(older_than=0)
    async with Harness(app, url=url, start=START) as harness:  # the clock is set back, too
        await harness.schedules.set("hourly", Job(), every=HOUR, missed="all")
        await harness.advance(4 * HOUR)
    assert hours_of(ran) == [1, 2, 3, 4]


def test_the_blocking_harness_schedules_an_event_that_nothing_handles(app, url):
    with SyncHarness(app, url=url, start=START) as harness:
        harness.schedules.set("hourly", Noted(1), every=timedelta(hours=1), missed="skip")
        harness.advance(2 * HOUR)
        assert harness.messages(Noted) == [Noted(1)] * 2
