"""The state of sagas and slips: JSON documents that units of work write, each if it is still as read."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from pydantic_core import to_json

from postroom.model.errors import ConfigurationError, Unavailable
from postroom.model.random_bits import random_bits
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row, Write

T = TypeVar("T")

SQL = load_queries(__name__)


class SharedReads(Generic[T]):
    """`read` gives one row for each thing wanted, in order. No caller joins a read that has left."""

    def __init__(self, read: Callable[[list[T]], Awaitable[list[Row]]]) -> None:
        self._read = read
        self._loop = asyncio.get_running_loop()
        self._waiting: list[tuple[Sequence[T], asyncio.Future[list[Row]]]] = []
        self._reader: asyncio.Task[None] | None = None

    def require_own_loop(self) -> None:
        if asyncio.get_running_loop() is not self._loop:
            raise ConfigurationError(
                "This store belongs to another event loop. From another thread, use "
                "asyncio.run_coroutine_threadsafe, or open a store there."
            )

    def fetch(self, wanted: Sequence[T]) -> asyncio.Future[list[Row]]:
        self.require_own_loop()
        done: asyncio.Future[list[Row]] = self._loop.create_future()
        self._waiting.append((wanted, done))
        if self._reader is None:
            self._reader = asyncio.create_task(self._serve(), name="postroom loads")
        return done

    async def _serve(self) -> None:
        failure: Exception = Unavailable("The store was closed during a read.")
        batch = []
        try:
            while self._waiting:
                batch, self._waiting = self._waiting, []
                rows = iter(await self._read([each for wanted, _ in batch for each in wanted]))
                for wanted, done in batch:
                    own = list(islice(rows, len(wanted)))
                    if not done.done():
                        done.set_result(own)
        except Exception as error:
            failure = error
        finally:
            batch, self._waiting, self._reader = batch + self._waiting, [], None
            for _, done in batch:
                if not done.done():
                    done.set_exception(failure)


class StoredDocument(NamedTuple):
    collection: str
    id: str
    revision: int
    version: int
    status: str
    data: str
    correlation_id: str
    updated_at: str | datetime

    def update(self, status: str, data: str, version: int | None = None) -> Write:
        return self._write(version or self.version, status, data)

    def delete(self) -> Write:
        return self._write(self.version, self.status, None)

    def _write(self, version: int, status: str, data: str | None) -> Write:
        return Write(
            self.collection, self.id, self.revision, _revision(), version, status, data, self.correlation_id
        )


def insert(collection: str, id: str, status: str, data: str, correlation_id: str, version: int = 1) -> Write:
    """A write that is stale if the document exists."""
    return Write(collection, id, None, _revision(), version, status, data, correlation_id)


def _revision() -> int:
    # Random, so that a document which was deleted and made again is not taken for the one that was read.
    return random_bits()


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._reads: SharedReads[tuple[str, str]] = SharedReads(self._read)

    async def get(self, collection: str, id: str) -> StoredDocument | None:
        """Concurrent gets share a round trip."""
        return (await self.get_all([(collection, id)]))[0]

    async def get_all(self, wanted: Sequence[tuple[str, str]]) -> list[StoredDocument | None]:
        """By collection and id, from one snapshot."""
        return [
            None if row[0] is None else StoredDocument._make(row) for row in await self._reads.fetch(wanted)
        ]

    async def find(
        self, collection: str, *, status: str | None = None, cursor: str = "", limit: int = 100
    ) -> list[StoredDocument]:
        """In id order, past the id `cursor`."""
        query = SQL["page" if status is None else "page_by_status"]
        rows = await self._database.scan(
            query, collection=collection, status=status, cursor=cursor, limit=min(limit, 2**62)
        )
        return list(map(StoredDocument._make, rows))

    async def _read(self, wanted: list[tuple[str, str]]) -> list[Row]:
        return await self._database.fetch(SQL["get"], wanted=to_json(wanted).decode())
