"""An app with a saga and activities."""

import os
from dataclasses import dataclass
from decimal import Decimal

from postroom import App, Command, Context, Event, Hold, Retry, RoutingSlip, Saga, handles, starts

app = App("depot")


@dataclass
class Open(Command, name="depot.Open"):
    order: str
    note: str = ""


@dataclass
class Dispatch(Command, name="depot.Dispatch"):
    order: str


@dataclass
class Close(Event, name="depot.Close"):
    order: str


@dataclass
class Impatient(Event, name="depot.Impatient"):
    order: str


@app.saga
@dataclass
class Order(Saga, name="Order"):
    note: str = ""

    @starts(by="order")
    def open(self, command: Open) -> None:
        self.note = command.note

    @handles(by="order")
    def dispatch(self, command: Dispatch, ctx: Context) -> None:
        ctx.start_slip({}, RoutingSlip([charge]), id=f"for-{self.id}")

    @handles(by="order", wait=3600)
    def close(self, event: Close) -> None:
        self.complete()

    @handles(by="order", wait=0.001)
    def impatient(self, event: Impatient) -> None: ...


@dataclass
class Weight:
    kilos: Decimal


@app.activity("app://depot/charge", retry=Retry(1))
def charge(parcel: dict) -> None:
    parcel["charged"] = True


@charge.undo
def refund(parcel: dict) -> None:
    if os.environ.get("DEPOT_BROKEN"):
        raise OSError("no answer from postgresql://bank:secret@bank/db")
    parcel["charged"] = False


@app.activity("app://depot/weigh")
def weigh(parcel: dict) -> Hold:
    return Hold(Weight, title=parcel.get("title", "Weigh it"), assignee="scales")


@weigh.answered
def weighed(parcel: dict, answer: Weight) -> None:
    parcel["kilos"] = str(answer.kilos)


stranger = App("stranger")
SLIP = RoutingSlip([charge, weigh])


changed = App("depot")


@changed.saga
@dataclass
class CountedOrder(Saga, name="Order"):
    note: int = 0

    @starts(by="order")
    def open(self, command: Open) -> None: ...
