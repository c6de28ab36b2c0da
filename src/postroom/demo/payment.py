"""Gets an order paid, and gives whoever asked exactly one answer."""

from dataclasses import dataclass
from datetime import timedelta

from postroom import CommandFailed, Context, Event, Module, Saga, handles, starts
from postroom.demo.messages import (
    CardCharged,
    ChargeCard,
    ChargePending,
    PaymentCompleted,
    PaymentDenied,
    PaymentOverdue,
    RequestPayment,
)

module = Module("payment")

TIMEOUT = timedelta(seconds=2)  # a real shop would wait for a quarter of an hour


@dataclass
class PaymentTimedOut(Event):
    pass


@module.saga(pure=True)
@dataclass
class Payment(Saga):
    @starts(by="order_id")
    async def requested(self, command: RequestPayment, ctx: Context) -> None:
        ctx.send(ChargeCard(self.id, command.card, command.amount))

    # Start the timeout only once the customer can pay, so that an outage makes nobody overdue.
    @handles(by="order_id")
    async def pending(self, event: ChargePending, ctx: Context) -> None:
        ctx.timeout(PaymentTimedOut(), delay=TIMEOUT)

    @handles(by="order_id")
    async def charged(self, event: CardCharged, ctx: Context) -> None:
        ctx.publish(PaymentCompleted())
        self.complete()

    @handles
    async def declined(self, event: CommandFailed, ctx: Context) -> None:
        if event.status == "rejected":  # after a dead letter, its retry can still charge the card
            ctx.publish(PaymentDenied(event.reason))
            self.complete()

    @handles
    async def timed_out(self, event: PaymentTimedOut, ctx: Context) -> None:
        ctx.publish(PaymentOverdue())
        self.complete()
