"""An app in which sagas, a workflow, a view and a handler go wrong while their names are in `broken`."""

from dataclasses import dataclass
from typing import Any

from postroom import App, Command, Event, Flow, Retry, Saga, View, applies, handles, starts

broken: set[str] = set()


@dataclass
class Opened(Event):
    case: str


@dataclass
class Chased(Event):
    case: str


@dataclass
class Settle(Command):
    case: str


@dataclass
class Ping(Command):
    number: int = 0


@dataclass
class Claim(Saga):
    @starts(by="case")
    def opened(self, event: Opened) -> None:
        assert f"start {event.case}" not in broken, "cannot start"

    @handles(by="case")
    def chased(self, event: Chased) -> None:
        assert "saga" not in broken, "cannot chase"


@dataclass
class Appeal(Claim):
    pass


@dataclass
class Cases(View):
    @applies(by="case")
    def opened(self, event: Opened) -> None:
        assert "view" not in broken, "cannot show"


app = App("troubles")
app.saga(retry=Retry(1))(Claim)
app.saga(retry=Retry(1))(Appeal)
app.view(Cases)


@app.handler(retry=Retry(1))
async def ping(command: Ping) -> None:
    assert "ping" not in broken, "cannot ping"


@app.workflow(by="case", receives={Chased: "case"}, wait=0)
async def settle(command: Settle, flow: Flow) -> Any:
    await flow.call(Ping(2 if "history" in broken else 1))
    await flow.receive(Chased)
