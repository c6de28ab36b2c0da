"""An app with what is new in format 2. It uses only the public API, and is frozen with the fixtures.

It shares its database with the shop. Its handlers publish what they did as `Did`.
"""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from postroom import (
    Aggregate,
    App,
    Command,
    Context,
    Event,
    Flow,
    Hold,
    Limit,
    Personal,
    Reject,
    Retry,
    RetryLater,
    View,
    applies,
)

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
ROWS, ROWS_IN_AN_OUTAGE = 40, 30  # enough to fill pages of a history


@dataclass
class Did(Event, transient=True):
    what: str


@dataclass
class Do(Command):
    what: str


@dataclass
class Trial(Command[str]):
    member: str


@dataclass
class CollectDues(Command[list[int]]):
    member: str


@dataclass
class DuesPaid(Event):
    member: str
    cents: int


@dataclass
class Refund(Command[str]):
    member: str


@dataclass
class Verdict:
    approved: bool


@dataclass
class Outing(Command[list[str]]):
    id: str
    needs: list[str]


@dataclass
class Book(Command[str]):
    what: str


@dataclass
class Unbook(Command):
    code: str


@dataclass
class Import(Command[int]):
    file: str


@dataclass
class ImportRow(Command[int]):
    number: int


@dataclass
class Report(Command):
    name: str


@dataclass
class Charge(Command):
    member: str


@dataclass
class FetchStatement(Command):
    is_ever_out: bool


@dataclass
class Newsletter(Command):
    branch: str


@dataclass
class Visited(Event):
    member: str


@dataclass
class Applied(Event):
    member: str


@dataclass
class SetMotto(Command):
    text: str


@dataclass
class Join(Command):
    member: str
    email: Annotated[str, Personal("member", by="member")]
    fee: Decimal


@dataclass
class Joined(Event):
    email: Annotated[str | None, Personal("member")]
    fee: Decimal


@dataclass
class Member(Aggregate):
    email: str | None = None

    @applies
    def joined(self, event: Joined):
        self.email = event.email


@dataclass
class Roster(View, indexes=[("fee",)]):
    email: Annotated[str | None, Personal("member")] = None
    fee: Decimal = Decimal(0)

    @applies
    def joined(self, event: Joined):
        self.email, self.fee = event.email, event.fee


def club(*, outage=False):
    app = App("club")
    _add_workflows(app, outage)
    _add_handlers(app, outage)
    app.view(Roster)
    app.schedule("hourly", Report("hourly"), cron="0 * * * *", tz="Europe/Berlin", missed="all")
    return app


def _add_workflows(app, outage):
    @app.workflow(by="member")
    async def trial(command: Trial, flow: Flow) -> str:
        began = flow.now
        await flow.sleep(3 * HOUR)
        return f"{(flow.now - began) // HOUR} hours"

    @app.workflow(by="member", receives={DuesPaid: "member"})
    async def collect_dues(command: CollectDues, flow: Flow) -> list[int]:
        return [(await flow.receive(DuesPaid, timeout=3 * HOUR)).cents for _ in range(2)]

    @app.workflow(by="member")
    async def refund(command: Refund, flow: Flow) -> str:
        hold = Hold(Verdict, title="Approve a refund", assignee="board", excluded=[flow.envelope.actor])
        answer = await flow.ask(hold, command)
        return f"{answer.actor}: {answer.value.approved}"

    @app.workflow(by="id")
    async def outing(command: Outing, flow: Flow) -> list[str]:
        return [await flow.call(Book(what), undo=Unbook) for what in command.needs]

    @app.workflow(by="file")
    async def import_file(command: Import, flow: Flow) -> int:
        return sum(await flow.all(flow.call(ImportRow(number)) for number in range(ROWS)))

    @app.handler
    async def book(command: Book, ctx: Context) -> str:
        if command.what == "castle":
            raise Reject("It is not for rent.", code="taken")
        if outage and command.what == "boat":
            raise RetryLater(2 * HOUR, "The harbour is closed.")
        ctx.publish(Did(f"booked {command.what}"))
        return command.what.upper()

    @app.handler
    async def unbook(command: Unbook, ctx: Context):
        if outage and command.code == "BAND":
            raise RetryLater(2 * HOUR, "The band is on tour.")
        ctx.publish(Did(f"unbooked {command.code}"))

    @app.handler
    async def import_row(command: ImportRow, ctx: Context) -> int:
        if outage and command.number >= ROWS_IN_AN_OUTAGE:
            raise RetryLater(2 * HOUR)
        ctx.publish(Did(f"imported {command.number}"))
        return command.number


def _add_handlers(app, outage):
    @app.handler
    async def do(command: Do, ctx: Context):
        ctx.publish(Did(command.what))

    @app.handler
    async def report(command: Report, ctx: Context):
        ctx.publish(Did(f"reported {command.name} {ctx.envelope.scheduled_for.isoformat()}"))

    @app.handler(limits=[Limit("bank", rate=1, per=10 * MINUTE)])
    async def charge(command: Charge, ctx: Context):
        ctx.publish(Did(f"charged {command.member}"))

    @app.handler
    async def fetch_statement(command: FetchStatement):
        if outage or not command.is_ever_out:
            raise RetryLater(2 * HOUR, "It is not out yet.", give_up=5 * HOUR)

    @app.handler(fair_by="branch", limits=[Limit("mail", concurrency=1)])
    async def newsletter(command: Newsletter, ctx: Context):
        ctx.publish(Did(f"mailed {command.branch}"))

    @app.handler(batch=5, batch_wait=15 * MINUTE)
    async def count_visits(events: list[Visited], ctx: Context):
        ctx.of(events[0]).publish(Did(f"counted {' '.join(event.member for event in events)}"))

    @app.handler
    async def vet(event: Applied):
        if event.member == "max":
            raise Reject("Not this year.")

    async def welcome(event: Applied, ctx: Context):
        ctx.publish(Did(f"welcomed {event.member}"))

    if not outage:  # it is new, and must learn from what pruning has kept whom `vet` rejected
        app.handler(after=["club.vet"], start="beginning")(welcome)

    @app.handler(keys=["motto"], retry=Retry(1))
    async def set_motto(command: SetMotto):
        if outage and command.text == "older":
            raise ConnectionError("The printer does not answer.")

    @app.handler(keys=lambda command: [command.member], pure=True)
    async def join(command: Join, ctx: Context):
        (await ctx.load(Member, command.member)).emit(Joined(command.email, command.fee))
