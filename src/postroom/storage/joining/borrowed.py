"""An SQLite database whose own reads and writes go through a caller's connection."""

import sqlite3
from collections.abc import Callable
from typing import Any, TypeVar

from postroom.model.errors import Unavailable
from postroom.storage.joining.drivers import DriverConnection, Handle
from postroom.storage.joining.sqlite import SqliteJoiner
from postroom.storage.joining.transactions import CallerTransactions
from postroom.storage.queries import Query
from postroom.storage.rows import Row
from postroom.storage.sqlite import schema
from postroom.storage.sqlite.connections import bind
from postroom.storage.sqlite.database import SqliteDatabase
from postroom.storage.sqlite.statements import drive_with

T = TypeVar("T")


class BorrowedDatabase(SqliteDatabase):
    """Serves one call, and holds nothing to close. What it sets up rolls back with the caller."""

    _link: DriverConnection

    def __init__(self, path: str, handle: Handle) -> None:
        super().__init__(path, None)
        self._handle = handle

    async def open(self) -> None:
        self._link = await CallerTransactions(self).link(self._handle)

    async def format(self) -> int | None:
        return await self._locked(lambda: drive_with(schema.read_format(), self._link.execute))

    async def migrate(self) -> None:
        await self._locked(lambda: drive_with(schema.migrate(), self._link.execute))

    async def execute(self, query: Query, /, **parameters: Any) -> list[Row]:
        bound = bind({"now": self.now(), **parameters})
        return await self._locked(lambda: self._run(query, bound))

    fetch = execute  # a snapshot without the lock may never be allowed to write

    def _write(
        self, work: Callable[[sqlite3.Connection], T], brief: bool = False, synced: bool = True
    ) -> Any:
        raise Unavailable("The bus is still connecting, and can write only in the caller's transaction.")

    async def _locked(self, work: Callable[[], T]) -> T:
        return await SqliteJoiner(self).atomically(self._link, work)

    def _run(self, query: Query, bound: dict[str, Any]) -> list[Row]:
        return list(map(tuple, [self._link.execute(statement, bound) for statement in query.sqlite][-1]))
