"""A saga whose approval comes early, comes from a slow outside call, or never comes."""

import asyncio
from dataclasses import dataclass

from chaos.bank.accounts import MANY_RETRIES
from postroom import Command, Context, Event, Module, Saga, handles, starts

module = Module("payments")


@dataclass
class Pay(Command):
    ref: str
    approval: str  # early, asked or never


@dataclass
class Ask(Command):
    ref: str


@dataclass
class Approved(Event):
    ref: str


@dataclass
class Expired(Event):
    pass


@dataclass
class PaymentEnded(Event):
    ref: str
    how: str


@module.saga(retry=MANY_RETRIES, pure=True)
@dataclass
class Payment(Saga):
    @starts(by="ref")
    async def pay(self, command: Pay, ctx: Context):
        ctx.timeout(Expired(), delay=1.5)
        if command.approval == "asked":
            ctx.send(Ask(self.id))

    @handles(by="ref", wait=86400)
    async def approved(self, event: Approved, ctx: Context):
        ctx.publish(PaymentEnded(self.id, "paid"))
        self.complete()

    @handles
    async def expired(self, event: Expired, ctx: Context):
        ctx.publish(PaymentEnded(self.id, "expired"))
        self.complete()


@module.handler(retry=MANY_RETRIES)
async def ask(command: Ask, ctx: Context):
    """A slow call, so that a freeze can catch it.

    It has no state whose version would refuse a second commit.
    """
    await asyncio.sleep(0.8)
    ctx.publish(Approved(command.ref))
