"""A `def` handler charges a card with no idempotency key."""

from dataclasses import dataclass
from functools import cache

from postroom import App, Command, Context, Event
from postroom.testing import SyncHarness


@dataclass
class Renew(Command):
    cents: int


@dataclass
class Renewed(Event):
    pass


class Gateway:
    def __init__(self):
        self.charges = {}

    def charge(self, cents, key=None):
        self.charges.setdefault(key or len(self.charges), cents)


@cache
def build(fixed):
    app = App("subscriptions")
    app.provide(Gateway, Gateway)

    @app.handler
    def renew(command: Renew, ctx: Context, gateway: Gateway) -> None:
        gateway.charge(command.cents, key=ctx.idempotency_key if fixed else None)
        ctx.publish(Renewed())

    return app


def scenario(fixed):
    gateway = Gateway()
    with SyncHarness(build(fixed), provide={Gateway: gateway}) as harness:
        harness.send(Renew(900))
    assert list(gateway.charges.values()) == [900]
