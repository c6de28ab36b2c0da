"""bus.schedules, and what is refused."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from postroom import App, ConfigurationError, Conflict, InvalidMessage, Module, NotFound
from postroom.model.cloudevents import envelope_of, event_of
from postroom.testing import Harness
from tests.support.bus import Job, Noted, direct, sql

START = datetime(2030, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
HOURLY = {"every": HOUR, "missed": "all"}


def actions(url):
    return sql(url, "SELECT action, actor FROM postroom.actions WHERE subject LIKE 'schedule/%' ORDER BY id")


async def test_setting_the_same_changes_nothing_and_a_change_applies_forwards(app, url, ran):
    async with Harness(app, url=url, start=START) as harness:
        await harness.schedules.set("a", Job(1), **HOURLY)
        await harness.advance(1.5 * HOUR)
        await harness.schedules.set("a", Job(1), **HOURLY)
        assert len(actions(url)) == 1
        await harness.schedules.set("a", Job(2), **HOURLY)
        await harness.advance(HOUR)
        await harness.schedules.set("a", Job(3), cron="45 * * * *", missed="all")
        await harness.advance(HOUR)
        await harness.schedules.delete("a", actor="ann")
        await harness.schedules.delete("a")
        await harness.advance(5 * HOUR)
        assert await harness.schedules.get("a") is None
    assert harness.messages(Job) == [Job(1), Job(2), Job(3)]
    assert [(each.scheduled_for - START) / HOUR for each in ran] == [1, 2, 2.75]
    assert actions(url) == [("set", None)] * 3 + [("delete", "ann")]
    assert sql(url, "SELECT count(*) FROM postroom.delayed_messages") == [(0,)]


async def test_a_pause_outlasts_a_restart_and_nothing_is_made_up(app, url, ran):
    app.schedule("a", Job(), **HOURLY)
    async with Harness(app, url=url, start=START) as harness:
        await harness.schedules.pause("a", actor="ann")
    async with Harness(app, url=url, start=START + 2 * HOUR) as harness:
        await harness.advance(0.5 * HOUR)
        receipt = await harness.schedules.trigger("a", actor="bob")
        record = await harness.schedules.get("a")
        assert (record.paused, record.next_at, record.last_id) == (True, None, receipt.id)
        assert (await harness.admin.status()).stalled_schedules == {}
        await harness.schedules.resume("a", actor="cy")
        await harness.advance(HOUR)
        assert (await harness.schedules.get("a")).missed == 2
    assert [((each.scheduled_for - START) / HOUR, each.actor) for each in ran] == [(2.5, "bob"), (3, None)]
    assert actions(url) == [("pause", "ann"), ("trigger", "bob"), ("resume", "cy")]


async def test_a_pause_outlasts_a_move_from_the_code_to_run_time(url):
    declaring = App("shop")
    declaring.schedule("a", Noted(1), **HOURLY)
    async with Harness(declaring, url=url, start=START) as harness:
        await harness.advance(HOUR)
        await harness.schedules.pause("a")
        before = await harness.schedules.get("a")
    async with Harness(App("shop"), url=url, start=START + 5 * HOUR) as harness:
        await harness.schedules.set("a", Noted(2), **HOURLY)
        await harness.advance(1.5 * HOUR)
        assert await harness.schedules.get("a") == before
        await harness.schedules.resume("a")
        await harness.advance(HOUR)
    assert harness.messages(Noted) == [Noted(2)]


async def test_one_made_anew_by_a_clock_that_is_behind_passes_over_what_was_sent(app, url, ran):
    for n in (1, 2):
        async with Harness(app, url=url, start=START) as harness:
            await harness.schedules.set("a", Job(n), **HOURLY)
            await harness.advance(n * HOUR)
            await harness.schedules.delete("a")
        assert harness.messages(Job) == [Job(n)]
    assert [(each.scheduled_for - START) / HOUR for each in ran] == [1, 2]


async def test_rivals_leave_one_timer(app, url):
    async with app.connect(url) as one, app.connect(url) as two:
        await asyncio.gather(
            *(
                bus.schedules.set("a", Job(), every=100 + n, missed="all")
                for n, bus in enumerate([one, two] * 4)
            )
        )
    assert sql(url, "SELECT count(*) FROM postroom.delayed_messages") == [(1,)]


async def test_set_and_delete_join_the_callers_transaction(app, url):
    async with app.connect(url) as bus:
        await bus.schedules.set("old", Job(), **HOURLY)
        with direct(url) as connection:
            for ending, names in (("ROLLBACK", ["old"]), ("COMMIT", ["new"])):
                connection.execute("BEGIN")
                await bus.schedules.set("new", Job(), every=5, missed="all", using=connection)
                await bus.schedules.set("new", Job(), **HOURLY, using=connection)
                await bus.schedules.delete("old", using=connection)
                connection.execute(ending)
                assert [each.name for each in await bus.schedules.find()] == names
                assert sql(url, "SELECT count(*) FROM postroom.delayed_messages") == [(1,)]


async def test_two_apps_keep_their_schedules_apart_and_a_renamed_one_keeps_its_own(url):
    for n, name in enumerate(["shop", "shop/a", "till"]):
        async with Harness(App(name), url=url, start=START) as harness:
            for each in ("a", "a/a", "b"):
                await harness.schedules.set(each, Noted(n), **HOURLY)
    async with Harness(App("store", aliases=["shop"]), url=url, start=START) as harness:
        await harness.advance(1.5 * HOUR)
        assert harness.messages(Noted) == [Noted(0)] * 3
        assert [each.name for each in await harness.schedules.find(limit=2)] == ["a", "a/a"]
        assert [each.name for each in await harness.schedules.find(cursor="a/a")] == ["b"]
        stalled = (await harness.admin.status()).stalled_schedules
        assert len(stalled) == 6 and "01:00:00 UTC, and no worker" in stalled["till/a"]
    async with Harness(App("till"), url=url, start=START + 1.5 * HOUR) as harness:
        assert harness.messages(Noted) == [Noted(2)] * 3


async def test_a_forwarded_message_keeps_its_due_time(app, ran):
    app.schedule("a" * 255, Job(), **HOURLY)
    async with Harness(app, start=START) as harness:
        await harness.advance(HOUR)
    received, _ = envelope_of(event_of("shop", ran[0], 1, "{}"), START)
    assert (received.id, received.scheduled_for) == (ran[0].id, START + HOUR)


@pytest.mark.parametrize(
    ("message", "when", "words"),
    [
        (Job(), {"cron": "61 * * * *"}, 'bad minute.*cron="30 2'),
        (Job(), {"cron": "* * * * * *"}, 'five fields.*cron="30 2'),
        (Job(), {"cron": "@daily"}, "five fields"),
        (Job(), {"cron": "0 0 30 2 *"}, "day-of-month"),
        (Job(), {"cron": "0 0 */20 * 1#2"}, "never due"),
        (Job(), {"cron": "0 0 * * *", "tz": "Europe/Berln"}, "Did you mean 'Europe/Berlin'"),
        (Job(), {"cron": "0 0 * * *", "tz": "../x"}, 'tz="Europe/Berlin"'),
        (Job(), {"cron": "0 0 * * *", "tz": None}, 'tz="Europe/Berlin"'),
        (Job(), {"every": 0}, "every=600"),
        (Job(), {"every": float("inf")}, "every=600"),
        (Job(), {"every": "10m"}, "every=600"),
        (Job(), {"every": 5, "tz": "UTC"}, "takes no tz"),
        (Job(), {"every": 5, "cron": "* * * * *"}, "either cron or every"),
        (Job(), {}, "either cron or every"),
        (Job(), {"every": 5, "missed": None}, 'missed="latest"'),
        (Job(), {"every": 5, "overlap": "no"}, "True or False"),
        (Job(), {"evry": 5}, "Did you mean 'every'"),
        (Job, {"every": 5}, r"Write Job\(\.\.\.\)"),
        (Job("one"), {"every": 5}, "Job"),
    ],
)
def test_a_bad_schedule_is_refused_where_it_is_declared(app, message, when, words):
    with pytest.raises(ConfigurationError, match=f"The schedule 'a': .*{words}"):
        app.schedule("a", message, **{"missed": "all", **when})


async def test_what_the_bus_refuses(app, sqlite_url):
    app.schedule("nightly", Job(), **HOURLY)
    async with app.connect(sqlite_url) as bus:
        for call, error, words in [
            (bus.schedules.set("a", Job(), every=5), InvalidMessage, 'missed="all"'),
            (bus.schedules.set("", Job(), **HOURLY), InvalidMessage, "name"),
            (bus.schedules.set("nightly", Job(), **HOURLY), Conflict, "is declared"),
            (bus.schedules.delete("nightly"), Conflict, "is declared"),
            (bus.schedules.pause("nightly"), NotFound, "no worker has had it"),
            (bus.schedules.trigger("nighty"), NotFound, "Did you mean 'nightly'"),
        ]:
            with pytest.raises(error, match=words):
                await call
        assert await bus.schedules.find() == []


async def test_a_name_that_is_used_twice_and_a_shared_module_are_refused(app, sqlite_url):
    module = Module("common")
    for each in (app, module):
        each.schedule("a", Job(), **HOURLY)
    app.include(module, shared=True)
    with pytest.raises(ConfigurationError, match=r"(?s)2 schedules are called 'a'.*shared module 'common'"):
        async with app.connect(sqlite_url):
            pass
