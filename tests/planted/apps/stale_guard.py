"""A saga ignores a scan that is older than the last one, but takes an ignored scan for the last one too."""

from dataclasses import dataclass
from functools import cache

from postroom import App, Command, Context, Event, Saga, starts
from postroom.testing import Harness


@dataclass
class Scan(Command):
    parcel: str
    number: int
    place: str


@dataclass
class Scanned(Event):
    parcel: str
    number: int
    place: str


@dataclass
class Located(Event):
    place: str


@cache
def build(fixed):
    app = App("tracking")

    @app.handler
    async def scan(command: Scan, ctx: Context) -> None:
        ctx.publish(Scanned(command.parcel, command.number, command.place))

    @app.saga
    @dataclass
    class Tracking(Saga):
        last: int = 0

        @starts(by="parcel")
        async def scanned(self, event: Scanned, ctx: Context) -> None:
            if event.number > self.last:
                ctx.publish(Located(event.place))
            self.last = max(self.last, event.number) if fixed else event.number

    return app


async def scenario(fixed):
    async with Harness(build(fixed)) as harness:
        await harness.send_all(Scan("p1", *each) for each in enumerate(["depot", "hub", "van", "door"], 1))
        assert harness.messages(Located)[-1] == Located("door")
