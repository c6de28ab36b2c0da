"""A batch goes out under its first message's idempotency key. After a crash it may return with more in it."""

from dataclasses import dataclass
from functools import cache

from postroom import App, Command, Context, Event
from postroom.testing import Harness


@dataclass
class CallEnded(Event):
    seconds: int


@dataclass
class Rate(Command):
    seconds: int


@dataclass
class Report(Command):
    cents: int


class Billing:
    def __init__(self):
        self.requests = {}

    def report(self, amounts, key):
        self.requests.setdefault(key, amounts)


@cache
def build(fixed):
    app = App("usage")
    app.provide(Billing, Billing)

    @app.handler
    async def connection_fee(event: CallEnded, ctx: Context) -> None:
        ctx.send(Report(10))
        ctx.send(Rate(event.seconds))

    @app.handler
    async def rate(command: Rate, ctx: Context) -> None:
        ctx.send(Report(2 * command.seconds))

    @app.handler(batch=100)
    async def report(commands: list[Report], ctx: Context, billing: Billing) -> None:
        if fixed:
            for command in commands:
                billing.report([command.cents], key=ctx.of(command).idempotency_key)
        else:
            billing.report([command.cents for command in commands], key=ctx.of(commands[0]).idempotency_key)

    return app


async def scenario(fixed):
    billing = Billing()
    async with Harness(build(fixed), provide={Billing: billing}) as harness:
        await harness.publish(CallEnded(60))
    assert sum(map(sum, billing.requests.values())) == 130
