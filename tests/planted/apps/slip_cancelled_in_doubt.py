"""A slip is cancelled after its step's worker died, and the undo lacks `even_if_failed`."""

from dataclasses import dataclass, field
from functools import cache

from postroom import App, Command, Context, Event, Hold, RoutingSlip
from postroom.testing import Harness


@dataclass
class Packed(Event):
    order: str


@dataclass
class Screen(Command):
    order: str


@dataclass
class Parcel:
    order: str


@dataclass
class Couriers:
    booked: set[str] = field(default_factory=set)


@cache
def build(fixed):
    app = App("dispatch")
    app.provide(Couriers, Couriers)

    @app.activity("app://dispatch/book")
    async def book(parcel: Parcel, couriers: Couriers) -> None:
        couriers.booked.add(parcel.order)

    @book.undo(even_if_failed=fixed)
    async def unbook(parcel: Parcel, couriers: Couriers) -> None:
        couriers.booked.discard(parcel.order)

    @app.activity("app://dispatch/hand-over")
    async def hand_over(parcel: Parcel) -> Hold:
        return Hold(title=f"Hand over {parcel.order}")

    @app.handler
    async def dispatch(event: Packed, ctx: Context) -> None:
        ctx.start_slip(Parcel(event.order), RoutingSlip([book, hand_over]), id=event.order)
        ctx.send(Screen(event.order))

    @app.handler
    async def screen(command: Screen, ctx: Context) -> None:
        ctx.cancel_slip(command.order, reason="The address is under an embargo.")

    return app


async def scenario(fixed):
    couriers = Couriers()
    async with Harness(build(fixed), provide={Couriers: couriers}) as harness:
        await harness.publish(Packed("A1"))
        assert (await harness.slips.get("A1")).status == "failed"
    assert couriers.booked == set()
