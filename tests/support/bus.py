"""Messages, a gate and direct access to a store, for the contract suite."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from postroom import Aggregate, Command, Event, Retry, applies
from tests.support import eventually

ONCE = Retry(1)
THRICE = Retry(3, delay=0.01, factor=1)


@dataclass
class Job(Command):
    n: int = 0
    keys: list[str] = field(default_factory=list)


@dataclass
class Chore(Command):
    n: int = 0


@dataclass
class Noted(Event):
    n: int = 0


@dataclass
class Entered(Event):
    n: int


@dataclass
class Ledger(Aggregate):
    entries: list[int] = field(default_factory=list)

    @applies
    def entered(self, event: Entered) -> None:
        self.entries.append(event.n)


def keys_of(job):
    return job.keys


async def entries(bus, id):
    return (await bus.streams.load(Ledger, id)).entries


class Gate:
    """Holds each handler that passes through until the test lets it go."""

    def __init__(self):
        self.arrived = []
        self._open = set()
        self._lifted = False

    async def hold(self, name):
        self.arrived.append(name)
        await eventually(lambda: self._lifted or name in self._open, interval=0.002)

    async def reached_by(self, *names):
        await eventually(lambda: set(names) <= set(self.arrived), interval=0.002)

    def release(self, *names):
        self._open.update(names)

    def lift(self):
        self._lifted = True


async def statuses(bus, receipt):
    """Of the deliveries of a message and of all that it caused, by handler."""
    return {record.handler: record.status for record in await bus.admin.trace(receipt)}


async def reaches(bus, receipt, status):
    """Wait until a delivery of the message has this status, and return its record."""

    async def record():
        return next((each for each in await bus.admin.trace(receipt) if each.status == status), None)

    return await eventually(record, interval=0.005)


async def outlast(seconds):
    """For where the passing of time is the test's input, as when a lease must run out."""
    await asyncio.sleep(seconds)


def is_sqlite(url):
    return url.startswith("sqlite")


def direct(url):
    """Somebody else's connection to the same database, in autocommit."""
    if is_sqlite(url):
        return closing(sqlite3.connect(url.removeprefix("sqlite:///"), timeout=30, isolation_level=None))
    import psycopg

    return closing(psycopg.connect(url, autocommit=True))


def sql(url, statement):
    """The rows of one statement on a direct connection. Name tables as on PostgreSQL: postroom.messages."""
    with direct(url) as connection:
        cursor = connection.execute(
            statement.replace("postroom.", "postroom_") if is_sqlite(url) else statement
        )
        return cursor.fetchall() if cursor.description else []


@contextmanager
def writes_locked(url):
    """No message can be written inside the block; on SQLite, nothing at all."""
    with direct(url) as connection:
        connection.execute(
            "BEGIN IMMEDIATE" if is_sqlite(url) else "BEGIN; LOCK TABLE postroom.messages IN SHARE MODE"
        )
        yield
