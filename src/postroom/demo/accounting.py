"""Bills an order as the first step of its fulfilment, and credits it if a later step fails."""

from dataclasses import dataclass
from decimal import Decimal

from postroom import Aggregate, Context, Module, applies
from postroom.demo.messages import PROCESS_PAYMENTS, OrderBilled, OrderCredited, Parcel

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


@module.activity(PROCESS_PAYMENTS)
async def process_payments(parcel: Parcel, ctx: Context) -> None:
    invoice = await ctx.load(Invoice, parcel.order_id)
    invoice.emit(OrderBilled(parcel.order_id, parcel.total))


@process_payments.undo
async def credit(parcel: Parcel, ctx: Context) -> None:
    invoice = await ctx.load(Invoice, parcel.order_id)
    invoice.emit(OrderCredited(parcel.order_id, invoice.billed))
