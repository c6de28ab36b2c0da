"""Leads an order from its reservation through payment, delivery and fulfilment, or has it undone."""

from dataclasses import dataclass, field
from decimal import Decimal

from postroom import Context, Module, Saga, SlipCompleted, SlipFailed, handles, starts
from postroom.demo.messages import (
    SLIP,
    CancelOrder,
    Customer,
    DeliveryApproved,
    DeliveryOverdue,
    DeliveryRefused,
    OrderAccepted,
    OrderPlaced,
    OrderRejected,
    OrderShipped,
    Parcel,
    PaymentCompleted,
    PaymentDenied,
    PaymentOverdue,
    RequestDelivery,
    RequestPayment,
)

module = Module("checkout")


@module.saga(pure=True)
@dataclass
class Checkout(Saga):
    """One for each order. Answers need no `by`: they find the instance that asked."""

    quantities: dict[str, int] = field(default_factory=dict)
    amounts: dict[str, Decimal] = field(default_factory=dict)
    total: Decimal = Decimal(0)
    customer: Customer = field(default_factory=Customer)

    @starts(by="order_id")
    async def placed(self, event: OrderPlaced) -> None:
        self.quantities, self.amounts, self.total = event.quantities, event.amounts, event.total
        self.customer = event.customer

    @handles(by="order_id")
    async def rejected(self, event: OrderRejected) -> None:
        self.complete()

    @handles(by="order_id")
    async def accepted(self, event: OrderAccepted, ctx: Context) -> None:
        ctx.send(RequestPayment(self.id, self.customer.card, self.total))

    @handles
    async def paid(self, event: PaymentCompleted, ctx: Context) -> None:
        ctx.send(RequestDelivery(self.id, self.customer.address))

    @handles
    async def denied(self, event: PaymentDenied, ctx: Context) -> None:
        self.cancel_order(ctx, f"payment denied: {event.reason}")

    @handles
    async def approved(self, event: DeliveryApproved, ctx: Context) -> None:
        parcel = Parcel(self.id, self.quantities, self.total, self.customer.address, self.customer.note)
        ctx.start_slip(parcel, SLIP, id=f"parcel:{self.id}")

    @handles
    async def refused(self, event: DeliveryRefused, ctx: Context) -> None:
        self.cancel_order(ctx, f"delivery refused: {event.reason}")

    @handles
    async def overdue(self, event: PaymentOverdue | DeliveryOverdue, ctx: Context) -> None:
        self.cancel_order(ctx, "payment overdue" if isinstance(event, PaymentOverdue) else "delivery overdue")

    @handles
    async def fulfilled(self, event: SlipCompleted, ctx: Context) -> None:
        ctx.publish(OrderShipped(self.id))
        self.complete()

    @handles
    async def unfulfilled(self, event: SlipFailed, ctx: Context) -> None:
        self.cancel_order(ctx, f"not fulfilled: {event.failure.reason}")

    def cancel_order(self, ctx: Context, reason: str) -> None:
        """A slip undoes its own steps. The stock, the charge and the van follow the cancellation."""
        ctx.send(CancelOrder(self.id, self.quantities, self.amounts, reason))
        self.complete()
