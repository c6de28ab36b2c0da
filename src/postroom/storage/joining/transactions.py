"""Reads and commits through a caller's handle."""

import json
from typing import Any

from postroom.model.errors import Unavailable
from postroom.storage.committer import explain, measure
from postroom.storage.database import BUS_CLOSED, Database
from postroom.storage.documents import SQL as DOCUMENTS
from postroom.storage.documents import StoredDocument
from postroom.storage.joining.drivers import DriverConnection, Handle, link_to
from postroom.storage.joining.joiner import Joiner, another_database
from postroom.storage.joining.postgres import PostgresJoiner
from postroom.storage.joining.sqlite import SqliteJoiner
from postroom.storage.queries import Query
from postroom.storage.rows import Row
from postroom.storage.sqlite.database import SqliteDatabase
from postroom.storage.units import Refusal, Unit
from postroom.storage.urls import PRODUCT_NAMES


class CallerTransactions:
    """One bus's way into its callers' transactions. It never commits or rolls back what a caller began.

    Errors of the caller's driver pass unchanged, so that the caller's own retries recognise them.
    """

    def __init__(self, database: Database) -> None:
        self._dialect = database.dialect
        self._joiner: Joiner = (
            SqliteJoiner(database) if isinstance(database, SqliteDatabase) else PostgresJoiner(database)
        )
        self._closed = False

    async def commit(self, handle: Handle, unit: Unit) -> frozenset[str]:
        """Writes all of a unit or none, and returns its duplicate ids."""
        measure(unit)
        try:
            return await self._joiner.commit(await self.link(handle), unit)
        except Refusal as refusal:
            raise explain(refusal, unit) from None

    async def fetch(self, handle: Handle, query: Query, width: int, /, **parameters: Any) -> list[Row]:
        """Rows of `width` columns as that transaction sees them, before a commit. Times are text."""
        columns = ", ".join(f"c{number}" for number in range(width))
        rows = await self._joiner.read(await self.link(handle), query, columns, parameters)
        return list(map(tuple, json.loads(rows)))

    async def document(self, handle: Handle, collection: str, id: str) -> StoredDocument | None:
        wanted = json.dumps([(collection, id)])
        [row] = await self.fetch(handle, DOCUMENTS["get"], len(StoredDocument._fields), wanted=wanted)
        return None if row[0] is None else StoredDocument._make(row)

    async def aclose(self) -> None:
        self._closed = True
        await self._joiner.aclose()

    async def link(self, handle: Handle) -> DriverConnection:
        """Anew each time: a session gives its connection back whenever it commits."""
        if self._closed:
            raise Unavailable(BUS_CLOSED)
        link = await link_to(handle)
        if link.dialect != self._dialect:
            raise another_database(
                PRODUCT_NAMES.get(link.dialect, link.dialect), PRODUCT_NAMES[self._dialect]
            )
        await self._joiner.verify(link)
        return link
