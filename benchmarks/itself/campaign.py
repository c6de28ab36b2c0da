"""The app of the scheduling workloads: a campaign of mails, and the work that must not wait for it."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from benchmarks import load
from benchmarks.itself.probes import Probe
from postroom import App, Command, Limit

MAIL_SECONDS = 0.01

# Of the worker process, which runs one app.
_counts = Counter()
_released = asyncio.Event()


@dataclass
class Mail(Command):
    tenant: str
    is_timed: bool = False


@dataclass
class ResetPassword(Command):
    pass


@dataclass
class Export(Command):
    """It hangs until it is released, so the others of its handler stay ready."""

    tenant: int


@dataclass
class Turn(Command):
    tenant: int
    number: int


@dataclass
class Throttled(Command):
    """One may start in a day."""


def make_app(seen):
    """The timed messages put the time of their start in `seen`, by a clock that all processes share."""
    app = App("bench")

    @app.handler(fair_by="tenant")
    async def mail(command: Mail):
        if command.is_timed:
            seen.append((command.tenant, time.monotonic()))
        else:
            _counts["mails"] += 1
            await asyncio.sleep(MAIL_SECONDS)

    @app.handler
    async def reset_password(command: ResetPassword):
        seen.append((None, time.monotonic()))

    @app.handler(keys=lambda command: [f"probe:{command.number}"])
    async def probe(command: Probe):
        seen.append(command.number)

    @app.handler(fair_by="tenant")
    async def export(command: Export):
        await _released.wait()

    @app.handler(fair_by="tenant")
    async def turn(command: Turn):
        seen.append(command.number)

    @app.handler(limits=[Limit("daily", rate=1, per=timedelta(days=1))])
    async def throttled(command: Throttled):
        pass

    return app


def limited_app(seen, rate):
    app = App("bench")

    @app.handler(limits=[Limit("bench", rate=rate)])
    async def probe(command: Probe):
        seen.append((command.number, time.monotonic()))

    return app


async def senders(bus, seen, trial):
    """As `probes.senders`, but it waits only for its own commands, since the rest never ends."""
    with trial.stopwatch() as watch:
        total = await load.call_in_tasks(trial, load.CALLERS, lambda _, number: bus.send(Probe(number)))
        await load.eventually(lambda: len(seen) >= total)
    load.expect_each_once(seen, total)
    seen.clear()
    return watch.figures(total)


async def starts(bus, seen, count):
    """When the next `count` timed messages started, by tenant."""
    await load.eventually(lambda: len(seen) >= count)
    found = dict(seen)
    seen.clear()
    return found


async def mails_sent(bus, seen):
    return _counts["mails"]


async def release(bus, seen):
    _released.set()
