"""A dispatcher and its handler servers, for `postroom serve`."""

import asyncio
import os
from dataclasses import dataclass

from postroom import App, Command, Context, Event, Retry
from postroom.engine.worker import WorkerSettings
from postroom.transports import HttpTransport, spread

WorkerSettings.__new__.__defaults__ = tuple(
    WorkerSettings(lease=1.0)
)  # so that a killed worker is replaced soon


@dataclass(frozen=True)
class Pick(Command[int], name="fleet.Pick"):
    number: int
    items: list[str]


@dataclass(frozen=True)
class Picked(Event, name="fleet.Picked"):
    number: int


def dispatching(addresses):
    app = App("dispatcher")
    app.transport("http://127.0.0.1", HttpTransport(token="s3cret-of-the-fleet"))
    retry = Retry(1000, delay=0.1, factor=1)
    app.forward(Pick, to=spread(*addresses, by="number"), keys=lambda pick: pick.items, retry=retry)
    app.expose(Pick)
    return app


if addresses := os.environ.get("FLEET_ADDRESSES"):
    dispatcher = dispatching(addresses.split())

depot = App("depot")
depot.expose(Pick)


def note(*words):
    with open(os.environ["FLEET_JOURNAL"], "a") as journal:
        journal.write(" ".join(map(str, words)) + "\n")


@depot.handler
async def pick(command: Pick, ctx: Context):
    """It has no keys, so only the dispatcher keeps picks apart. It stays running while its gate exists."""
    note("start", command.number, os.environ["FLEET_NAME"])
    await asyncio.sleep(0.02)
    while os.path.exists(f"{os.environ['FLEET_JOURNAL']}.{command.number}"):
        await asyncio.sleep(0.02)
    ctx.publish(Picked(command.number))
    note("end", command.number, os.environ["FLEET_NAME"])
    return command.number * 2
