"""An app with one of everything that takes input from outside."""

from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

from fastapi import FastAPI

from postroom import (
    Aggregate,
    App,
    Command,
    Context,
    Event,
    Hold,
    Retry,
    RoutingSlip,
    Saga,
    View,
    applies,
    starts,
)
from postroom.fastapi import install

app = App("desk")


@dataclass
class Item:
    sku: str
    count: int = 1


@dataclass
class Order(Command[Decimal], name="desk.Order"):
    price: Decimal
    items: list[Item] = field(default_factory=list)
    due: date | None = None
    weight: float = 0
    extra: Any = None


@dataclass
class Placed(Event, name="desk.Placed"):
    id: str


@dataclass
class Jam(Command, name="desk.Jam"):
    pass


@dataclass
class Form:
    price: Decimal
    count: int
    weight: float
    at: datetime
    size: Literal["s", "m"]
    items: list[Item]
    sizes: dict[str, int]
    extra: Any = None


ORDER = {"price": 1.5, "items": [{"sku": "a", "count": 2}], "due": "2030-01-31", "weight": 1.5, "extra": 1}
EVENT = {
    "specversion": "1.0",
    "id": "1",
    "source": "/shop",
    "type": "desk.Order",
    "time": "2030-04-05T17:31:00Z",
    "datacontenttype": "application/json",
    "postroomversion": 1,
    "postroomactor": "ann",
    "postroomancestry": '{"via": ["shop"]}',
    "postroomheaders": '{"a": "b"}',
    "data": ORDER,
}


@dataclass
class Book(Aggregate):
    @applies
    def placed(self, event: Placed) -> None:
        pass


@app.view
@dataclass
class Shelf(View):
    @applies(by="id")
    def placed(self, event: Placed) -> None:
        pass


@app.saga
@dataclass
class Chase(Saga):
    @starts(by="id")
    async def placed(self, event: Placed) -> None:
        pass


@app.handler
async def order(command: Order) -> Decimal:
    return command.price


@app.handler(retry=Retry(1))
async def jam(command: Jam, ctx: Context) -> None:
    raise RuntimeError("jammed")


@app.activity("app://check")
async def check(document: dict) -> Hold:
    return Hold(Form)


@check.answered
async def checked(document: dict, answer: Form) -> None:
    document["checked"] = True


app.expose(Order, Placed)

api = FastAPI()
install(api)


@api.post("/order")
async def take_order(command: Order) -> None:
    pass


@api.post("/orders")
async def take_orders(commands: list[Order]) -> None:
    pass


async def furnish(bus):
    """Makes a dead letter, and a stream, a saga and a slip with the id "1". Returns a work item's id."""
    await bus.send(Jam(), id="jam")
    await bus.streams.update(Book, "1", lambda book: book.emit(Placed("1")))
    await bus.slips.start({}, RoutingSlip([check]), id="1")
    await bus.drain()
    [item] = await bus.worklist.find()
    return item.id
