"""Finds an order a place in a van, and gives whoever asked exactly one answer."""

from dataclasses import dataclass
from datetime import timedelta

from postroom import CommandFailed, Context, Event, Module, Saga, handles, starts
from postroom.demo.messages import (
    BookingPending,
    BookVan,
    DeliveryApproved,
    DeliveryOverdue,
    DeliveryRefused,
    RequestDelivery,
    VanBooked,
)

module = Module("delivery")

TIMEOUT = timedelta(seconds=2)  # a real shop would wait for a day


@dataclass
class DeliveryTimedOut(Event):
    pass


@module.saga(pure=True)
@dataclass
class Delivery(Saga):
    @starts(by="order_id")
    async def requested(self, command: RequestDelivery, ctx: Context) -> None:
        ctx.send(BookVan(self.id, command.address))

    @handles(by="order_id")
    async def pending(self, event: BookingPending, ctx: Context) -> None:
        ctx.timeout(DeliveryTimedOut(), delay=TIMEOUT)

    @handles(by="order_id")
    async def booked(self, event: VanBooked, ctx: Context) -> None:
        ctx.publish(DeliveryApproved())
        self.complete()

    @handles
    async def refused(self, event: CommandFailed, ctx: Context) -> None:
        if event.status == "rejected":  # after a dead letter, its retry can still book the van
            ctx.publish(DeliveryRefused(event.reason))
            self.complete()

    @handles
    async def timed_out(self, event: DeliveryTimedOut, ctx: Context) -> None:
        ctx.publish(DeliveryOverdue())
        self.complete()
