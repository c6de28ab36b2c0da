"""An ERP client has one current tenant, but the limit that guards it is for each tenant."""

from dataclasses import dataclass, field
from functools import cache

from postroom import Aggregate, App, Command, Context, Event, Limit
from postroom.testing import Harness


@dataclass
class MonthEnded(Event):
    pass


@dataclass
class Consolidate(Command):
    tenant: str


@dataclass
class Export(Command):
    tenant: str


@dataclass
class Ledger(Aggregate):
    cents: int = 0


@dataclass
class Erp:
    tenant: str = ""
    books: dict[str, str] = field(default_factory=dict)


@cache
def build(fixed):
    app = App("exports")
    app.provide(Erp, Erp)

    @app.handler
    async def close_month(event: MonthEnded, ctx: Context) -> None:
        ctx.send(Export("acme"))
        ctx.send(Consolidate("globex"))

    @app.handler
    async def consolidate(command: Consolidate, ctx: Context) -> None:
        ctx.send(Export(command.tenant))

    @app.handler(limits=[Limit("erp", concurrency=1, by=None if fixed else "tenant")])
    async def export(command: Export, ctx: Context, erp: Erp) -> None:
        erp.tenant = command.tenant
        ledger = await ctx.load(Ledger, command.tenant)
        erp.books[erp.tenant] = ledger.id

    return app


async def scenario(fixed):
    erp = Erp()
    async with Harness(build(fixed), provide={Erp: erp}) as harness:
        await harness.publish(MonthEnded())
    assert erp.books == {"acme": "acme", "globex": "globex"}
