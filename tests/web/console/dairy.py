"""An app whose nodes share names, handlers and base classes, so that a loose link lists too much."""

from dataclasses import dataclass

from postroom import (
    App,
    Command,
    CommandFailed,
    Context,
    Event,
    Flow,
    Hold,
    Reject,
    Retry,
    RoutingSlip,
    Saga,
    View,
    applies,
    handles,
    starts,
)

app = App("dairy")


@dataclass
class CowEvent(Event):
    cow: str


@dataclass
class Fed(CowEvent):
    pass


@dataclass
class Milked(CowEvent):
    pass


@dataclass
class Washed(CowEvent):
    pass


@dataclass
class Bedded(CowEvent):
    pass


@dataclass
class Churn(Command):
    pass


@dataclass
class Skim(Command):
    pass


@dataclass
class Ripen(Command):
    cheese: str


@app.handler
async def churn(command: Churn) -> None:
    raise Reject("too warm")


@app.handler
async def skim(command: Skim) -> None:
    raise Reject("no cream")


@app.handler
async def complain(event: CommandFailed) -> None:
    pass


@app.handler(batch=20)
async def tally(events: list[CowEvent], ctx: Context) -> None:
    if any(isinstance(event, Bedded) for event in events):
        ctx.send(Skim())


@app.saga(retry=Retry(1))
@dataclass
class Day(Saga):
    @starts(by="cow")
    async def fed(self, event: Fed) -> None:
        assert event.cow != "Bess"

    @handles(by="cow")
    async def milked(self, event: Milked) -> None:
        raise RuntimeError("no pail")


@app.view
@dataclass
class Pails(View):
    @applies(by="cow")
    def milked(self, event: Milked) -> None:
        raise RuntimeError("a leak")


@app.activity("app://milk/fill", retry=Retry(1))
async def fill(document: dict) -> None:
    pass


@fill.undo
async def pour_out(document: dict) -> None:
    raise RuntimeError("no drain")


@app.activity("app://milk/seal")
async def seal(document: dict) -> None:
    raise Reject("no caps")


BOTTLING = RoutingSlip([fill, seal])


@app.workflow(by="cheese")
async def ripen(command: Ripen, flow: Flow) -> None:
    await flow.ask(Hold(title="Taste it"), command)
    await flow.call(Churn())


app.schedule("mornings", Churn(), cron="0 5 * * *", missed="skip")
