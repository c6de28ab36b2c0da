"""A charge has an idempotency key, but a second run reads a new price and puts that on the receipt."""

from dataclasses import dataclass, field
from functools import cache

from postroom import Aggregate, App, Command, Context, Event, applies
from postroom.testing import Harness


@dataclass
class Buy(Command):
    sku: str


@dataclass
class Charge(Command):
    cents: int


@dataclass
class Reprice(Command):
    sku: str
    cents: int


@dataclass
class PriceSet(Event):
    cents: int


@dataclass
class Charged(Event):
    cents: int


@dataclass
class Gateway:
    charges: dict[str, int] = field(default_factory=dict)


@dataclass
class Product(Aggregate):
    cents: int = 0

    @applies
    def priced(self, event: PriceSet) -> None:
        self.cents = event.cents


@cache
def build(fixed):
    app = App("store")
    app.provide(Gateway, Gateway)

    @app.handler
    async def buy(command: Buy, ctx: Context, gateway: Gateway) -> None:
        product = await ctx.load(Product, command.sku, check=False)
        if fixed:
            ctx.send(Charge(product.cents))
        else:
            await charge(Charge(product.cents), ctx, gateway)

    app.handler(charge)

    @app.handler
    async def reprice(command: Reprice, ctx: Context) -> None:
        (await ctx.load(Product, command.sku)).emit(PriceSet(command.cents))

    return app


async def charge(command: Charge, ctx: Context, gateway: Gateway) -> None:
    gateway.charges.setdefault(ctx.idempotency_key, command.cents)
    ctx.publish(Charged(command.cents))


async def scenario(fixed):
    gateway = Gateway()
    async with Harness(build(fixed), provide={Gateway: gateway}) as harness:
        await harness.given(Product, "lamp", PriceSet(4000))
        await harness.send_all([Buy("lamp"), Reprice("lamp", 3500)])
        assert [receipt.cents for receipt in harness.messages(Charged)] == list(gateway.charges.values())
