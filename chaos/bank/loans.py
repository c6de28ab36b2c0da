"""A workflow with parallel calls, a sleep, an event, undos and cancellation. Version 2 adds a call."""

import asyncio
import secrets
from dataclasses import dataclass

from chaos.bank.accounts import MANY_RETRIES
from postroom import Command, Context, Event, Flow, Module, Reject


@dataclass
class Lend(Command[list[str]]):
    ref: str
    vault: str
    refused: bool


@dataclass
class Signed(Event):
    ref: str


@dataclass
class CallOff(Command):
    ref: str
    after: float  # seconds


@dataclass
class Pledge(Command[str]):
    ref: str
    vault: str
    step: str


@dataclass
class Review(Command[str]):
    ref: str
    step: str
    refused: bool = False


@dataclass
class Reverse(Command):
    ref: str
    vault: str
    step: str
    receipt: str


@dataclass
class LoanBegan(Event):
    ref: str
    version: int


@dataclass
class LoanStep(Event):
    ref: str
    step: str
    receipt: str


def note(command, ctx):
    """Each attempt draws another receipt, so the checks can tell whose result the workflow got."""
    receipt = secrets.token_hex(4)
    ctx.publish(LoanStep(command.ref, command.step, receipt))
    return receipt


def make_module(version):
    module = Module("loans")
    vault = {"keys": lambda command: [f"vault:{command.vault}"], "retry": MANY_RETRIES}

    # A signature may come before its loan, or to one that is called off.
    @module.workflow(
        by="ref", receives={Signed: "ref"}, wait=86400, unread="drop", version=version, retry=MANY_RETRIES
    )
    async def lend(loan: Lend, flow: Flow) -> list[str]:
        def call(command):
            step = f"undo {command.step}"
            return flow.call(command, undo=lambda receipt: Reverse(loan.ref, loan.vault, step, receipt))

        flow.publish(LoanBegan(loan.ref, flow.version))
        receipts = await flow.all([call(Pledge(loan.ref, loan.vault, asset)) for asset in ("house", "car")])
        await flow.sleep(0.1)
        await flow.receive(Signed)
        if version >= 2 and flow.version >= 2:  # the first release's code lacks this
            receipts.append(await call(Review(loan.ref, "score")))
        return [*receipts, await call(Review(loan.ref, "grant", loan.refused))]

    # This is pure and its undo is not, so both kinds take turns on a vault's key.
    @module.handler(pure=True, **vault)
    async def pledge(command: Pledge, ctx: Context) -> str:
        return note(command, ctx)

    @module.handler(**vault)
    async def reverse(command: Reverse, ctx: Context):
        ctx.publish(LoanStep(command.ref, command.step, command.receipt))

    @module.handler(retry=MANY_RETRIES)
    async def review(command: Review, ctx: Context) -> str:
        await asyncio.sleep(0.1)  # so that a cancellation can meet it running
        if command.refused:
            raise Reject("too risky", code="refused")
        return note(command, ctx)

    @module.handler(retry=MANY_RETRIES)
    async def call_off(command: CallOff, ctx: Context):
        if command.after:
            ctx.send(CallOff(command.ref, 0), delay=command.after)
        else:
            ctx.cancel_workflow(lend, command.ref, reason="called off")

    return module
