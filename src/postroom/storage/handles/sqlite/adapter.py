"""Begins and ends the transactions of a sqlite3.Connection that is lent."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, TypeVar

from postroom.model.errors import PostroomError
from postroom.storage.handles.adapter import Adapter, Thread, misuse
from postroom.storage.handles.sqlite.connection import Connection
from postroom.storage.queries import Query
from postroom.storage.rows import Row
from postroom.storage.sqlite.commit import commit
from postroom.storage.sqlite.connections import SETTINGS, bind, is_busy, is_outage, run, translate
from postroom.storage.sqlite.database import SqliteDatabase
from postroom.storage.sqlite.statements import drive
from postroom.storage.sqlite.writer import COURTESY, RETRY_INTERVAL
from postroom.storage.units import Unit

T = TypeVar("T")

# After a transaction the lock is left to other processes for this share of the time that it was held.
_REST_SHARE = 0.1
_LONGEST_REST = 0.1


class SqliteAdapter(Adapter):
    handle: Connection

    def __init__(self, database: SqliteDatabase, thread: Thread) -> None:
        super().__init__(database, thread)
        self._database = database
        self._ours = True  # whether the statement that is being prepared is postroom's
        self._abandoned = False
        self._began_at = self._rest_until = 0.0

    async def open(self) -> None:
        await self._do(self._connect)

    async def begin(self, idle_timeout: float) -> None:
        await asyncio.sleep(self._rest_until - time.monotonic())
        await self._database.give_way()
        self._reset_factories()
        # The comment keeps a user's BEGIN from finding this one, authorized, in the statement cache.
        await self._do(self._insist, "BEGIN IMMEDIATE -- postroom")
        self._began_at = time.monotonic()

    async def execute(self, query: Query, parameters: Mapping[str, Any]) -> list[Row]:
        self._reset_factories()
        bound = bind({"now": self._database.now(), **parameters})
        return await self._do(run, self.handle, query, bound)

    async def write(self, unit: Unit) -> None:
        self._reset_factories()
        await self._do(drive, commit([unit], self._database.now()), self.handle)

    async def commit(self) -> None:
        await self._do(self.handle.use, sqlite3.Connection.commit, self.handle)
        now = time.monotonic()
        self._rest_until = now + min(COURTESY + (now - self._began_at) * _REST_SHARE, _LONGEST_REST)

    def fault(self, error: Exception | None) -> PostroomError | None:
        if (cause := _cause(error)) and is_outage(cause) and not _is_from_elsewhere(cause):
            return translate(cause, self._database.path)
        if self.handle.refused or error or self.handle.in_transaction:
            return self.handle.refused
        return misuse("went on after an error that had rolled back its transaction")

    async def _disconnect(self) -> None:
        await self.in_thread(self._close)

    def _abandon(self, call: Future[Any]) -> None:
        self._abandoned = True
        threading.Thread(target=self._take_away, args=(call,), name="postroom rollback", daemon=True).start()

    def _take_away(self, call: Future[Any]) -> None:
        self._revoke()
        call.add_done_callback(lambda _: self._close())

    def _revoke(self) -> None:
        if hasattr(self, "handle"):  # or it has not connected yet
            self.handle.revoke()

    def _close(self) -> None:
        self._revoke()
        if hasattr(self, "handle"):
            sqlite3.Connection.close(self.handle)

    async def _do(self, function: Callable[..., T], *args: Any) -> T:
        self._ours = True
        try:
            return await self.in_thread(function, *args)
        except sqlite3.Error as error:
            raise translate(error, self._database.path) from error
        finally:
            self._ours = False

    def _reset_factories(self) -> None:
        """User code may have set its own."""
        self.handle.row_factory, self.handle.text_factory = None, str

    def _new_connection(self) -> Connection:
        # With an isolation level, a write outside the transaction tries to begin one, and is refused.
        return Connection(
            self._database.path, timeout=0, isolation_level="IMMEDIATE", check_same_thread=False
        )

    def _connect(self) -> None:
        self.handle = self._new_connection()
        for setting in (*SETTINGS, "foreign_keys = ON"):  # user code cannot set it inside a transaction
            self._insist(f"PRAGMA {setting}")
        self.handle.set_authorizer(self._authorize)

    def _insist(self, statement: str) -> None:
        while True:
            try:
                self.handle.execute(statement)
                return
            except sqlite3.Error as error:
                if self._abandoned or not is_busy(error):
                    raise
            time.sleep(RETRY_INTERVAL)

    def _authorize(self, action: int, subject: str | None, *details: str | None) -> int:
        if self._ours or (self.handle.in_transaction and action != sqlite3.SQLITE_TRANSACTION):
            return sqlite3.SQLITE_OK
        self.handle.refused = misuse(
            f"ran {subject} on its database handle"
            if self.handle.in_transaction
            else "used its database handle after the transaction had ended"
        )
        return sqlite3.SQLITE_DENY


def _is_from_elsewhere(error: sqlite3.Error) -> bool:
    """Our file is open and its lock is ours, so these concern another connection, and would never pass."""
    code = error.sqlite_errorcode & 0xFF
    return is_busy(error) or code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)


def _cause(error: BaseException | None) -> sqlite3.Error | None:
    """The driver's error, which an ORM may have wrapped."""
    return error if error is None or isinstance(error, sqlite3.Error) else _cause(error.__cause__)
