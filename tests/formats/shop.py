"""The app in the fixtures of every format. It uses only the public API, and is frozen with them."""

import json
import os
import sqlite3
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

import psycopg

from postroom import (
    Aggregate,
    App,
    Change,
    Command,
    Context,
    Event,
    Hold,
    Retry,
    RoutingSlip,
    Saga,
    View,
    applies,
    handles,
    starts,
)

Connection = sqlite3.Connection | psycopg.Connection

FOLDED = []  # every amount that an Account applies, which shows where a load began
DECLINED = Decimal("8.00")  # in an outage, this deposit fails
FATAL = Decimal("13.00")  # and this one kills its worker
DELIVERY = RoutingSlip(["app://reserve", "app://pick", "app://ship"])
EXPORT = RoutingSlip(["app://reserve", "partner://customs", "app://ship"])


@dataclass
class Noted(Event):
    text: str


@dataclass
class Deposit(Command[int]):
    account: str
    amount: Decimal


@dataclass
class Deposited(Event):
    amount: Decimal


@dataclass
class Account(Aggregate, snapshot_every=5):
    amounts: list[Decimal] = field(default_factory=list)

    @applies
    def deposited(self, event: Deposited):
        self.amounts.append(event.amount)
        FOLDED.append(event.amount)


@dataclass
class Balance(View):
    total: Decimal = Decimal(0)

    @applies
    def deposited(self, event: Deposited):
        self.total += event.amount


@dataclass
class Invoiced(Event):
    number: int


@dataclass
class Ordered(Event):
    order: str


@dataclass
class Paid(Event):
    order: str


@dataclass
class PrintLabel(Command):
    pass


@dataclass
class Labelled(Event):
    pass


@dataclass
class Expired(Event):
    pass


@dataclass
class Checkout(Saga):
    steps: list[str] = field(default_factory=list)

    @starts(by="order", again=False)
    async def ordered(self, event: Ordered, ctx: Context):
        self.steps.append("ordered")
        ctx.send(PrintLabel())
        ctx.timeout(Expired(), delay=timedelta(days=2))

    @handles
    async def labelled(self, event: Labelled):
        self.steps.append("labelled")

    @handles(by="order", wait=timedelta(days=30))
    async def paid(self, event: Paid):
        self.steps.append("paid")
        self.complete()

    @handles
    async def expired(self, event: Expired):
        self.steps.append("expired")
        self.complete()


@dataclass
class Parcel:
    price: Decimal
    stamps: list[str] = field(default_factory=list)


@dataclass
class Picked:
    bin: int


@dataclass
class Reorder(Command):
    item: str


@dataclass
class SoldOut(Event):
    item: str


@dataclass
class TokenKept(Event):
    token: str


class Partner:
    """The transport to other services. In an outage they take no message, and answer a step only later."""

    def __init__(self, outage=False):
        self.outage = outage
        self.received = []

    async def send(self, address, body, headers):
        event = json.loads(body)
        is_step = event["type"] == "postroom.step"
        if self.outage and not is_step:
            raise ConnectionError("The partner does not answer.")
        self.received.append((address, event))
        return b"{}" if is_step and not self.outage else None


def shop(*, outage=False, partner=None):
    app = App("shop")
    app.transport("partner://", partner or Partner(outage))
    patiently = Retry(3, delay=timedelta(minutes=5))
    app.forward(SoldOut, to="partner://buyers", retry=patiently)
    # The deploy that ends the outage also changes this address.
    app.forward(Reorder, to=lambda command: f"partner://{'east' if outage else 'west'}", retry=patiently)
    app.saga(Checkout)
    app.view(Balance)
    ledger = app.projection("ledger")

    @app.handler(keys=lambda command: [command.account], retry=Retry(3, delay=timedelta(minutes=5)))
    async def deposit(command: Deposit, ctx: Context) -> int:
        if outage and command.amount == DECLINED:
            raise ConnectionError("The bank does not answer.")
        if outage and command.amount == FATAL:
            os._exit(9)
        account = await ctx.load(Account, command.account)
        account.emit(Deposited(command.amount))
        return len(account.amounts)

    @app.handler(retry=Retry(1))
    async def mail(event: Invoiced, ctx: Context):
        if outage:
            raise ConnectionError("The mail server does not answer.")
        actor, language = ctx.envelope.actor, ctx.envelope.headers["language"]
        ctx.publish(Noted(f"mailed {event.number} for {actor} in {language}"))

    @app.handler(after=["shop.mail"])
    async def archive(event: Invoiced, ctx: Context):
        ctx.publish(Noted(f"archived {event.number}"))

    @app.handler
    async def print_label(command: PrintLabel, ctx: Context):
        ctx.publish(Labelled())

    @ledger.reset
    def create(db: Connection):
        db.execute("DROP TABLE IF EXISTS ledger")
        db.execute("CREATE TABLE ledger (stream text, version integer, amount text)")

    @ledger.on
    def enter(event: Deposited, db: Connection, change: Change):
        values = "?, ?, ?" if isinstance(db, sqlite3.Connection) else "%s, %s, %s"
        db.execute(
            f"INSERT INTO ledger VALUES ({values})", (change.stream, change.version, str(event.amount))
        )

    @app.activity("app://reserve")
    async def reserve(parcel: Parcel):
        parcel.stamps.append("reserved")

    @reserve.undo
    async def release(parcel: Parcel):
        parcel.stamps.append("released")

    @app.activity("app://pick")
    async def pick(parcel: Parcel):
        return Hold(Picked, title="Pick a parcel", assignee="pickers", deadline=timedelta(days=7))

    @pick.answered
    async def picked(parcel: Parcel, answer: Picked):
        parcel.stamps.append(f"picked from {answer.bin}")

    @app.activity("app://ship")
    async def ship(parcel: Parcel):
        parcel.stamps.append("shipped")

    return app
