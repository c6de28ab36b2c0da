"""An app for the tests. Run as a module with KIND URL [KIND URL ...], it is a caller to kill."""

import asyncio
import os
import signal
import sys
from contextlib import AsyncExitStack
from dataclasses import dataclass

from postroom import App, Command, Event
from tests.support.handles import open_caller


@dataclass
class Ship(Command):
    order: str


@dataclass
class Placed(Event):
    order: str


def make_app(handled=None):
    app = App("shop")

    @app.handler
    async def ship(command: Ship) -> None:
        handled.append(command.order)

    @app.handler
    async def placed(event: Placed) -> None:
        handled.append(event.order)

    return app


async def place(bus, caller, order):
    await caller.execute(f"INSERT INTO orders VALUES ('{order}')")
    await bus.send(Ship(order), using=caller.handle)


async def die_before_the_second_commits(kinds, urls):
    """One process for many kinds, because starting it takes longer than the rest."""
    async with AsyncExitStack() as stack:
        buses = {url: await stack.enter_async_context(make_app().connect(url)) for url in set(urls)}
        for kind, url in zip(kinds, urls, strict=True):
            caller = await stack.enter_async_context(open_caller(kind, url))
            await place(buses[url], caller, f"first {kind}")
            await caller.commit()
            await place(buses[url], caller, f"second {kind}")
        os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    asyncio.run(die_before_the_second_commits(sys.argv[1::2], sys.argv[2::2]))
