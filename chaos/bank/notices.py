"""Notices to customers, which use every scheduling control, and a schedule.

Each call publishes when it began and ended. One that commits had its lease throughout, so limits bind it.
"""

import asyncio
import time
from dataclasses import dataclass

from chaos.bank.accounts import MANY_RETRIES
from chaos.rules import BATCH, BEAT, CONCURRENCY, RATE, RATE_SPAN
from postroom import Command, Context, Event, Limit, Module, RetryLater

LINES = Limit("lines", concurrency=CONCURRENCY["lines"])
DESK = Limit("desk", concurrency=CONCURRENCY["desk"], by="branch")
GATEWAY = Limit("gateway", rate=RATE["gateway"], per=RATE_SPAN, by="branch")
_CALL = 0.03  # seconds
_BUSY = 0.2  # seconds from its send for which a notice is refused, if it is `busy`


@dataclass
class Notice:
    ref: str
    branch: str
    customers: list[str]
    trouble: str  # "flaky", "busy", "throttled" or none


@dataclass
class Phone(Notice, Command):
    pass


@dataclass
class Text(Notice, Command):
    pass


@dataclass
class Letter(Notice, Command):
    pass


@dataclass
class Notified(Event):
    ref: str
    call: str  # the ref of the first in its batch
    limits: list[str]
    began: float
    ended: float


@dataclass
class Beat(Command):
    pass


@dataclass
class Beaten(Event):
    due: float


async def notify(notices, contexts, limits):
    began = time.time()
    for notice, ctx in zip(notices, contexts, strict=True):
        if notice.trouble == "flaky" and ctx.attempt == 1:
            raise RuntimeError("planned failure")
        if notice.trouble in ("busy", "throttled") and began < ctx.envelope.created_at.timestamp() + _BUSY:
            limit = limits[0] if notice.trouble == "throttled" else None
            raise RetryLater(_BUSY, "planned failure", limit=limit)
    await asyncio.sleep(_CALL)
    keys = [limit.name if limit is LINES else f"{limit.name}/{notices[0].branch}" for limit in limits]
    ended = time.time()
    for notice, ctx in zip(notices, contexts, strict=True):
        ctx.publish(Notified(notice.ref, notices[0].ref, keys, began, ended))


def make_module(text_limits):
    """The releases differ in the limits of texts."""
    module = Module("notices")
    options = {
        "keys": lambda notice: [f"customer:{each}" for each in notice.customers],
        "fair_by": "branch",
        "retry": MANY_RETRIES,
    }

    @module.handler(limits=[LINES], priority=1, **options)
    async def phone(command: Phone, ctx: Context):
        await notify([command], [ctx], [LINES])

    @module.handler(limits=text_limits, **options)
    async def text(command: Text, ctx: Context):
        await notify([command], [ctx], text_limits)

    @module.handler(limits=[DESK, GATEWAY], batch=BATCH, batch_wait=0.05, **options)
    async def letters(commands: list[Letter], ctx: Context):
        await notify(commands, [ctx.of(each) for each in commands], [DESK, GATEWAY])

    @module.handler(limits=[LINES], priority=2, retry=MANY_RETRIES)
    async def beat(command: Beat, ctx: Context):
        ctx.publish(Beaten(ctx.envelope.scheduled_for.timestamp()))

    module.schedule("beat", Beat(), every=BEAT, missed="all")
    return module
