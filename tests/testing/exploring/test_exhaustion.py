"""On the real engine, an exhausted search has seen every ending that brute force finds."""

from dataclasses import dataclass

import pytest

from postroom import Aggregate, App, Command, Context, Event, Saga, View, applies, starts
from postroom.testing import Harness, explore
from postroom.testing.exploring.search import OrderSearch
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


async def a_higher_priority():
    app, seen = App("tally"), []

    @app.handler
    async def add(command: Add, ctx: Context) -> None:
        seen.append("add")
        ctx.publish(Added(command.name))

    @app.handler(priority=5)
    async def added(event: Added) -> None:
        seen.append("added")

    @app.handler
    async def look(command: Look, ctx: Context) -> None:
        seen.append("look")
        await ctx.load(Tally, "one")
        seen.append("looked")

    async with Harness(app) as harness:
        await harness.send_all([Add("a"), Look()])
    return tuple(seen)


async def a_batch_with_room():
    app, seen = App("tally"), []

    @app.handler
    async def add(command: Add, ctx: Context) -> None:
        seen.append("add")
        ctx.publish(Added(command.name))

    @app.handler(batch=5)
    async def added(events: list[Added], ctx: Context) -> None:
        seen.append(len(events))
        await ctx.of(events[0]).load(Tally, "one")
        seen.append(events[0].name)

    async with Harness(app) as harness:
        await harness.send_all([Add("a"), Added("b")])
    return tuple(seen)


async def a_reader_of_a_saga():
    app, seen = App("tally"), []

    @app.saga
    @dataclass
    class Adding(Saga):
        @starts(by="name")
        async def added(self, event: Added) -> None:
            seen.append("added")

    @app.handler
    async def look(command: Look) -> None:
        seen.append("look")
        seen.extend([bool(await harness.sagas.get(Adding, "a")) for _ in range(2)])

    async with Harness(app) as harness:
        await harness.send_all([Added("a"), Look()])
    return tuple(seen)


@pytest.mark.parametrize(
    "scenario",
    [a_higher_priority, a_reader_of_a_saga, pytest.param(a_batch_with_room, marks=pytest.mark.long)],
)
async def test_the_sweep_alone_sees_what_a_commit_changes_for_others(scenario, monkeypatch):
    """The other strategies would find these endings by luck."""
    monkeypatch.setattr(OrderSearch, "begin", lambda self: None)
    monkeypatch.setattr(
        OrderSearch,
        "_sweep",
        lambda self, node, moves: next(filter(node.is_open, moves), moves[0]) if node else moves[0],
    )
    seen = set()

    async def recording():
        seen.add(await scenario())

    assert (await explore(recording, crashes=0)).exhausted
    assert seen == set(await every_course(scenario))
