"""From Python 3.14 an annotation needs no quotes to name what is defined later, or never."""

import importlib
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14")

PROGRAM = """
from dataclasses import dataclass
from postroom import *

app = App("shop")

@app.behavior
async def passing(call: Call, call_next: OnlyForTypeCheckers):
    return await call_next()

@app.handler(keys=lambda command: [command.sku])
async def place(command: Place, ctx: Context) -> OnlyForTypeCheckers:
    (await ctx.load(Stock, command.sku)).emit(Taken(Amount(2)))

@app.activity("app://shop/pack")
async def pack(parcel: Amount) -> OnlyForTypeCheckers: ...

@dataclass
class Stock(Aggregate):
    left: int = 5

    @applies
    def taken(self, event: Taken) -> OnlyForTypeCheckers:
        self.left -= event.amount.units

@app.saga
@dataclass
class Refill(Saga):
    @starts
    async def begin(self, event: Taken, ctx: Context):
        ctx.start_slip(event.amount, RoutingSlip([pack]))

@dataclass
class Taken(Event):
    amount: Amount

@dataclass
class Amount:
    units: int

@dataclass
class Place(Command):
    sku: str
"""


async def test_names_defined_later_need_no_quotes(sqlite_url, tmp_path, monkeypatch):
    (tmp_path / "lazy_shop.py").write_text(PROGRAM)
    monkeypatch.syspath_prepend(tmp_path)
    shop = importlib.import_module("lazy_shop")
    async with shop.app.run(sqlite_url) as bus:
        await bus.wait(await bus.send(shop.Place("lamp")), downstream=True)
        assert (await bus.streams.load(shop.Stock, "lamp")).left == 3
        assert [slip.status for slip in await bus.slips.find()] == ["completed"]
