"""A saga, and a worker that dies in it: python -m tests.engine.checkout URL MOMENT..., in its own folder.

A moment is a step's name, or that and " committed". Each kills one worker.
"""

import asyncio
import os
import signal
import sys
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from postroom import App, Command, Context, Event, Saga, handles, starts
from postroom.storage.postgres.database import PostgresDatabase
from postroom.storage.sqlite.database import SqliteDatabase
from tests.support.bus import ONCE, Entered, Ledger

PRICE = Decimal("999999999999.99999")
app = App("checkout")
fatal = []


@dataclass
class Placed(Event):
    order: int


@dataclass
class Paid(Event):
    order: int


@dataclass
class Overdue(Event):
    pass


@dataclass
class Ship(Command):
    order: int


@dataclass
class Shipped(Event):
    pass


def reach(moment):
    if moment in fatal and not Path(moment).exists():
        Path(moment).touch()
        os.kill(os.getpid(), signal.SIGKILL)


@app.saga(retry=ONCE)
@dataclass
class Checkout(Saga):
    steps: list[str] = field(default_factory=list)
    total: Decimal = Decimal(0)

    @starts(by="order")
    async def placed(self, event: Placed, ctx: Context):
        ctx.timeout(Overdue(), delay=3600)
        self.did("placed")

    @handles(by="order", wait=3600)
    async def paid(self, event: Paid, ctx: Context):
        self.total += PRICE
        ctx.send(Ship(event.order))
        self.did("paid")

    @handles
    async def shipped(self, event: Shipped, ctx: Context):
        ctx.timeout(Overdue(), delay=0.01)
        self.did("shipped")

    @handles
    async def overdue(self, event: Overdue):
        self.complete()
        self.did("overdue")

    def did(self, step):
        self.steps.append(step)
        reach(step)


@app.handler(keys=["dock"], retry=ONCE)
async def ship(command: Ship, ctx: Context):
    (await ctx.load(Ledger, "dock")).emit(Entered(command.order))
    ctx.publish(Shipped())


def die_after_commits(store):
    async def commit(self, units, real=store.commit):
        duplicates = await real(self, units)
        for moment in fatal:
            if any(f'"{moment.removesuffix(" committed")}"' in repr(unit.writes) for unit in units):
                reach(moment)
        return duplicates

    store.commit = commit


async def main(url, *moments):
    fatal.extend(moments)
    die_after_commits(SqliteDatabase)
    die_after_commits(PostgresDatabase)
    async with app.run(url, lease=0.3):
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
