"""A cancelled saga releases only the stock that it has heard of, while a reservation is under way."""

from dataclasses import dataclass
from functools import cache

from postroom import App, Command, Context, Event, Saga, handles, starts
from postroom.testing import Harness


@dataclass
class OrderPlaced(Event):
    order: str


@dataclass
class Reserve(Command):
    order: str


@dataclass
class Reserved(Event):
    order: str


@dataclass
class Released(Event):
    order: str


@dataclass
class CheckFraud(Command):
    order: str


@dataclass
class FraudFound(Event):
    order: str


@cache
def build(fixed):
    app = App("orders")

    @app.handler
    async def reserve(command: Reserve, ctx: Context) -> None:
        ctx.publish(Reserved(command.order))

    @app.handler
    async def check_fraud(command: CheckFraud, ctx: Context) -> None:
        ctx.publish(FraudFound(command.order))

    @app.saga
    @dataclass
    class Order(Saga):
        has_stock: bool = False
        cancelled: bool = False

        @starts(by="order")
        async def placed(self, event: OrderPlaced, ctx: Context) -> None:
            ctx.send(Reserve(self.id))
            ctx.send(CheckFraud(self.id))

        @handles
        async def reserved(self, event: Reserved, ctx: Context) -> None:
            self.has_stock = True
            if self.cancelled:
                ctx.publish(Released(self.id))
                self.complete()

        @handles
        async def cancel(self, event: FraudFound, ctx: Context) -> None:
            self.cancelled = True
            if self.has_stock:
                ctx.publish(Released(self.id))
            if self.has_stock or not fixed:
                self.complete()

    return app


async def scenario(fixed):
    async with Harness(build(fixed)) as harness:
        await harness.publish(OrderPlaced("A1"))
        assert harness.messages(Released) == [Released("A1")]
