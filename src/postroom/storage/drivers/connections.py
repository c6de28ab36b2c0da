"""Runs statements on each kind of connection. It imports no package: the caller's object brought its own."""

import inspect
import sqlite3
import sys
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, TypeAlias, cast

from postroom.model.errors import ConfigurationError

Handle: TypeAlias = object
"""What `using=` takes: a sqlite3, psycopg or Django connection, or a SQLAlchemy session or connection.

It is `object` to a type checker, because those packages are optional. Anything else raises
`ConfigurationError`, and so does a connection to another database than the bus's.
"""

Execute = Callable[[str, Any], Any]  # gives the rows of a statement
Run = Callable[[Callable[[], Any]], Awaitable[Any]]

_SQLALCHEMY_DIALECTS = {
    "pysqlite": "sqlite",
    "aiosqlite": "sqlite",
    "psycopg": "postgres",
    "psycopg2": "postgres",
    "asyncpg": "postgres",
}


async def _inline(call: Callable[[], Any]) -> Any:
    return call()


calling_thread: ContextVar[Callable[[Callable[[], Any]], Awaitable[Any]]] = ContextVar(
    "calling_thread", default=_inline
)
"""Runs a callable on the caller's thread. Whoever runs the caller's coroutine on another thread sets it."""


def is_inline() -> bool:
    return calling_thread.get() is _inline


class DriverConnection(NamedTuple):
    """The connection behind a handle. Use it only within `run`, which goes where the driver may be called."""

    dialect: str
    connection: Any  # the driver's own
    execute: Execute
    run: Run


async def link_to(handle: Any) -> DriverConnection:
    if _is(handle, "sqlalchemy.ext.asyncio", "async_scoped_session"):
        handle = handle()
    opener: Callable[[Any, Run], DriverConnection]
    run: Run = calling_thread.get()
    if isinstance(handle, sqlite3.Connection):
        opener = _sqlite3
    elif _is(handle, "psycopg", "Connection"):
        opener = _psycopg
    elif _is(handle, "psycopg", "AsyncConnection"):
        _require_callers_loop(handle)
        return DriverConnection("postgres", handle, partial(_execute_async_psycopg, handle), _awaiting)
    elif _is(handle, "sqlalchemy.orm", "Session", "scoped_session") or _is(
        handle, "sqlalchemy", "Connection"
    ):
        opener = _sqlalchemy
    elif _is(handle, "sqlalchemy.ext.asyncio", "AsyncSession", "AsyncConnection"):
        _require_callers_loop(handle)
        return cast(
            DriverConnection,
            await handle.run_sync(_sqlalchemy, lambda call: handle.run_sync(lambda _: call())),
        )
    elif _is(handle, "django.utils.connection", "ConnectionProxy") or _is(
        handle, "django.db.backends.base.base", "BaseDatabaseWrapper"
    ):
        opener = _django
    else:
        raise ConfigurationError(
            "using takes a sqlite3, psycopg or Django connection, or a SQLAlchemy session or connection, not "
            f"a {type(handle).__module__}.{type(handle).__qualname__}. Pass the one that you write with."
        )
    return cast(DriverConnection, await run(lambda: opener(handle, run)))


def _is(handle: object, module: str, *names: str) -> bool:
    # A module that another thread is still importing may lack the name.
    return any(isinstance(handle, getattr(sys.modules.get(module), name, ())) for name in names)


def _require_callers_loop(handle: object) -> None:
    if not is_inline():
        raise ConfigurationError(
            f"A blocking bus cannot use an {type(handle).__name__}, which belongs to your event loop. "
            "Pass a synchronous one, or open a bus on that loop with app.connect."
        )


def _sqlite3(connection: sqlite3.Connection, run: Run) -> DriverConnection:
    def execute(sql: str, parameters: Any) -> Any:
        cursor = connection.cursor()
        cursor.row_factory = None
        theirs, connection.text_factory = connection.text_factory, str
        try:
            return cursor.execute(sql, parameters).fetchall()
        finally:
            connection.text_factory = theirs
            cursor.close()

    return DriverConnection("sqlite", connection, execute, run)


def _psycopg(connection: Any, run: Run) -> DriverConnection:
    def execute(sql: str, parameters: Any) -> Any:
        with _plain_cursor("Cursor", connection) as cursor:
            return cursor.execute(sql, parameters, prepare=False).fetchall()

    return DriverConnection("postgres", connection, execute, run)


async def _execute_async_psycopg(connection: Any, sql: str, parameters: Any) -> Any:
    async with _plain_cursor("AsyncCursor", connection) as cursor:
        await cursor.execute(sql, parameters, prepare=False)
        return await cursor.fetchall()


def _plain_cursor(kind: str, connection: Any) -> Any:
    """Whatever cursor and row factories the connection has."""
    psycopg = sys.modules["psycopg"]
    return getattr(psycopg, kind)(connection, row_factory=psycopg.rows.tuple_row)


async def _awaiting(call: Callable[[], Any]) -> Any:
    result = call()
    return await result if inspect.isawaitable(result) else result


def _sqlalchemy(handle: Any, run: Run) -> DriverConnection:
    # Through SQLAlchemy and not past it, or it would not know that there is something to commit.
    connection = handle if _is(handle, "sqlalchemy", "Connection") else handle.connection()
    driver = connection.dialect.driver
    if driver not in _SQLALCHEMY_DIALECTS:
        raise ConfigurationError(
            f"using cannot join SQLAlchemy on {connection.dialect.name}+{driver}. "
            f"Use one of these drivers: {', '.join(_SQLALCHEMY_DIALECTS)}."
        )

    def execute(sql: str, parameters: Any) -> Any:
        if driver == "asyncpg":
            sql %= {name: f"${number}" for number, name in enumerate(parameters, 1)}
            parameters = tuple(parameters.values())
        result = connection.exec_driver_sql(sql, parameters)
        return result.all() if result.returns_rows else []

    return DriverConnection(
        _SQLALCHEMY_DIALECTS[driver], connection.connection.driver_connection, execute, run
    )


def _django(wrapper: Any, run: Run) -> DriverConnection:
    try:
        wrapper.cursor().close()  # connects, and checks the thread
    except sys.modules["django.core.exceptions"].SynchronousOnlyOperation as error:
        raise ConfigurationError(
            "Django's connection cannot be used on an event loop. Send with a blocking bus, from the "
            "synchronous function that holds the transaction."
        ) from error
    wrapper.validate_no_broken_transaction()
    if wrapper.vendor == "sqlite":  # Django's own cursor would rewrite the placeholders
        link = _sqlite3(wrapper.connection, run)
        return link._replace(execute=wrapper.wrap_database_errors(link.execute))

    def execute(sql: str, parameters: Any) -> Any:
        with wrapper.cursor() as cursor:
            cursor.execute(sql, parameters)
            return cursor.fetchall()

    return DriverConnection(
        "postgres" if wrapper.vendor == "postgresql" else wrapper.vendor, wrapper.connection, execute, run
    )
