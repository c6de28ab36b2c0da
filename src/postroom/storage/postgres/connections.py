"""Connections to PostgreSQL: their pool, what their errors mean, and the server's clock."""

import asyncio
import math
import re
import shlex
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.errors import UndefinedFunction, UndefinedTable
from psycopg.pq import TransactionStatus
from psycopg.rows import TupleRow
from psycopg.types.string import TextBinaryLoader

from postroom.model.errors import ConfigurationError, PostroomError, Unavailable
from postroom.storage.database import BUS_CLOSED
from postroom.storage.migrations import FORMAT_TABLE, FormatChanged
from postroom.storage.queries import Query, load_queries, stored_functions
from postroom.storage.rows import Row, StorageError
from postroom.storage.urls import redact

SQL = load_queries(__name__)
Connection = psycopg.AsyncConnection[TupleRow]

# Without the timeouts, a connection to a host that has vanished hangs for a quarter of an hour or more.
_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
    "fallback_application_name": "postroom",
    "target_session_attrs": "primary",  # or the first host to answer would do, even a standby
}
# Lost connections, deadlocks, exhausted resources, lock timeouts, shutdowns, I/O errors and standbys.
_OUTAGES = ("08", "40", "53", "55P03", "57", "58", "25006", "25P03", "25P04")
_NO_DATABASE = re.compile(r'database "(.+)" does not exist$')  # a failure to connect has no SQLSTATE
# Seconds that a blocking read may hold up the event loop.
_BLOCKING_TIMEOUT = 3.0


def is_outage(error: psycopg.Error) -> bool:
    if error.sqlstate is None:
        return isinstance(error, psycopg.OperationalError | psycopg.InterfaceError)
    return error.sqlstate.startswith(_OUTAGES)


def lacks_format_table(error: BaseException | None) -> bool:
    """Whether a statement failed because the database no longer has this release's format."""
    return isinstance(error, UndefinedTable) and FORMAT_TABLE in (error.diag.message_primary or "")


def lacks_functions(error: BaseException | None) -> bool:
    """Whether a statement failed because this release's stored functions are not installed."""
    version = stored_functions().version
    return isinstance(error, UndefinedFunction) and version in (error.diag.message_primary or "")


async def run(connection: Connection, query: Query, parameters: dict[str, Any] | None = None) -> list[Row]:
    cursor = await connection.execute(query.postgres, parameters, binary=True)
    return list(await cursor.fetchall()) if cursor.rownumber is not None else []


async def is_direct(connection: Connection) -> bool:
    """Whether it has a session to itself, with no pooler between."""
    cursor = await connection.execute(SQL["is_direct"].postgres, {"pid": connection.info.backend_pid})
    return await cursor.fetchone() == (True,)


class Server:
    """Where to connect. Its errors name the URL, and never the password."""

    def __init__(self, url: str) -> None:
        self.name = redact(url)
        malformed = ConfigurationError(
            f"{self.name!r} is not a valid PostgreSQL URL. Use postgresql://user:password@host:5432/db, "
            "with special characters percent-encoded and only the options that libpq knows."
        )
        try:
            given = conninfo_to_dict(url)
        except (psycopg.Error, ValueError):
            raise malformed from None  # libpq's message quotes the URL
        # An unescaped "@" or "/" in a password makes libpq take part of it for the host, port or database.
        host, port, name = (str(given.get(part, "")) for part in ("host", "port", "dbname"))
        if "@" in host[1:] or port.strip("0123456789,") or ("@" in name and name not in unquote(self.name)):
            raise malformed
        self.conninfo = make_conninfo("", **{**_DEFAULTS, **given, "client_encoding": "utf8"})

    async def connect(self) -> Connection:
        """A connection in autocommit. It prepares nothing, so it works through a transaction pooler."""
        try:
            connection = await Connection.connect(self.conninfo, autocommit=True, prepare_threshold=None)
        except psycopg.Error as error:
            raise self.translate(error) from None
        connection.adapters.register_loader("json", TextBinaryLoader)
        return connection

    def translate(self, error: psycopg.Error) -> PostroomError:
        cause = str(error).strip().partition("\n")[0]
        if lacks_format_table(error):
            return FormatChanged.of(self.name)
        if is_outage(error):
            if missing := _NO_DATABASE.search(cause):
                cause += f". Check the name, or make it with `createdb {shlex.quote(missing[1])}`."
            return Unavailable(f"PostgreSQL at {self.name} is unavailable: {cause}")._of(self.name)
        return StorageError(f"PostgreSQL at {self.name} refused a statement: {cause}")


class Pool:
    """Connects on demand, in the caller's task.

    psycopg-pool reconnects in the background on its own backoff, and reports only that it timed out.
    Here a caller learns the cause, and the first attempt after an outage succeeds.
    """

    def __init__(self, server: Server, size: int) -> None:
        self._server = server
        self._slots = asyncio.Semaphore(size)
        self._idle: list[Connection] = []
        self._closed = False

    async def take(self) -> Connection:
        if self._closed:
            raise Unavailable(BUS_CLOSED)
        await self._slots.acquire()
        try:
            return self._idle.pop() if self._idle else await self._connect()
        except BaseException:
            self._slots.release()
            raise

    async def give_back(self, connection: Connection, *, is_broken: bool = False) -> None:
        """If it `is_broken`, closes the idle ones too: they are likely dead, or lead to a former primary."""
        self._slots.release()
        if is_broken or self._closed or connection.pgconn.transaction_status != TransactionStatus.IDLE:
            await connection.close()
        else:
            self._idle.append(connection)
        while is_broken and self._idle:
            await self._idle.pop().close()

    async def close(self) -> None:
        self._closed = True
        while self._idle:
            await self._idle.pop().close()

    async def _connect(self) -> Connection:
        connection = await self._server.connect()
        try:
            await connection.execute(SQL["prepare"].postgres, {"pid": connection.info.backend_pid})
        except BaseException as error:
            await connection.close()
            if isinstance(error, psycopg.Error):
                raise self._server.translate(error) from error
            raise
        return connection


class ServerClock:
    """This machine's clock, corrected by the least that makes it agree with the server's."""

    def __init__(self) -> None:
        self._offset = timedelta(0)
        self._compared_at = -math.inf

    def now(self) -> datetime:
        return datetime.now(UTC) + self._offset

    async def keep_up(self, connection: Connection, interval: float) -> None:
        if time.monotonic() - self._compared_at < interval:
            return
        self._compared_at = time.monotonic()
        asked = datetime.now(UTC)
        cursor = await connection.execute(SQL["now"].postgres, binary=True)
        answered = datetime.now(UTC)
        [(theirs,)] = await cursor.fetchall()
        # It read its clock at some moment between the two, so a slow reply does not spoil a good offset.
        self._offset = min(max(self._offset, theirs - answered), theirs - asked)


class BlockingReader:
    """Reads for callers that cannot await. Its thread and its connection start with the first read."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._thread = ThreadPoolExecutor(1, "postroom reader")
        self._connection: psycopg.Connection[TupleRow] | None = None
        self._last: Future[list[Row]] | None = None

    def fetch(self, sql: str) -> list[Row]:
        # While the server hangs, only the first caller waits for it.
        if self._last is None or self._last.done():
            self._last = self._thread.submit(self._read, sql)
            try:
                return self._last.result(_BLOCKING_TIMEOUT)
            except TimeoutError:
                pass
            except psycopg.Error as error:
                raise self._server.translate(error) from None
        raise Unavailable(
            f"PostgreSQL at {self._server.name} has not answered within {_BLOCKING_TIMEOUT:g} s."
        )._of(self._server.name)

    async def close(self) -> None:
        last, self._last = self._last, None
        if last:
            try:
                await asyncio.wait([asyncio.wrap_future(self._thread.submit(self._disconnect))], timeout=1)
            except RuntimeError:  # the interpreter is exiting, and has ended the thread
                self._disconnect()
        self._thread.shutdown(wait=False)

    def _read(self, sql: str) -> list[Row]:
        if self._connection:
            try:
                return list(self._connection.execute(sql))
            except psycopg.Error:  # an idle connection may have been dropped long ago
                self._disconnect()
        self._connection = psycopg.connect(self._server.conninfo, autocommit=True, prepare_threshold=None)
        return list(self._connection.execute(sql))

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()
