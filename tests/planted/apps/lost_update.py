"""Two handlers read a balance from a CRM and write it back, with no key in common."""

from dataclasses import dataclass
from functools import cache

from postroom import Aggregate, App, Command, Context, Event
from postroom.testing import Harness


@dataclass
class Purchased(Event):
    customer: str


@dataclass
class CheckReferral(Command):
    customer: str


@dataclass
class Referred(Event):
    customer: str


@dataclass
class Membership(Aggregate):
    factor: int = 1


class Crm:
    """Keeps each customer's balance, and the awards that it includes."""

    def __init__(self):
        self.records = {}

    def read(self, customer):
        return self.records.get(customer, (0, frozenset()))

    def write(self, customer, balance, awards):
        self.records[customer] = balance, awards


async def award(customer: str, points: int, ctx: Context, crm: Crm) -> None:
    balance, awards = crm.read(customer)
    if ctx.idempotency_key not in awards:
        membership = await ctx.load(Membership, customer)
        crm.write(customer, balance + points * membership.factor, awards | {ctx.idempotency_key})


@cache
def build(fixed):
    app = App("loyalty")
    app.provide(Crm, Crm)
    keys = (lambda event: [f"points:{event.customer}"]) if fixed else []

    @app.handler(keys=keys)
    async def award_purchase(event: Purchased, ctx: Context, crm: Crm) -> None:
        await award(event.customer, 10, ctx, crm)

    @app.handler
    async def start_referral(event: Purchased, ctx: Context) -> None:
        ctx.send(CheckReferral(event.customer))

    @app.handler
    async def check_referral(command: CheckReferral, ctx: Context) -> None:
        ctx.publish(Referred(command.customer))

    @app.handler(keys=keys)
    async def award_referral(event: Referred, ctx: Context, crm: Crm) -> None:
        await award(event.customer, 50, ctx, crm)

    return app


async def scenario(fixed):
    crm = Crm()
    async with Harness(build(fixed), provide={Crm: crm}) as harness:
        await harness.publish(Purchased("ada"))
    assert crm.read("ada")[0] == 60
