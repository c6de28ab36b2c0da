"""Where a stream starts, and what it takes."""

import asyncio
from dataclasses import dataclass

import pytest

from postroom import (
    Aggregate,
    App,
    Command,
    ConfigurationError,
    Context,
    Event,
    InvalidMessage,
    NotFound,
)
from tests.streams.live.support import Alarm, Reading, connect, numbers, take


@dataclass
class Measure(Command, name="live.Measure"):
    n: int


async def test_history_then_news_and_resuming_at_a_position(url):
    async with connect(url) as bus:
        await bus.send_all([kind(n) for n in range(600) for kind in (Reading, Measure, Alarm)])
        stream = bus.events(Alarm, Reading, cursor=0)
        history = await take(stream, 1200)
        assert [each.event for each in history] == [kind(n) for n in range(600) for kind in (Reading, Alarm)]
        await bus.publish(Alarm(600), id="last", actor="ann")
        [last] = await take(stream, 1)
        assert (last.envelope.id, last.envelope.actor, last.stream, last.version) == (
            "last",
            "ann",
            None,
            None,
        )
        assert await numbers(bus.events(Alarm, cursor=history[-3].position), 2) == [599, 600]


async def test_no_cursor_means_from_the_call_and_not_from_the_first_iteration(url):
    async with connect(url) as bus, connect(url) as other:
        await bus.publish(Reading(-1))
        streams = []
        for n in range(10):
            streams.append(bus.events(Reading))
            await (other if n % 2 else bus).publish(Reading(n))
        for n, stream in enumerate(streams):
            assert await numbers(stream, 10 - n) == list(range(n, 10))


async def test_what_a_process_publishes_before_the_loop_turns_again_is_seen(url, spawn):
    async with connect(url) as bus:
        await bus.publish(Reading(-1))
        stream = bus.events(Reading)
        assert spawn("-m", "tests.streams.live.support", url, "other", 2).wait(60) == 0
        assert await numbers(stream, 2) == [0, 1]


async def test_no_kinds_means_every_event_and_no_command(url):
    async with connect(url) as bus:
        stream = bus.events()
        await bus.send_all([Reading(1), *map(Measure, range(5100)), Alarm(2)])
        assert [each.event for each in await take(stream, 2)] == [Reading(1), Alarm(2)]


async def test_an_aggregates_events_come_with_stream_and_version_beside_a_worker(url):
    @dataclass
    class Meter(Aggregate):
        pass

    app = App("live")

    @app.handler
    async def measure(command: Measure, ctx: Context):
        (await ctx.load(Meter, "m")).emit(Reading(command.n))

    async with app.run(url) as bus:
        stream = bus.events(Reading)
        for n in (7, 8):
            await bus.call(Measure(n))
        changes = await take(stream, 2)
    assert [(c.stream, c.version, c.event.n) for c in changes] == [("Meter/m", 1, 7), ("Meter/m", 2, 8)]


async def test_a_base_class_takes_subclasses_aliases_and_old_versions(url):
    @dataclass
    class Old(Event, name="live.Warmed"):
        degrees: int

    class Weather(Event):
        pass

    @dataclass
    class Heated(Weather, aliases=["live.Warmed"], version=2):
        tenths: int

        @classmethod
        def upcast(cls, data, version):
            return {"tenths": data["degrees"] * 10}

    async with connect(url) as bus:
        stream = bus.events(Weather)
        await bus.send_all([Old(2), Alarm(0), Heated(5)])
        assert [each.event for each in await take(stream, 2)] == [Heated(20), Heated(5)]

        @dataclass
        class ImportedLater(Weather):
            pass

        await bus.publish(ImportedLater())
        assert (await anext(stream)).event == ImportedLater()


async def test_it_stops_at_an_event_that_it_cannot_read(url):
    @dataclass
    class Older(Event, name="live.Grown"):
        n: int

    @dataclass
    class Newer(Event, name="live.Grown", version=2):
        n: int

    async with connect(url) as bus, connect(url) as newer:
        await bus.publish(Older(1))
        await newer.publish(Newer(2))
        await bus.publish(Older(3))
        stream = bus.events(Older, cursor=0)
        first = (await anext(stream)).position
        second = (await anext(newer.events(Newer, cursor=first))).position
        for _ in range(2):
            with pytest.raises(InvalidMessage, match=rf"position {second}.*version 2.*cursor={second}"):
                await anext(stream)
        assert await numbers(bus.events(Older, cursor=second), 1) == [3]


async def test_all_events_stop_at_one_whose_class_is_not_imported(sqlite_url, spawn):
    program = (
        "import asyncio, dataclasses, sys, postroom\n"
        "Foreign = dataclasses.make_dataclass('LiveForeign', [], bases=(postroom.Event,))\n"
        "async def main():\n"
        "    async with postroom.App('other').connect(sys.argv[1]) as bus:\n"
        "        await bus.publish(Foreign())\n"
        "asyncio.run(main())"
    )
    assert spawn("-c", program, sqlite_url).wait(60) == 0
    async with connect(sqlite_url) as bus:
        stream = bus.events(cursor=0)
        with pytest.raises(ConfigurationError, match=r"LiveForeign at position \d+ has no event class"):
            await anext(stream)

        @dataclass
        class LiveForeign(Event):
            pass

        assert (await anext(stream)).event == LiveForeign()


async def test_a_timeout_loses_nothing(url):
    async with connect(url) as bus:
        stream = bus.events(Reading)
        for n in range(10):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(stream), n / 1000)
            await bus.publish(Reading(n))
            assert await numbers(stream, 1) == [n]


@pytest.mark.parametrize("method", ["events", "observe"])
async def test_mistakes_are_refused_at_the_call(sqlite_url, method):
    async with connect(sqlite_url) as bus:
        for kind in (Measure, Reading(1), "Reading", [Reading], Reading | Alarm, 0):
            with pytest.raises(ConfigurationError, match="takes subclasses of Event"):
                getattr(bus, method)(kind)
        for cursor in (-1, "3", 1.0, True):
            with pytest.raises(InvalidMessage, match="cursor must be"):
                getattr(bus, method)(cursor=cursor)


async def test_a_cursor_from_another_log_is_refused(url):
    async with connect(url) as bus:
        with pytest.raises(NotFound, match=r"past the end of the log.*cursor=0"):
            await anext(bus.events(cursor=2**70))
