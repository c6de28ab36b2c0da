"""An app with one workflow, which a test can break at each of its stages."""

from dataclasses import dataclass

from postroom import App, Command, Event, Flow, Retry

app = App("trips")
broken = set()  # "handler", "call" or "event"


@dataclass
class BookTrip(Command[str]):
    trip: str
    seats: int = 1


@dataclass
class Reserve(Command[str]):
    seat: str


@dataclass
class Release(Command):
    code: str


@dataclass
class TripPaid(Event):
    trip: str


def check(stage):
    if stage in broken:
        raise RuntimeError(f"a bug at the {stage}")


@app.handler(retry=Retry(1))
async def reserve(command: Reserve) -> str:
    check("handler")
    return command.seat.upper()


@app.handler
async def release(command: Release) -> None:
    pass


@app.workflow(by="trip", receives={TripPaid: "trip"}, retry=Retry(1))
async def book(command: BookTrip, flow: Flow) -> str:
    codes = await flow.all(flow.call(Reserve(f"s{n}"), undo=Release) for n in range(command.seats))
    check("call")
    await flow.receive(TripPaid, timeout=3600)
    check("event")
    return codes[0]
