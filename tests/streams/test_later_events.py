"""Loads that meet events from after their time, or from a later release."""

from dataclasses import dataclass
from datetime import UTC, datetime

from postroom import Aggregate, App, Command, Context, Event, applies
from tests.support.bus import sql
from tests.support.waiting import eventually


@dataclass
class DialTurned(Event):
    pass


@dataclass
class Dial(Aggregate):
    turns: int = 0

    @applies
    def turned(self, event: DialTurned) -> None:
        self.turns += 1


@dataclass
class ReadDial(Command[int]):
    pass


async def test_a_load_as_of_a_time_leaves_out_what_is_written_during_it(url, monkeypatch):
    async with App("dials").connect(url) as bus:
        store, version_at = bus.streams, bus.streams._journal.version_at

        async def then_write(stream, moment):
            version = await version_at(stream, moment)
            await store.update(Dial, "d", lambda dial: dial.emit(DialTurned()))
            return version

        await store.update(Dial, "d", lambda dial: dial.emit(DialTurned()))
        monkeypatch.setattr(store._journal, "version_at", then_write)
        assert (await store.load(Dial, "d", at=datetime.now(UTC))).turns == 1


async def test_a_handler_that_loads_an_unknown_event_waits_for_a_worker_that_knows_it(url):
    app, attempts = App("dials"), []

    @app.handler
    async def read(command: ReadDial, ctx: Context) -> int:
        attempts.append(ctx.attempt)
        return (await ctx.load(Dial, "d")).turns

    async with app.run(url) as bus:
        await bus.streams.update(Dial, "d", lambda dial: dial.emit(DialTurned()))
        sql(url, "UPDATE postroom.messages SET name = 'DialPolished' WHERE name = 'DialTurned'")
        await bus.send(ReadDial())

        async def has_ended_or_run_again():
            return len(attempts) > 1 or await bus.admin.dead_letters()

        await eventually(has_ended_or_run_again)
        assert attempts[:2] == [1, 1]
