"""A carrier that has a van for any town but the test towns, and frees it if the order is cancelled."""

from dataclasses import dataclass

from postroom import Aggregate, Context, Event, Module, Reject, applies
from postroom.demo.messages import BookingPending, BookVan, OrderCancelled, VanBooked
from postroom.demo.simulation import BUSY_TOWN, UNSERVED_TOWN

module = Module("carrier")


@dataclass
class VanFreed(Event):
    pass


@dataclass
class Booking(Aggregate):
    """One order's place in a van."""

    active: bool = False

    @applies
    def changed(self, event: VanBooked | VanFreed) -> None:
        self.active = isinstance(event, VanBooked)


@module.handler
async def book_van(command: BookVan, ctx: Context) -> None:
    if command.address.town == UNSERVED_TOWN:
        raise Reject(f"no van goes to {command.address.town}")
    if command.address.town == BUSY_TOWN:
        ctx.publish(BookingPending(command.order_id))
        return
    booking = await ctx.load(Booking, command.order_id)
    booking.emit(VanBooked(command.order_id))


@module.handler
async def free_van(event: OrderCancelled, ctx: Context) -> None:
    booking = await ctx.load(Booking, event.order_id)
    if booking.active:
        booking.emit(VanFreed())
