"""Keeps the stock, reserves an order whole or not at all, and takes back what is cancelled."""

from dataclasses import dataclass
from typing import Literal

from postroom import Aggregate, Context, Event, Module, applies
from postroom.demo.messages import (
    OrderAccepted,
    OrderCancelled,
    OrderPlaced,
    OrderRejected,
    ProductReturned,
    ProductSold,
    Restock,
)

module = Module("inventory")


@dataclass
class Restocked(Event):
    units: int


@dataclass
class Released(Event):
    pass


@dataclass
class Stock(Aggregate, snapshot_every=100):
    """One for each product, so that orders for different products never meet."""

    units: int = 0

    @applies
    def added(self, event: Restocked | ProductReturned) -> None:
        self.units += event.units

    @applies
    def sold(self, event: ProductSold) -> None:
        self.units -= event.units


@dataclass
class Reservation(Aggregate):
    """What was decided about one order."""

    status: Literal["pending", "accepted", "rejected", "released"] = "pending"
    units: int = 0

    @applies
    def accepted(self, event: OrderAccepted) -> None:
        self.status = "accepted"
        self.units = event.units

    @applies
    def rejected(self, event: OrderRejected) -> None:
        self.status = "rejected"

    @applies
    def released(self, event: Released) -> None:
        self.status = "released"
        self.units = 0


def stock_keys(order: OrderPlaced | OrderCancelled) -> list[str]:
    """Orders that share a product run one at a time, in order. All others run in parallel, on any worker."""
    return [f"stock:{sku}" for sku in order.quantities]


@module.handler(keys=lambda command: [f"stock:{command.sku}"], pure=True)
async def restock(command: Restock, ctx: Context) -> None:
    stock = await ctx.load(Stock, command.sku)
    stock.emit(Restocked(command.units))


@module.handler(keys=stock_keys, pure=True)
async def reserve(order: OrderPlaced, ctx: Context) -> None:
    reservation = await ctx.load(Reservation, order.order_id)
    stocks = await ctx.load_all(Stock, order.quantities)
    if short := [sku for sku, wanted in order.quantities.items() if stocks[sku].units < wanted]:
        reservation.emit(OrderRejected(order.order_id, short))
        return
    for sku, wanted in order.quantities.items():
        stocks[sku].emit(ProductSold(sku, wanted, order.amounts[sku]))
    reservation.emit(OrderAccepted(order.order_id, sum(order.quantities.values())))


@module.handler(keys=stock_keys, pure=True)
async def release(order: OrderCancelled, ctx: Context) -> None:
    reservation = await ctx.load(Reservation, order.order_id)
    if reservation.status == "accepted":
        for sku, stock in (await ctx.load_all(Stock, order.quantities)).items():
            stock.emit(ProductReturned(sku, order.quantities[sku], order.amounts[sku]))
        reservation.emit(Released())
