"""One handler sets a named timer and another cancels it. With no key in common, the cancel can come first."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from postroom import App, Command, Context, Event
from postroom.testing import Harness


@dataclass
class ItemAdded(Event):
    cart: str


@dataclass
class CheckedOut(Event):
    cart: str


@dataclass
class BuyNow(Command):
    cart: str


@dataclass
class Remind(Command):
    cart: str


@dataclass
class Reminded(Event):
    cart: str


@cache
def build(fixed):
    app = App("carts")
    keys = (lambda event: [f"cart:{event.cart}"]) if fixed else []

    @app.handler
    async def buy_now(command: BuyNow, ctx: Context) -> None:
        ctx.publish(ItemAdded(command.cart))
        ctx.publish(CheckedOut(command.cart))

    @app.handler(keys=keys)
    async def set_reminder(event: ItemAdded, ctx: Context) -> None:
        ctx.send(Remind(event.cart), delay=timedelta(hours=1), timer=f"remind:{event.cart}")

    @app.handler(keys=keys)
    async def drop_reminder(event: CheckedOut, ctx: Context) -> None:
        ctx.cancel(timer=f"remind:{event.cart}")

    @app.handler
    async def remind(command: Remind, ctx: Context) -> None:
        ctx.publish(Reminded(command.cart))

    return app


async def scenario(fixed):
    async with Harness(build(fixed)) as harness:
        await harness.send(BuyNow("c1"))
        await harness.advance(timedelta(hours=2))
        assert harness.messages(Reminded) == []
