"""SQLAlchemy: its sessions and connections in `using=`, and its sessions as handles.

A Session needs neither greenlet nor aiosqlite, so only the code for AsyncSession imports them.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import cache
from typing import Any, ClassVar, NoReturn

from sqlalchemy import Connection, Engine, RootTransaction, StaticPool, create_engine, orm
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.util import greenlet_spawn

from postroom.model.errors import ConfigurationError, PostroomError
from postroom.storage.database import Database
from postroom.storage.drivers.adapter import (
    Adapter,
    DriverConnection,
    Guarded,
    Run,
    Thread,
    calling_thread,
    misuse,
    require_callers_loop,
)
from postroom.storage.drivers.sqlite3 import SqliteHandle

_DIALECTS = {
    "pysqlite": "sqlite",
    "aiosqlite": "sqlite",
    "psycopg": "postgres",
    "psycopg2": "postgres",
    "asyncpg": "postgres",
}
# One connection, which is not rolled back as it goes to and from SQLAlchemy's pool.
_ENGINE_OPTIONS: dict[str, Any] = {"poolclass": StaticPool, "pool_reset_on_return": None}
_MOST_FLUSHES = 100
_ROWS_AT_ONCE = 64


async def join(handle: Any) -> DriverConnection:
    run = calling_thread.get()
    found: DriverConnection = await run(lambda: _wrap(handle, run))
    return found


async def join_async(handle: Any) -> DriverConnection:
    require_callers_loop(handle)
    found: DriverConnection = await handle.run_sync(_wrap, lambda call: handle.run_sync(lambda _: call()))
    return found


async def join_async_scoped(registry: Any) -> DriverConnection:
    return await join_async(registry())


def _wrap(handle: Any, run: Run) -> DriverConnection:
    """Its statements go through SQLAlchemy, which otherwise would not know that it has to commit."""
    connection = handle if isinstance(handle, Connection) else handle.connection()
    driver = connection.dialect.driver
    if driver not in _DIALECTS:
        raise ConfigurationError(
            f"using cannot join SQLAlchemy on {connection.dialect.name}+{driver}. "
            f"Use one of these drivers: {', '.join(_DIALECTS)}."
        )

    def execute(sql: str, parameters: Any) -> Any:
        if driver == "asyncpg":
            sql %= {name: f"${number}" for number, name in enumerate(parameters, 1)}
            parameters = tuple(parameters.values())
        result = connection.exec_driver_sql(sql, parameters)
        return result.all() if result.returns_rows else []

    return DriverConnection(_DIALECTS[driver], connection.connection.driver_connection, execute, run)


class SessionHandle(Guarded, orm.Session):
    def begin(self, nested: bool = False) -> orm.SessionTransaction:
        if not nested:
            self.refuse("called begin() on its database handle, which is in a transaction already")
        return super().begin(nested=True)

    def reset(self) -> NoReturn:
        self.refuse("called reset() on its database handle")

    def invalidate(self) -> NoReturn:
        self.refuse("called invalidate() on its database handle")


class SessionAdapter(Adapter):
    """A mixin for a driver's adapter, which begins and ends each transaction. It adds a Session for each."""

    _urls: ClassVar = {"sqlite": "sqlite://", "postgres": "postgresql+psycopg://"}
    _database: Any
    _engine: Engine | None = None
    _root: RootTransaction | None = None
    _session: SessionHandle | None = None

    @property
    def user_handle(self) -> Any:
        return self._session

    async def begin(self, idle_timeout: float) -> None:
        await super().begin(idle_timeout)  # type: ignore[safe-super]
        try:
            # Only the first Session runs statements as it opens, by which the engine gets to know the server.
            await (self._without_io if self._engine else self._in_orm)(self._open_session)
        except SQLAlchemyError as error:
            raise self.fault(error) or error from error.__cause__

    async def flush(self) -> None:
        assert self._session
        if self._session.in_nested_transaction() or _has_changes(self._session):
            await self._in_orm(self._flush)

    def flush_here(self) -> None:
        if not self.fault(None):
            self._flush()

    async def commit(self) -> None:
        await self._end_session()
        await super().commit()  # type: ignore[safe-super]

    async def share(self, on_close: Callable[[bool], None]) -> bool:
        await self._end_session()
        return await super().share(on_close)

    async def begin_part(self) -> None:
        await super().begin_part()
        await self._without_io(self._open_session)

    def fault(self, error: Exception | None) -> PostroomError | None:
        if self._session and self._session.refused:
            return self._session.refused
        fault: PostroomError | None = super().fault(error)  # type: ignore[safe-super]
        if fault or error or not (self._root and self._session):
            return fault
        if self._root.is_active and self._session.is_active and not self._root.connection.invalidated:
            return None
        return misuse("went on after its Session had been rolled back, as it is when a flush fails")

    def _in_orm(self, function: Callable[[], None]) -> Awaitable[None]:
        return self.in_thread(function)

    async def _without_io(self, function: Callable[[], None]) -> None:
        """As `_in_orm`, for a function that runs no statement, and so needs no thread."""
        function()

    async def _end_session(self) -> None:
        if self._session and self._root:
            has_savepoint = self._root.connection.in_nested_transaction()  # which closing may roll back
            await (self._in_orm if has_savepoint else self._without_io)(self._close_session)

    def _new_engine(self) -> Engine:
        return create_engine(
            self._urls[self._database.dialect], creator=lambda: self.handle, **_ENGINE_OPTIONS
        )

    def _connect_orm(self) -> Connection:
        if self._engine is None:
            self._engine = self._new_engine()
            dialect: Any = self._engine.dialect
            # Keep SQLAlchemy from ending the adapter's connection. `fault` reports an attempted rollback.
            dialect.do_rollback = dialect.do_close = dialect.do_terminate = lambda connection: None
            dialect.do_commit = lambda connection: self.handle.commit()  # which refuses
        return self._engine.connect()

    def _open_session(self) -> None:
        connection = self._connect_orm()
        self._root = connection.begin()
        self._session = SessionHandle(connection, join_transaction_mode="rollback_only")

    def _flush(self) -> None:
        """Write all that Session.commit would."""
        session = self._session
        assert session
        while savepoint := session.get_nested_transaction():
            savepoint.commit()
        for _ in range(_MOST_FLUSHES):
            if not _has_changes(session):
                return
            session.flush()
        raise orm.exc.FlushError(f"The Session still has changes after {_MOST_FLUSHES} flushes.")

    def _close_session(self) -> None:
        session, root, self._session, self._root = self._session, self._root, None, None
        if session and root:
            with suppress(SQLAlchemyError):  # a savepoint cannot be undone on a lost connection
                orm.Session.close(session)
            root.connection.close()


def _has_changes(session: orm.Session) -> bool:
    return bool(session.new or session.deleted or session.dirty)


class AsyncSessionAdapter(SessionAdapter):
    """Wraps each Session in an AsyncSession."""

    _urls: ClassVar = {"sqlite": "sqlite+aiosqlite://", "postgres": "postgresql+psycopg://"}
    _async_session: Any = None

    @property
    def user_handle(self) -> Any:
        return self._async_session

    async def close(self) -> None:
        try:
            await super().close()
        finally:  # SQLAlchemy warns of an async connection that is left to the garbage collector
            await self._in_orm(self._close_session)

    def _in_orm(self, function: Callable[[], None]) -> Awaitable[None]:
        return greenlet_spawn(function)

    async def _without_io(self, function: Callable[[], None]) -> None:
        await self._in_orm(function)

    def _new_engine(self) -> Engine:
        from sqlalchemy.ext.asyncio import create_async_engine

        url = self._urls[self._database.dialect]
        return create_async_engine(url, async_creator=self._driver, **_ENGINE_OPTIONS).sync_engine

    async def _driver(self) -> Any:
        return self.handle

    def _open_session(self) -> None:
        super()._open_session()
        self._async_session = _async_session_class()(sync_session_class=lambda **options: self._session)


@cache
def _async_session_class() -> Any:
    from sqlalchemy.ext.asyncio import AsyncSession

    class AsyncSessionHandle(AsyncSession):
        async def __aexit__(self, kind: object, *exception: object) -> None:
            if kind is None:
                await self.close()

    return AsyncSessionHandle


class AiosqliteSessionAdapter(AsyncSessionAdapter):
    """Puts aiosqlite between the AsyncSession and the adapter's sqlite3 connection."""

    def __init__(self, database: Database, thread: Thread) -> None:
        super().__init__(database, thread)
        self._driver_class = _aiosqlite_class()
        self._drivers = AsyncExitStack()

    async def close(self) -> None:
        async with self._drivers:
            await super().close()

    async def _driver(self) -> Any:
        return await self._drivers.enter_async_context(self._driver_class(self.handle))


class _Unclosable:
    """A connection whose `close` does nothing. aiosqlite calls that to end its thread."""

    def __init__(self, connection: SqliteHandle) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def close(self) -> None:
        pass


@cache
def _aiosqlite_class() -> Any:
    import aiosqlite

    class AiosqliteConnection(aiosqlite.Connection):
        def __init__(self, connection: SqliteHandle) -> None:
            unclosable: Any = _Unclosable(connection)
            super().__init__(lambda: unclosable, _ROWS_AT_ONCE)
            self._revoke = connection.revoke

        async def _execute(self, fn: Any, *args: Any, **options: Any) -> Any:
            try:
                return await super()._execute(fn, *args, **options)  # type: ignore[no-untyped-call]
            except asyncio.CancelledError:
                # Interrupt the statement, or SQLAlchemy would wait for its end before it rolls back.
                await asyncio.to_thread(self._revoke)
                raise

    return AiosqliteConnection
