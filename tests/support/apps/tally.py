"""An aggregate and a user's own Storage. As a program: one of several writers that race on a stream."""

import asyncio
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass, field

from postroom import Aggregate, Conflict, Event, applies, open_store


@dataclass
class Noted(Event, name="stores.Noted"):
    text: str
    seen: int = 0


@dataclass
class Tally(Aggregate, snapshot_every=10):
    notes: list[str] = field(default_factory=list)

    def note(self, *texts):
        for text in texts:
            self.emit(Noted(text, len(self.notes)))

    @applies
    def noted(self, event: Noted):
        self.notes.append(event.text)


class TableStorage:
    """Reads few commits at a time, as the protocol allows."""

    def __init__(self, path):
        self.path = path
        self._run("CREATE TABLE IF NOT EXISTS commits (stream, first, data, PRIMARY KEY (stream, first))")

    async def read(self, stream, first_version):
        query = "SELECT data FROM commits WHERE stream = ? AND first >= ? ORDER BY first LIMIT 5"
        return [data for (data,) in self._run(query, stream, first_version)]

    async def append(self, stream, first_version, commit):
        try:
            self._run("INSERT INTO commits VALUES (?, ?, ?)", stream, first_version, commit)
        except sqlite3.IntegrityError:
            raise Conflict from None

    def _run(self, query, *values):
        with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            return connection.execute(query, values).fetchall()


def location(text):
    return text if "://" in text else TableStorage(text)


async def note(store, id, *texts):
    await store.update(Tally, id, lambda tally: tally.note(*texts))


async def notes(id, *where):
    """As a store that is newly opened finds them."""
    async with open_store(*where) as store:
        return (await store.load(Tally, id)).notes


async def race(name, rounds, where):
    async with open_store(*map(location, where)) as store:
        for number in range(rounds):
            await note(store, "hot", *[f"{name}-{number}"] * (1 + number % 2))


if __name__ == "__main__":
    for line in sys.stdin:  # a race for each line, so that one start of Python serves many
        name, rounds, *where = line.split()
        asyncio.run(race(name, int(rounds), where))
        print("done", flush=True)
