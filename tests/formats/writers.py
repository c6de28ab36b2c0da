"""Every kind of write, through the public API alone, so that an earlier release can run it too.

    python -m tests.formats.writers URL

runs a worker and senders flat out until a line comes on stdin. It then tries each write, and prints
what came of it.
"""

import asyncio
import json
import logging
import sqlite3
import sys
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass

import psycopg

from postroom import Aggregate, App, Command, Context, Event, Retry, RoutingSlip, View, applies, open_store

Connection = sqlite3.Connection | psycopg.Connection


@dataclass
class Count(Command):
    key: str = "a"


@dataclass
class Counted(Event):
    pass


@dataclass
class Fail(Command):
    pass


@dataclass
class Counter(Aggregate, snapshot_every=2):
    total: int = 0

    @applies
    def counted(self, event: Counted):
        self.total += 1


@dataclass
class Total(View):
    total: int = 0

    @applies
    def counted(self, event: Counted):
        self.total += 1


app = App("writers")
app.view(Total)
rows = app.projection("rows")


@app.handler(keys=lambda command: [command.key])
async def count(command: Count, ctx: Context):
    (await ctx.load(Counter, command.key)).emit(Counted())


@app.handler(retry=Retry(1))
async def fail(command: Fail):
    raise ValueError("It always fails.")


@app.handler
def note(event: Counted, db: Connection):
    db.execute("INSERT INTO notes VALUES (1)")


@rows.reset
def empty(db: Connection):
    db.execute("DELETE FROM projected")


@rows.on
def project(event: Counted, db: Connection):
    db.execute("INSERT INTO projected VALUES (1)")


def connect(url):
    is_file = url.startswith("sqlite")
    return closing(
        sqlite3.connect(url.removeprefix("sqlite:///"), timeout=30) if is_file else psycopg.connect(url)
    )


@asynccontextmanager
async def running(url):
    """Yields a bus with a worker, and a function that gives the error of each write, or None."""
    with connect(url) as connection:
        for table in "notes", "projected":
            connection.execute(f"CREATE TABLE {table} (n integer)")
        connection.commit()
    async with app.run(url) as bus, open_store(url) as store:
        await bus.wait(await bus.send(Count()), downstream=True)
        await bus.send(Count(), id="delayed", delay=3600)
        await bus.send(Fail())
        await bus.slips.start({}, RoutingSlip(["app://nowhere"]), id="slip")
        await bus.drain()
        [letter] = await bus.admin.dead_letters()

        async def send_using():
            with connect(url) as connection:
                await bus.send(Count(), using=connection)
                connection.commit()

        async def edit(store):
            async with store.edit(Counter, "edited") as counter:
                counter.emit(Counted())

        async def open_anew(opening):
            async with opening:
                pass

        writes = {
            "send": lambda: bus.send(Count()),
            "publish": lambda: bus.publish(Counted(), delay=60),
            "using": send_using,
            "cancel": lambda: bus.cancel("delayed"),
            "streams": lambda: edit(bus.streams),
            "open_store": lambda: edit(store),
            "start a slip": lambda: bus.slips.start({}, RoutingSlip(["app://nowhere"])),
            "retry": lambda: bus.admin.retry(letter.id),
            "discard": lambda: bus.admin.discard(letter.id),
            "pause": lambda: bus.admin.pause("writers.count"),
            "resume": lambda: bus.admin.resume("writers.count"),
            "rebuild": lambda: bus.admin.rebuild("Total"),
            "prune nothing": lambda: bus.admin.prune(older_than=3600),
            "prune": lambda: bus.admin.prune(older_than=0),
            "connect": lambda: open_anew(app.connect(url)),
            "open a store": lambda: open_anew(open_store(url)),
        }

        async def try_writes():
            errors = dict.fromkeys(writes)
            for name, write in writes.items():
                try:
                    await write()
                except Exception as error:
                    errors[name] = error
            return errors

        yield bus, try_writes


async def main(url):
    async with running(url) as (bus, try_writes), AsyncExitStack() as stack:
        sent = []

        async def keep_sending(key):
            while True:
                with suppress(Exception):
                    sent.append((await bus.send(Count(key))).id)
                await asyncio.sleep(0.002)

        for key in "abcd":
            stack.callback(asyncio.create_task(keep_sending(key)).cancel)
        while len(sent) < 40:
            await asyncio.sleep(0.01)
        print("busy", flush=True)
        await asyncio.to_thread(sys.stdin.readline)
        errors = {name: error and repr(error) for name, error in (await try_writes()).items()}
    print(json.dumps({"errors": errors, "sent": sent}))


if __name__ == "__main__":
    logging.disable()  # the worker fails on purpose
    asyncio.run(main(sys.argv[1]))
