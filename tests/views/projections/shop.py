"""An app whose projection keeps a row for every event, so that a lost or doubled one shows."""

import asyncio
import inspect
import json
import os
import signal
import sqlite3
import sys
import traceback
from contextlib import closing
from dataclasses import dataclass

import psycopg

from postroom import App, Event

KINDS = {  # the handle, and whether the functions are async
    "sqlite3": (sqlite3.Connection, False),
    "sqlite3-async": (sqlite3.Connection, True),
    "psycopg": (psycopg.Connection, False),
    "psycopg-async": (psycopg.AsyncConnection, True),
}
LEASE = 0.4  # seconds, for tests that have to outlast one
RESET = ("DROP TABLE IF EXISTS ledger", "CREATE TABLE ledger (place integer, n integer)")


@dataclass
class Booked(Event):
    n: int


def build(kind, after=lambda event, db: None):
    """`after` runs between an event's write and the commit."""
    handle, is_async = KINDS[kind]
    app = App("shop")
    ledger = app.projection("ledger")

    def insert(event, db):
        return db.execute(f"INSERT INTO ledger SELECT count(*), {event.n:d} FROM ledger")

    if is_async:

        @ledger.reset
        async def create(db: handle):
            for statement in RESET:
                await settled(db.execute(statement))

        @ledger.on
        async def book(event: Booked, db: handle):
            await settled(insert(event, db))
            await settled(after(event, db))

    else:

        @ledger.reset
        def create(db: handle):
            for statement in RESET:
                db.execute(statement)

        @ledger.on
        def book(event: Booked, db: handle):
            insert(event, db)
            after(event, db)

    return app


async def settled(result):
    return await result if inspect.isawaitable(result) else result


def select(url, sql):
    path = url.removeprefix("sqlite:///")
    with closing(psycopg.connect(url) if path == url else sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def booked(url):
    """In the order of applying."""
    return [n for (n,) in select(url, "SELECT n FROM ledger ORDER BY place")]


async def stopped(url):
    """Why the projection has stopped, if it has."""
    table = (
        "postroom_read_model_checkpoints" if url.startswith("sqlite") else "postroom.read_model_checkpoints"
    )
    rows = select(url, f"SELECT error FROM {table} WHERE error IS NOT NULL AND state <> 'retired'")
    return rows[0][0] if rows else None


async def _work(url, kind, at, name):
    """A worker that sends itself a signal between the write for one event and the commit."""

    def after(event, db):
        if event.n == int(at):
            print("there", os.getpid(), flush=True)
            os.kill(os.getpid(), signal.Signals[name])

    async with build(kind, after).run(url, lease=LEASE):
        await asyncio.Event().wait()


if __name__ == "__main__":
    for line in sys.stdin:  # a worker for each line, so that one start of Python serves many
        if not (pid := os.fork()):
            try:
                asyncio.run(_work(*json.loads(line)))
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(1)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
