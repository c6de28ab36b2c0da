"""An app with work of every kind, whose effects are all in its database."""

from dataclasses import dataclass, field

from postroom import App, Context, Event, RoutingSlip, Saga, View, applies, handles, starts
from tests.support.bus import Entered, Job, Ledger, keys_of


@dataclass
class Opened(Event):
    id: str


@dataclass
class Paid(Event):
    id: str


@dataclass
class Checkout(Saga):
    steps: list[str] = field(default_factory=list)

    @starts(by="id")
    async def opened(self, event: Opened):
        self.steps.append("opened")

    @handles(by="id", wait=3600)
    async def paid(self, event: Paid):
        self.steps.append("paid")


@dataclass
class Book(View):
    entries: list[int] = field(default_factory=list)

    @applies
    def entered(self, event: Entered):
        self.entries.append(event.n)


@dataclass
class Parcel:
    stamps: list[str] = field(default_factory=list)


SHIPPING = RoutingSlip(["app://pack", "app://ship"])


def shop(gate):
    """Job 1, and the second step of a slip, stop at the gate."""
    app = App("shop")
    app.saga(Checkout)
    app.view(Book)

    @app.handler(keys=keys_of)
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, command.keys[0])).emit(Entered(command.n))
        if command.n == 1:
            await gate.hold("job")

    @app.activity("app://pack")
    async def pack(parcel: Parcel):
        parcel.stamps.append("packed")

    @app.activity("app://ship")
    async def ship(parcel: Parcel):
        parcel.stamps.append("shipped")
        await gate.hold("ship")

    return app
