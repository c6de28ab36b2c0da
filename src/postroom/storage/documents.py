"""The state of sagas and slips: JSON documents that units of work write, each if it is still as read."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import islice
from typing import Generic, TypeVar

from pydantic_core import to_json

from postroom.model.errors import ConfigurationError, Unavailable
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import DocumentId, Row, StoredDocument, Write, new_revision

T = TypeVar("T")

SQL = load_queries(__name__)


class SharedReads(Generic[T]):
    """Lets concurrent callers share one round trip. `read` gives one row for each thing wanted, in order.

    A caller never joins a read that has been sent, since that could miss its own earlier write.
    """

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


def insert(collection: str, id: str, status: str, data: str, correlation_id: str, version: int = 1) -> Write:
    """A write that is stale if the document exists."""
    return Write(collection, id, None, new_revision(), version, status, data, correlation_id)


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._reads: SharedReads[DocumentId] = SharedReads(self._read)

    async def get(self, collection: str, id: str) -> StoredDocument | None:
        """Concurrent gets share a round trip."""
        return (await self.get_all([(collection, id)]))[0]

    async def get_all(self, wanted: Sequence[tuple[str, str]]) -> list[StoredDocument | None]:
        """By collection and id, from one snapshot."""
        rows = await self._reads.fetch([DocumentId(collection, id) for collection, id in wanted])
        return [None if each.id is None else each for each in map(StoredDocument._make, rows)]

    async def find(
        self, collection: str, *, status: str | None = None, cursor: str = "", limit: int = 100
    ) -> list[StoredDocument]:
        """In id order, past the id `cursor`."""
        query = SQL["page" if status is None else "page_by_status"]
        rows = await self._database.scan(
            query, collection=collection, status=status, cursor=cursor, limit=min(limit, 2**62)
        )
        return list(map(StoredDocument._make, rows))

    async def _read(self, wanted: list[DocumentId]) -> list[Row]:
        query = SQL["get_directly" if self._database.is_read_only else "get"]
        return await self._database.fetch(query, wanted=to_json(wanted).decode())
