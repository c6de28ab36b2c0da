"""An app with one of everything that a flowchart shows."""

from dataclasses import dataclass

from postroom import (
    App,
    Command,
    CommandFailed,
    Context,
    Event,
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

app = App("mill")
ODD = '<b>"x"</b> & `y` #1;'


@dataclass
class Grind(Command, name="mill.Grind"):
    sacks: int


@dataclass
class Ground(Event, name="mill.Ground"):
    id: str = "1"


@dataclass
class Weighed(Event, name="mill.Weighed"):
    pass


@dataclass
class Bill(Command, name="mill.Bill"):
    pass


@dataclass
class Export(Command, name="mill.Export"):
    pass


@app.handler(retry=Retry(1))
async def grind(command: Grind, ctx: Context) -> None:
    assert command.sacks
    ctx.publish(Ground())


@app.handler
async def weigh(event: Ground, ctx: Context) -> None:
    ctx.publish(Weighed())


@app.handler(name=ODD)
async def watch(event: Ground) -> None:
    pass


@app.handler
async def bill(command: Bill) -> None:
    raise Reject("no account")


@app.activity("app://flour/bag")
async def bag(document: dict) -> None:
    pass


@bag.undo
async def unbag(document: dict) -> None:
    pass


@app.activity("app://flour/load")
async def load(document: dict) -> None:
    raise Reject("no cart")


@app.activity("app://flour/taste")
async def taste(document: dict) -> Hold:
    return Hold()


@app.saga(retry=Retry(1))
@dataclass
class Sale(Saga, name="MillSale"):
    @starts(by="id")
    async def ground(self, event: Ground, ctx: Context) -> None:
        ctx.send(Bill())
        ctx.start_slip({}, RoutingSlip([bag, load]))

    @handles
    async def unpaid(self, event: CommandFailed) -> None:
        raise RuntimeError("no ledger")


@app.view
@dataclass
class Sacks(View):
    count: int = 0

    @applies(by="id")
    def ground(self, event: Ground) -> None:
        self.count += 1


app.forward(Export, to="http://user:secret@127.0.0.1:1/commands")
