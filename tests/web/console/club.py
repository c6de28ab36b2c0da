"""An app with a workflow, limits, timers, a view and personal data."""

import asyncio
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

from postroom import App, Command, Context, Event, Flow, Limit, Personal, Reject, Retry, View, applies

Email = Annotated[str, Personal("person", by="person")]


@dataclass
class Join(Command[str]):
    member: str
    seats: int = 1


@dataclass
class Seat(Command[int]):
    number: int
    row: str = "A"


@dataclass
class Unseat(Command):
    number: int


@dataclass
class Remind(Command):
    member: str


@dataclass
class Print(Command):
    office: str


@dataclass
class FeePaid(Event):
    member: str


@dataclass
class Enrolled(Event):
    person: str
    email: Email
    fee: Decimal = Decimal(10)
    town: str = "Bath"


@dataclass
class Member(View, name="Member", indexes=["town"]):
    person: str = ""
    email: Email = ""
    fee: Decimal = Decimal(0)
    town: str = ""
    visits: int = 0

    @applies(by="person")
    def enrolled(self, event: Enrolled) -> None:
        self.person, self.email, self.fee, self.town = event.person, event.email, event.fee, event.town
        self.visits += 1


def club(row="A"):
    """Another `row` is a release whose workflow differs. Seat 3 is taken, and printing never ends."""
    app = App("club")
    app.view(Member)

    @app.handler(retry=Retry(1))
    async def seat(command: Seat) -> int:
        if command.number == 3:
            raise Reject("Seat 3 is taken.")
        return command.number

    @app.handler
    async def unseat(command: Unseat) -> None:
        pass

    @app.handler
    async def remind(command: Remind) -> None:
        pass

    @app.handler(limits=[Limit("printer", concurrency=1, by="office")])
    async def print_card(command: Print, ctx: Context) -> None:
        await asyncio.Event().wait()

    @app.workflow(by="member", receives={FeePaid: "member"})
    async def join(command: Join, flow: Flow) -> str:
        async def book(number):
            try:
                await flow.call(Seat(number, row), undo=Unseat)
            except Reject:
                await flow.call(Remind(command.member))

        await flow.all(book(number) for number in range(command.seats))
        await flow.first(flow.receive(FeePaid), flow.sleep(3600))
        return "joined"

    return app
