"""A workflow's `try` begins after the call that books, so a cancellation during it frees nothing."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache

from postroom import App, Command, Context, Flow
from postroom.testing import Harness


@dataclass
class Stay(Command):
    trip: str


@dataclass
class Withdraw(Command):
    trip: str


@dataclass
class Check(Command):
    what: str


@dataclass
class BookRoom(Command):
    trip: str


@dataclass
class FreeRoom(Command):
    trip: str


@dataclass
class Hotel:
    rooms: set[str] = field(default_factory=set)


@cache
def build(fixed):
    app = App("travel")
    app.provide(Hotel, Hotel)

    @app.workflow(by="trip")
    async def stay(command: Stay, flow: Flow) -> None:
        await flow.call(Check("budget"))
        await flow.call(Check("visa"))
        if fixed:
            await flow.call(BookRoom(command.trip), undo=lambda _: FreeRoom(command.trip))
            await flow.sleep(timedelta(days=30))
            await flow.call(FreeRoom(command.trip))
        else:
            await flow.call(BookRoom(command.trip))
            try:
                await flow.sleep(timedelta(days=30))
            finally:
                await flow.call(FreeRoom(command.trip))

    @app.handler
    async def withdraw(command: Withdraw, ctx: Context) -> None:
        ctx.cancel_workflow(stay, command.trip, reason="Plans changed.")

    @app.handler
    async def check(command: Check) -> None:
        pass

    @app.handler
    async def book_room(command: BookRoom, hotel: Hotel) -> None:
        hotel.rooms.add(command.trip)

    @app.handler
    async def free_room(command: FreeRoom, hotel: Hotel) -> None:
        hotel.rooms.discard(command.trip)

    return app


async def scenario(fixed):
    hotel = Hotel()
    async with Harness(build(fixed), provide={Hotel: hotel}) as harness:
        await harness.send_all([Stay("t1"), Withdraw("t1")])
        assert (await harness.workflows.get("travel.stay", "t1")).status == "cancelled"
    assert hotel.rooms == set()
