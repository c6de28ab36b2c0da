"""A handler waits for another's outside write and not for its commit, so a second run overwrites it."""

from dataclasses import dataclass, field
from functools import cache

from postroom import App, Event, RetryLater
from postroom.testing import Harness


@dataclass
class Paid(Event):
    order: str


@dataclass
class Shopfront:
    status: dict[str, str] = field(default_factory=dict)


@cache
def build(fixed):
    app = App("downloads")
    app.provide(Shopfront, Shopfront)

    @app.handler
    async def mark_paid(event: Paid, shop: Shopfront) -> None:
        shop.status[event.order] = "paid"

    @app.handler(after=["mark_paid"] if fixed else [])
    async def deliver(event: Paid, shop: Shopfront) -> None:
        if event.order not in shop.status:
            raise RetryLater(5, "The order is not marked as paid yet.")
        shop.status[event.order] = "delivered"

    return app


async def scenario(fixed):
    shop = Shopfront()
    async with Harness(build(fixed), provide={Shopfront: shop}) as harness:
        await harness.publish(Paid("A1"))
        await harness.advance(60)
    assert shop.status == {"A1": "delivered"}
