"""A saga finishes at its timeout, so a payment in the last second buys no ticket and is not refunded."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from postroom import App, Context, Event, Saga, handles, starts
from postroom.testing import Harness


@dataclass
class SeatHeld(Event):
    booking: str


@dataclass
class Paid(Event):
    booking: str


@dataclass
class Overdue(Event):
    pass


@dataclass
class TicketIssued(Event):
    booking: str


@dataclass
class Refunded(Event):
    booking: str


@cache
def build(fixed):
    app = App("tickets")

    @app.saga
    @dataclass
    class Booking(Saga):
        expired: bool = False

        @starts(by="booking")
        async def held(self, event: SeatHeld, ctx: Context) -> None:
            ctx.timeout(Overdue(), delay=timedelta(minutes=15))

        @handles(by="booking")
        async def paid(self, event: Paid, ctx: Context) -> None:
            ctx.publish(Refunded(self.id) if self.expired else TicketIssued(self.id))
            self.complete()

        @handles
        async def overdue(self, event: Overdue) -> None:
            self.expired = True
            if not fixed:
                self.complete()

    return app


async def scenario(fixed):
    async with Harness(build(fixed)) as harness:
        await harness.publish(SeatHeld("B1"))
        await harness.advance(timedelta(minutes=14, seconds=59))
        await asyncio.gather(harness.publish(Paid("B1")), harness.advance(1))
        assert len(harness.messages(TicketIssued) + harness.messages(Refunded)) == 1
