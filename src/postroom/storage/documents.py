"""The state of sagas and slips: JSON documents that units of work write, each if it is still as read."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic_core import to_json

from postroom.model.noise import random_bits
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row
from postroom.storage.shared_reads import SharedReads
from postroom.storage.units import Write

SQL = load_queries(__name__)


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
