"""Joins a transaction on SQLite."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from postroom.model.errors import Conflict, Unavailable
from postroom.storage.joining.drivers import DriverConnection
from postroom.storage.joining.joiner import another_database
from postroom.storage.queries import Query, load_queries
from postroom.storage.sqlite.commit import commit
from postroom.storage.sqlite.connections import is_busy
from postroom.storage.sqlite.database import SqliteDatabase
from postroom.storage.sqlite.statements import drive_with
from postroom.storage.sqlite.writer import RETRY_INTERVAL
from postroom.storage.units import Unit

SQL = load_queries(__name__)
T = TypeVar("T")

# Seconds. Not for ever, because the lock may be held by another connection of the caller itself.
_PATIENCE = 30.0


class SqliteJoiner:
    """Workers notice the caller's commit by themselves, as they do any other connection's."""

    def __init__(self, database: SqliteDatabase) -> None:
        self._database = database

    async def verify(self, link: DriverConnection) -> None:
        # The first is the main database. This pragma starts no snapshot, unlike a SELECT from it.
        path = (await link.run(lambda: link.execute("PRAGMA database_list", ())))[0][2]
        with suppress(OSError):
            if os.path.samefile(path, self._database.path):
                return
        raise another_database(os.fsdecode(path) or "a database in memory", self._database.path)

    async def read(
        self, link: DriverConnection, query: Query, columns: str, parameters: dict[str, Any]
    ) -> str:
        sql = SQL["as_json"].sqlite[0].format(columns=columns, query=query.sqlite[0])

        def read() -> str:
            if link.connection.in_transaction:  # a snapshot without the lock may never be allowed to write
                _lock(link)
            rows: str = link.execute(sql, parameters)[0][0]
            return rows

        return await self._patiently(link, read)

    async def commit(self, link: DriverConnection, unit: Unit) -> frozenset[str]:
        def write() -> frozenset[str]:
            _lock(link)  # first, for the release of an outermost savepoint commits
            with _savepoint(link):
                _lock(link)  # in autocommit it was let go at once
                return drive_with(commit([unit], self._database.now()), link.execute)

        return await self._patiently(link, write)

    async def atomically(self, link: DriverConnection, work: Callable[[], T]) -> T:
        """All of `work` or none, under the write lock. It needs no table, and begins no transaction."""

        def write() -> T:
            with _savepoint(link):
                link.execute(SQL["lock_without_tables"].sqlite[0], ())
                return work()

        return await self._patiently(link, write)

    async def aclose(self) -> None:
        """It holds nothing."""

    async def _patiently(self, link: DriverConnection, work: Callable[[], T]) -> T:
        """Waits for the lock here: SQLite's own waiting would stop the loop that its holder may need."""
        started = time.monotonic()

        def attempt() -> T:
            [(timeout,)] = link.execute("PRAGMA busy_timeout", ())
            link.execute("PRAGMA busy_timeout = 0", ())
            try:
                return work()
            finally:
                with suppress(Exception):  # a connection that broke must not hide the cause
                    link.execute(f"PRAGMA busy_timeout = {int(timeout)}", ())

        while True:
            try:
                result: T = await link.run(attempt)
                return result
            except Exception as error:
                cause = _sqlite_error(error)
                if cause is None or not is_busy(cause):
                    raise
                if cause.sqlite_errorcode == sqlite3.SQLITE_BUSY_SNAPSHOT:
                    raise Conflict(
                        "Another connection has written since this transaction first read, so SQLite lets it "
                        "write nothing. Roll it back and repeat. To prevent this, begin with BEGIN IMMEDIATE "
                        '(in Django: "transaction_mode": "IMMEDIATE"), and leave no cursor half read.'
                    ) from error
                self._database.require_writable()
                if time.monotonic() - started > _PATIENCE:
                    raise Unavailable(
                        f"Another connection has held the write lock of {self._database.path} for "
                        f"{_PATIENCE:g} s. Nothing was sent. End that transaction, or send through it."
                    ) from error
            await asyncio.sleep(RETRY_INTERVAL)


@contextmanager
def _savepoint(link: DriverConnection) -> Iterator[None]:
    link.execute("SAVEPOINT postroom", ())
    try:
        yield
        link.execute("RELEASE postroom", ())
    except BaseException:
        with suppress(Exception):  # some errors end the whole transaction
            link.execute("ROLLBACK TO postroom", ())
            link.execute("RELEASE postroom", ())
        raise


def _lock(link: DriverConnection) -> None:
    link.execute(SQL["lock"].sqlite[0], ())


def _sqlite_error(error: BaseException | None) -> sqlite3.Error | None:
    """SQLAlchemy and Django raise their own errors from it."""
    while error is not None and not isinstance(error, sqlite3.Error):
        error = error.__cause__
    return error
