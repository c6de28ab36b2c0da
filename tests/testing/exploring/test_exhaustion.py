"""On the real engine, an exhausted search has seen every ending that brute force finds."""

from dataclasses import dataclass

import pytest

from postroom import Aggregate, App, Command, Context, Event, View, applies
from postroom.testing import Harness, explore
from tests.testing.exploring.courses import every_course


@dataclass
class Add(Command):
    name: str


@dataclass
class Look(Command):
    pass


@dataclass
class Added(Event):
    name: str


@dataclass
class Tally(Aggregate):
    count: int = 0

    @applies
    def added(self, event: Added) -> None:
        self.count += 1


async def two_writers():
    app, seen = App("tally"), []

    @app.handler
    async def add(command: Add, ctx: Context) -> None:
        tally = await ctx.load(Tally, "one")
        seen.append((command.name, tally.count))
        tally.emit(Added(command.name))

    async with Harness(app) as harness:
        await harness.send_all([Add("a"), Add("b")])
    return *seen, *(each.name for each in harness.messages(Added))


async def a_writer_and_a_reader_of_a_view():
    app, seen = App("tally"), []

    @app.view
    @dataclass
    class Latest(View):
        name: str = ""

        @applies(by=lambda event: "one")
        def added(self, event: Added) -> None:
            self.name = event.name

    @app.handler
    async def add(command: Add, ctx: Context) -> None:
        seen.append("add")
        ctx.publish(Added(command.name))

    @app.handler
    async def look(command: Look) -> None:
        seen.append("look")
        seen.append(bool(await harness.views.get(Latest, "one")))

    async with Harness(app) as harness:
        await harness.send_all([Add("a"), Look()])
    return tuple(seen)


async def two_publishers():
    app, seen = App("tally"), []

    @app.handler
    async def add(command: Add, ctx: Context) -> None:
        seen.append(command.name)
        ctx.publish(Added(command.name))

    async with Harness(app) as harness:
        await harness.send_all([Add("a"), Add("b")])
    return *seen, *(each.name for each in harness.messages(Added))


@pytest.mark.parametrize(
    ("scenario", "crashes"),
    [
        (two_publishers, 0),
        pytest.param(two_publishers, 1, marks=pytest.mark.long),
        pytest.param(two_writers, 0, marks=pytest.mark.long),
        pytest.param(a_writer_and_a_reader_of_a_view, 0, marks=pytest.mark.long),
    ],
)
async def test_it_sees_every_ending(scenario, crashes):
    seen = set()

    async def recording():
        seen.add(await scenario())

    assert (await explore(recording, crashes=crashes)).exhausted
    assert seen == set(await every_course(scenario, crashes))
    assert len(seen) > 2
