"""The first handler of a chain has the customer's key and the second lacks it, so an old address can win."""

from dataclasses import dataclass, field
from functools import cache

from postroom import App, Command, Context, Event
from postroom.testing import Harness


@dataclass
class ChangeAddress(Command):
    customer: str
    city: str


@dataclass
class AddressChanged(Event):
    customer: str
    city: str


@dataclass
class Carrier:
    cities: dict[str, str] = field(default_factory=dict)


def customer_key(message):
    return [f"customer:{message.customer}"]


@cache
def build(fixed):
    app = App("addresses")
    app.provide(Carrier, Carrier)

    @app.handler(keys=customer_key)
    async def change_address(command: ChangeAddress, ctx: Context) -> None:
        ctx.publish(AddressChanged(command.customer, command.city))

    @app.handler(keys=customer_key if fixed else [])
    async def tell_carrier(event: AddressChanged, carrier: Carrier) -> None:
        carrier.cities[event.customer] = event.city

    return app


async def scenario(fixed):
    carrier = Carrier()
    async with Harness(build(fixed), provide={Carrier: carrier}) as harness:
        await harness.send_all([ChangeAddress("ada", "Oslo"), ChangeAddress("ada", "Riga")])
    assert carrier.cities == {"ada": "Riga"}
