"""SQLAlchemy's AsyncSession on SQLite, through aiosqlite."""

import asyncio
from contextlib import AsyncExitStack
from typing import Any

import aiosqlite

from postroom.storage.drivers.adapter import Thread
from postroom.storage.drivers.sqlalchemy.async_session import AsyncSessionAdapter
from postroom.storage.drivers.sqlite import Connection, SqliteAdapter
from postroom.storage.sqlite.database import SqliteDatabase

_ROWS_AT_ONCE = 64


class _Borrowed:
    """aiosqlite ends its thread only by closing its connection, which is the adapter's to close."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def close(self) -> None:
        pass


class _Driver(aiosqlite.Connection):
    def __init__(self, connection: Connection) -> None:
        borrowed: Any = _Borrowed(connection)
        super().__init__(lambda: borrowed, _ROWS_AT_ONCE)
        self._revoke = connection.revoke

    async def _execute(self, fn: Any, *args: Any, **options: Any) -> Any:
        try:
            return await super()._execute(fn, *args, **options)  # type: ignore[no-untyped-call]
        except asyncio.CancelledError:
            # SQLAlchemy now gives the transaction up, but would first wait for the statement to end.
            await asyncio.to_thread(self._revoke)
            raise


class SqliteAsyncSessionAdapter(AsyncSessionAdapter, SqliteAdapter):
    _url = "sqlite+aiosqlite://"

    def __init__(self, database: SqliteDatabase, thread: Thread) -> None:
        super().__init__(database, thread)
        self._drivers = AsyncExitStack()

    async def close(self) -> None:
        async with self._drivers:
            await super().close()

    async def _driver(self) -> Any:
        return await self._drivers.enter_async_context(_Driver(self.handle))
