"""A payment can be reported before the order that starts the saga, whose step has no `wait`."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from postroom import App, Command, Context, Event, Saga, handles, starts
from postroom.testing import Harness


@dataclass
class Submit(Command):
    order: str


@dataclass
class CreateOrder(Command):
    order: str


@dataclass
class TakePayment(Command):
    order: str


@dataclass
class OrderCreated(Event):
    order: str


@dataclass
class Paid(Event):
    order: str


@dataclass
class ReadyToShip(Event):
    order: str


@cache
def build(fixed):
    app = App("checkout")

    @app.handler
    async def submit(command: Submit, ctx: Context) -> None:
        ctx.send(CreateOrder(command.order))
        ctx.send(TakePayment(command.order))

    @app.handler
    async def create_order(command: CreateOrder, ctx: Context) -> None:
        ctx.publish(OrderCreated(command.order))

    @app.handler
    async def take_payment(command: TakePayment, ctx: Context) -> None:
        ctx.publish(Paid(command.order))

    @app.saga
    @dataclass
    class Fulfilment(Saga):
        @starts(by="order")
        async def created(self, event: OrderCreated) -> None:
            pass

        @handles(by="order", wait=timedelta(hours=1) if fixed else None)
        async def paid(self, event: Paid, ctx: Context) -> None:
            ctx.publish(ReadyToShip(self.id))
            self.complete()

    return app


async def scenario(fixed):
    async with Harness(build(fixed)) as harness:
        await harness.send(Submit("A1"))
        assert harness.messages(ReadyToShip) == [ReadyToShip("A1")]
