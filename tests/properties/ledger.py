"""The app that the state machine drives."""

from dataclasses import dataclass, field

from postroom import (
    Aggregate,
    App,
    Command,
    Context,
    Event,
    Reject,
    Retry,
    Saga,
    View,
    applies,
    handles,
    starts,
)

ATTEMPTS = 3
PATIENCE = 3  # seconds until a saga's timeout


@dataclass
class Work:
    tag: int
    accounts: list[str]
    rejects: bool


@dataclass
class Post(Work, Command[int]):
    pass


@dataclass
class PostOrHold(Work, Command[int]):
    pass


@dataclass
class Noted(Work, Event):
    pass


@dataclass
class Entered(Event):
    tag: int


@dataclass
class Account(Aggregate, snapshot_every=3):
    tags: list[int] = field(default_factory=list)

    @applies
    def entered(self, event: Entered) -> None:
        self.tags.append(event.tag)


@dataclass
class Statement(View):
    tags: list[int] = field(default_factory=list)

    @applies
    def entered(self, event: Entered) -> None:
        self.tags.append(event.tag)


@dataclass
class Open(Command):
    order: str


@dataclass
class Extend(Command):
    order: str


@dataclass
class Pay(Command):
    order: str


@dataclass
class Overdue(Event):
    pass


@dataclass
class Order(Saga):
    steps: list[str] = field(default_factory=list)
    timer: str = ""

    @starts(by="order")
    async def open(self, command: Open, ctx: Context) -> None:
        self.steps.append("Open")
        self.timer = self.timer or ctx.timeout(Overdue(), delay=PATIENCE)

    @handles(by="order")
    async def extend(self, command: Extend, ctx: Context) -> None:
        self.steps.append("Extend")
        ctx.cancel(self.timer)
        self.timer = ctx.timeout(Overdue(), delay=PATIENCE)

    @handles(by="order")
    async def pay(self, command: Pay) -> None:
        self.steps.append("Pay")
        self.complete()

    @handles
    async def overdue(self, event: Overdue) -> None:
        self.steps.append("Overdue")
        self.complete()


def make_app(failures, pure):
    """`failures` says, by tag, how many more attempts are to fail. `pure` names the handlers that are."""
    app = App("ledger")
    # All backoffs of a run come to less than a second, so the model can count in whole ones.
    options = {"keys": lambda work: work.accounts, "retry": Retry(ATTEMPTS, delay=0.001, factor=1)}

    async def enter(work, ctx):
        for account in (await ctx.load_all(Account, work.accounts)).values():
            account.emit(Entered(work.tag))  # first, so that a failure has something to roll back
        if failures[work.tag]:
            failures[work.tag] -= 1
            raise RuntimeError("not yet")
        if work.rejects:
            raise Reject("no")
        return work.tag

    @app.handler(pure="post" in pure, **options)
    async def post(command: Post, ctx: Context) -> int:
        return await enter(command, ctx)

    @app.handler(hold_keys=True, pure="hold" in pure, **options)
    async def hold(command: PostOrHold, ctx: Context) -> int:
        return await enter(command, ctx)

    @app.handler(pure="note" in pure, **options)
    async def note(event: Noted, ctx: Context) -> None:
        await enter(event, ctx)

    @app.handler(after=["note"])
    async def echo(event: Noted, ctx: Context) -> None:
        (await ctx.load(Account, "echoes")).emit(Entered(event.tag))  # with no key, so these conflict

    app.view(Statement)
    app.saga(pure="Order" in pure)(Order)
    return app
