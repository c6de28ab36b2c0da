"""Shipping and refunding each read the other's aggregate with `check=False`, so both can go ahead."""

from dataclasses import dataclass
from functools import cache

from postroom import Aggregate, App, Command, Context, Event, applies
from postroom.testing import Harness


@dataclass
class Ship(Command):
    order: str


@dataclass
class Withdraw(Command):
    order: str


@dataclass
class Refund(Command):
    order: str


@dataclass
class Shipped(Event):
    pass


@dataclass
class Refunded(Event):
    pass


@dataclass
class Parcel(Aggregate):
    is_shipped: bool = False

    @applies
    def shipped(self, event: Shipped) -> None:
        self.is_shipped = True


@dataclass
class Payment(Aggregate):
    is_refunded: bool = False

    @applies
    def refunded(self, event: Refunded) -> None:
        self.is_refunded = True


@cache
def build(fixed):
    app = App("returns")

    @app.handler
    async def ship(command: Ship, ctx: Context) -> None:
        parcel = await ctx.load(Parcel, command.order)
        if not (await ctx.load(Payment, command.order, check=fixed)).is_refunded:
            parcel.emit(Shipped())

    @app.handler
    async def withdraw(command: Withdraw, ctx: Context) -> None:
        ctx.send(Refund(command.order))

    @app.handler
    async def refund(command: Refund, ctx: Context) -> None:
        payment = await ctx.load(Payment, command.order)
        if not (await ctx.load(Parcel, command.order, check=fixed)).is_shipped:
            payment.emit(Refunded())

    return app


async def scenario(fixed):
    async with Harness(build(fixed)) as harness:
        await harness.send_all([Ship("A1"), Withdraw("A1")])
        outcomes = harness.messages(Shipped) + harness.messages(Refunded)
        assert len(outcomes) == 1, f"the order ended as {outcomes}"
