"""Bills an order as the first step of its fulfilment, and credits it if a later step fails.

It also closes each day, on a schedule.
"""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from postroom import Aggregate, Context, Module, applies
from postroom.demo.messages import PROCESS_PAYMENTS, CloseDay, DayClosed, OrderBilled, OrderCredited, Parcel

module = Module("accounting")


@dataclass
class Invoice(Aggregate):
    """One for each order: a single ledger would make all orders wait for one another."""

    billed: Decimal = Decimal(0)

    @applies
    def issued(self, event: OrderBilled) -> None:
        self.billed += event.amount

    @applies
    def credited(self, event: OrderCredited) -> None:
        self.billed -= event.amount


@module.activity(PROCESS_PAYMENTS, pure=True)
async def process_payments(parcel: Parcel, ctx: Context) -> None:
    invoice = await ctx.load(Invoice, parcel.order_id)
    invoice.emit(OrderBilled(parcel.order_id, parcel.total))


@process_payments.undo
async def credit(parcel: Parcel, ctx: Context) -> None:
    invoice = await ctx.load(Invoice, parcel.order_id)
    invoice.emit(OrderCredited(parcel.order_id, invoice.billed))


# Every day is closed, in order, also those on which the shop was not running.
module.schedule("close-day", CloseDay(), cron="0 0 * * *", missed="all")


@module.handler(pure=True)
async def close_day(command: CloseDay, ctx: Context) -> None:
    midnight = ctx.envelope.scheduled_for or ctx.now
    ctx.publish(DayClosed(midnight.date() - timedelta(days=1)))
