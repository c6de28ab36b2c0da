"""The app that the tests of the command line name."""

import asyncio
import gc
import os
import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from postroom import App, Command, Context, Event, Module, Reject, Retry

app = App("kiosk")
spare = Module("spare")


@dataclass
class Sell(Command):
    item: str
    price: Decimal = Decimal(1)
    count: int = 1


@dataclass
class Sold(Event):
    item: str


@dataclass
class Swept(Event):
    """No handler takes it."""


@dataclass
class Fail(Command):
    text: str
    count: int = 0
    price: Decimal = Decimal(0)


@dataclass
class CountDown(Command):
    left: int


@dataclass
class Linger(Command):
    """Writes its pid to `folder`/started, and ends when `folder`/release exists."""

    folder: str
    blocking: bool = False


@app.handler(keys=lambda sell: [f"item:{sell.item}"])
async def sell(command: Sell, ctx: Context):
    if command.count < 1:
        raise Reject("nothing to sell")
    ctx.publish(Sold(command.item))


@app.handler(queue="books")
async def book(event: Sold):
    pass


@app.handler(retry=Retry(1))
async def fail(command: Fail):
    if not os.environ.get("KIOSK_MENDED"):
        raise ValueError(command.text)


@app.handler
async def count_down(command: CountDown, ctx: Context):
    if command.left:
        ctx.send(CountDown(command.left - 1))


@app.handler
async def linger(command: Linger):
    folder = Path(command.folder)
    (folder / "threshold").write_text(str(gc.get_threshold()[0]))
    (folder / "pid").write_text(str(os.getpid()))
    (folder / "pid").replace(folder / "started")
    while not (folder / "release").exists():
        if command.blocking:
            time.sleep(0.01)
        else:
            await asyncio.sleep(0.01)
