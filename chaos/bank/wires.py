"""A routing slip whose last step may refuse, so that the two before it are undone."""

from dataclasses import dataclass

from chaos.bank.accounts import MANY_RETRIES
from postroom import Context, Event, Module, Reject, RoutingSlip

module = Module("wires")


@dataclass
class Wire:
    ref: str
    refused: bool
    steps: int = 0


@dataclass
class WireStep(Event):
    ref: str
    step: str
    number: int


def note(wire, step, ctx):
    wire.steps += 1
    ctx.publish(WireStep(wire.ref, step, wire.steps))


@module.activity("app://wires/reserve", retry=MANY_RETRIES, pure=True)
async def reserve(wire: Wire, ctx: Context):
    note(wire, "reserve", ctx)


@reserve.undo
async def release(wire: Wire, ctx: Context):
    note(wire, "release", ctx)


@module.activity("app://wires/convert", retry=MANY_RETRIES, pure=True)
def convert(wire: Wire, ctx: Context):
    note(wire, "convert", ctx)


@convert.undo
def revert(wire: Wire, ctx: Context):
    note(wire, "revert", ctx)


@module.activity("app://wires/deliver", retry=MANY_RETRIES)
async def deliver(wire: Wire, ctx: Context):
    note(wire, "deliver", ctx)
    if wire.refused:
        raise Reject("no such account")


ROUTES = RoutingSlip([reserve, convert, deliver])
