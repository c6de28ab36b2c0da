"""A batch handler drops duplicates within its batch, and so relies on where batches end."""

from dataclasses import dataclass, field
from functools import cache

from postroom import Aggregate, App, Command, Context, Event, applies
from postroom.testing import Harness


@dataclass
class Commented(Event):
    post: str


@dataclass
class Notify(Command):
    user: str
    post: str


@dataclass
class Notified(Event):
    user: str
    post: str


@dataclass
class Inbox(Aggregate):
    posts: list[str] = field(default_factory=list)

    @applies
    def notified(self, event: Notified) -> None:
        self.posts.append(event.post)


@cache
def build(fixed):
    app = App("forum")

    @app.handler
    async def notify_author(event: Commented, ctx: Context) -> None:
        ctx.send(Notify("ada", event.post))

    @app.handler
    async def notify_mentioned(event: Commented, ctx: Context) -> None:
        ctx.send(Notify("ada", event.post))

    @app.handler(batch=50, keys=lambda command: [f"inbox:{command.user}"])
    async def notify(commands: list[Notify], ctx: Context) -> None:
        seen = set()
        for command in commands:
            inbox = await ctx.of(command).load(Inbox, command.user)
            if not (command.post in inbox.posts if fixed else (command.user, command.post) in seen):
                inbox.emit(Notified(command.user, command.post))
            seen.add((command.user, command.post))

    return app


async def scenario(fixed):
    async with Harness(build(fixed)) as harness:
        await harness.publish(Commented("p1"))
        assert harness.messages(Notified) == [Notified("ada", "p1")]
