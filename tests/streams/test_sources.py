"""Aggregates as reactive objects, and classes that are not Aggregates."""

from dataclasses import dataclass

import pytest
import reactivex

from postroom import Aggregate, App, Command, ConfigurationError, Context, Reject, applies
from tests.support.apps.counter import Counter, Raised
from tests.support.streams import Erased, Notebook, Written, lines, write


def test_history_goes_in_and_only_new_changes_come_out():
    notebook, seen = Notebook(), []
    assert isinstance(notebook, reactivex.abc.ObserverBase)
    notebook.changes.subscribe(lambda change: seen.append((change.version, change.event)))
    reactivex.of(Written("a"), Written("b")).subscribe(notebook)
    notebook.emit(Erased())
    assert (notebook.lines, seen) == (["a"], [(3, Erased())])
    with pytest.raises(OSError, match="cut short"):
        reactivex.throw(OSError("cut short")).subscribe(notebook)


def test_emitting_while_applying_is_refused():
    @dataclass
    class Echo(Aggregate):
        @applies
        def written(self, event: Written) -> None:
            self.emit(Erased())

    with pytest.raises(ConfigurationError, match="every load would repeat"):
        Echo().emit(Written("a"))


def test_snapshot_every_is_checked():
    with pytest.raises(ConfigurationError, match="whole number from 1, not 0"):

        class Never(Aggregate, snapshot_every=0): ...


async def test_an_on_next_of_its_own_sees_the_history(sqlite_url):
    @dataclass(slots=True)
    class Shouting(Notebook, name="Notebook"):
        def on_next(self, value):
            Notebook.on_next(self, Written(value.text.upper()))

    async with App("a").connect(sqlite_url) as bus:
        await write(bus.streams, *"abcde")
        for _ in range(2):
            assert (await bus.streams.load(Shouting, "n")).lines == list("ABCDE")


async def test_mistakes_in_a_plain_class_say_what_to_do(sqlite_url):
    class Unannotated(Counter):
        def on_next(self, event): ...

    class Idless(Counter):
        def __init__(self): ...

    class Silent(Counter):
        def __init__(self, id): ...

    async with App("a").connect(sqlite_url) as bus:
        for kind, fix in (Unannotated, "annotation"), (Idless, "from its id"), (Silent, "needs `changes`"):
            with pytest.raises(ConfigurationError, match=fix):
                await bus.streams.load(kind, "a")


async def test_a_handler_saves_both_sorts_together_and_edits_reach_handlers(url):
    @dataclass
    class Count(Command):
        fail: bool

    app, heard = App("a"), []

    @app.handler
    async def count(command: Count, ctx: Context):
        (await ctx.load(Counter, "c")).record(Raised(1))
        (await ctx.load(Notebook, "n")).emit(Written("counted"))
        if command.fail:
            raise Reject("no")

    @app.handler(keys=["heard"])
    async def hear(event: Written):
        heard.append(event.text)

    async with app.run(url) as bus:
        for fail in False, True, False:
            await bus.wait(await bus.send(Count(fail)))
        await write(bus.streams, "edited")
        await bus.drain()
        assert (await bus.streams.load(Counter, "c")).value == 2
        assert await lines(bus.streams) == heard == ["counted", "counted", "edited"]
