"""The app behind the API's tests."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from uuid import UUID, uuid4

from postroom import App, Command, Context, Event, Hold, Reject, Retry

app = App("shop")


@dataclass
class Line:
    sku: str
    count: int = 1


@dataclass
class Total:
    amount: Decimal
    count: int
    actor: str | None


@dataclass
class Order(Command[Total]):
    price: Decimal
    lines: list[Line] = field(default_factory=list)
    due: date | None = None
    reference: UUID = field(default_factory=uuid4)


@dataclass
class Misbehave(Command, name="shop/misbehave é"):
    how: str

    def __post_init__(self):
        if self.how == "early":
            raise KeyError("hunter2")


@dataclass
class Private(Command):
    pass


@dataclass
class Paid(Event):
    amount: Decimal
    note: str = ""


@dataclass
class Audited(Event):
    pass


@dataclass
class Parcel:
    number: int
    weight: Decimal | None = None


@dataclass
class Weighed:
    weight: Decimal


@app.handler
async def order(command: Order, ctx: Context) -> Total:
    return Total(command.price, sum(line.count for line in command.lines), ctx.envelope.actor)


@app.handler(retry=Retry(1))
async def misbehave(command: Misbehave):
    if command.how == "crash":
        raise RuntimeError("hunter2")
    raise Reject("Out of stock", code="stock")


@app.handler
async def private(command: Private):
    pass


@app.activity("app://weigh")
async def weigh(parcel: Parcel):
    return Hold(Weighed, title="Weigh it", assignee="dock")


@weigh.answered
async def weighed(parcel: Parcel, answer: Weighed):
    if answer.weight <= 0:
        raise Reject("Nothing weighs that")
    parcel.weight = answer.weight


app.expose(Order, Misbehave)
app.expose(Paid, senders=["ann", "bob"])
