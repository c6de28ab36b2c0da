"""Django's connections: their URLs, their upkeep on postroom's threads, in `using=` and as handles.

Every process loads this module for the upkeep, which does nothing unless Django has been imported. So only
the functions that need Django import it.
"""

import logging
import os
import sys
from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any, ClassVar, TypeVar
from urllib.parse import quote, unquote, urlencode, urlsplit

from postroom.model.errors import ConfigurationError, PostroomError
from postroom.storage.drivers.adapter import Adapter, DriverConnection, Run, calling_thread, misuse
from postroom.storage.drivers.sqlite3 import SqliteHandle, wrap_connection

T = TypeVar("T")
logger = logging.getLogger("postroom")

# The libpq parameters that identify a database, with their defaults.
_ADDRESS = {"service": "", "host": "", "hostaddr": "", "port": "5432", "dbname": ""}
# What Django passes to psycopg that is not for libpq.
_PYTHON_ONLY = {"autocommit", "context", "cursor_factory", "prepare_threshold", "row_factory"}


def url_of(wrapper: Any) -> str:
    """postroom's URL for the database of one of Django's connections. It does not connect."""
    where = f"DATABASES[{wrapper.alias!r}]"
    if wrapper.vendor == "postgresql":
        given = wrapper.get_connection_params()
        name = quote(given.pop("dbname", ""), safe="")
        options = {
            key: value for key, value in given.items() if key not in _PYTHON_ONLY and value is not None
        }
        if role := wrapper.settings_dict["OPTIONS"].get("assume_role"):
            escaped = role.replace("\\", "\\\\").replace(" ", "\\ ")
            options["options"] = f"{options.get('options', '')} -c role={escaped}".strip()
        return f"postgresql:///{name}?{urlencode(options, quote_via=quote)}"
    if wrapper.vendor != "sqlite":
        raise ConfigurationError(
            f"{where} has the engine {wrapper.settings_dict['ENGINE']}, but postroom needs SQLite or "
            "PostgreSQL. Add such a database, and name its alias in the setting POSTROOM_DATABASE."
        )
    if wrapper.is_in_memory_db() or not wrapper.settings_dict["NAME"]:
        raise ConfigurationError(
            f"{where} is an SQLite database in memory, which postroom cannot share. Django makes one for "
            f"tests unless it is given a file: set {where}['TEST'] = {{'NAME': BASE_DIR / 'test.sqlite3'}}."
        )
    return f"sqlite:///{_sqlite_path(wrapper)}"


def _sqlite_path(wrapper: Any) -> str:
    name = str(wrapper.settings_dict["NAME"])
    return unquote(urlsplit(name).path) if name.startswith("file:") else name


def recycle_connections() -> None:
    """Does for this thread what Django does between requests: closes what is broken or past CONN_MAX_AGE."""
    for wrapper in _open_connections():
        if not wrapper.in_atomic_block:  # a provider's block may span several calls
            wrapper.queries_log.clear()
            with suppress(Exception):
                wrapper.close_if_unusable_or_obsolete()
            wrapper.health_check_enabled = True  # or an outage that is over would still cost an attempt


def close_connections() -> None:
    """Closes the connections of this thread."""
    for wrapper in _open_connections():
        with suppress(Exception):
            wrapper.close()


def _open_connections() -> list[Any]:
    connections = getattr(sys.modules.get("django.db"), "connections", None)
    # Asking a handler that was never used would read the settings, which may not be configured.
    if connections is None or "settings" not in vars(connections):
        return []
    return [each for each in connections.all(initialized_only=True) if each.connection is not None]


async def join(wrapper: Any) -> DriverConnection:
    run = calling_thread.get()
    found: DriverConnection = await run(lambda: _wrap(wrapper, run))
    return found


def _wrap(wrapper: Any, run: Run) -> DriverConnection:
    from django.core.exceptions import SynchronousOnlyOperation

    try:
        wrapper.cursor().close()  # connects, and checks the thread
    except SynchronousOnlyOperation as error:
        raise ConfigurationError(
            "Django's connection cannot be used on an event loop. Send with a blocking bus, from the "
            "synchronous function that holds the transaction."
        ) from error
    wrapper.validate_no_broken_transaction()
    if wrapper.vendor == "sqlite":  # Django's own cursor would rewrite the placeholders
        plain = wrap_connection(wrapper.connection, run)
        return plain._replace(execute=wrapper.wrap_database_errors(plain.execute))

    def execute(sql: str, parameters: Any) -> Any:
        with wrapper.cursor() as cursor:
            cursor.execute(sql, parameters)
            return cursor.fetchall()

    return DriverConnection(
        "postgres" if wrapper.vendor == "postgresql" else wrapper.vendor, wrapper.connection, execute, run
    )


class _GuardedWrapper:
    """A mixin for the backend's wrapper. It leaves these calls to the driver's guard, which refuses them."""

    connection: Any

    def commit(self) -> None:
        self.connection.commit()

    def rollback(self) -> None:
        self.connection.rollback()

    def close(self) -> None:
        self.connection.close()


class DjangoAdapter(Adapter):
    """A mixin for a driver's adapter, which begins and ends the transaction. Django sees an atomic block."""

    wrapper: Any = None
    _database: Any

    @property
    def user_handle(self) -> Any:
        return self.wrapper

    @abstractmethod
    def _is_ours(self, wrapper: Any) -> bool:
        """Whether one of Django's connections leads to the bus's database."""

    @abstractmethod
    def _install_guard(self, wrapper: Any) -> None:
        """Makes a new wrapper connect through the guarded class."""

    def _connect_django(self) -> Any:
        """Lets Django make and set up the driver's connection, and returns it."""
        from django.db import DEFAULT_DB_ALIAS, Error, connections
        from django.db.transaction import atomic

        aliases = sorted(connections, key=lambda alias: alias != DEFAULT_DB_ALIAS)
        model = next((connections[alias] for alias in aliases if self._is_ours(connections[alias])), None)
        if model is None:
            raise ConfigurationError(
                "A function asks for Django's connection, but the bus is on a database that is not in "
                "settings.DATABASES. Open it on postroom.django.database_url(), and in tests use "
                "postroom.django.testing.harness()."
            )
        options = {name: value for name, value in model.settings_dict["OPTIONS"].items() if name != "pool"}
        settings = {
            **model.settings_dict,
            "OPTIONS": options,
            "AUTOCOMMIT": True,
            "CONN_HEALTH_CHECKS": False,
        }
        wrapper = type("DatabaseWrapper", (_GuardedWrapper, type(model)), {})(settings, model.alias)
        self._install_guard(wrapper)
        try:
            wrapper.connect()
        except Error as error:  # the driver's adapter knows the driver's errors
            raise error.__cause__ or error from None
        wrapper.autocommit, wrapper.in_atomic_block = False, True
        wrapper.atomic_blocks = [atomic(model.alias)]  # so that durable=True is refused
        self.wrapper = wrapper
        return wrapper.connection

    async def in_thread(self, function: Callable[..., T], *args: Any) -> T:
        return await super().in_thread(self._as_current, function, args)

    async def commit(self) -> None:
        await super().commit()  # type: ignore[safe-super]
        hooks, self.wrapper.run_on_commit = self.wrapper.run_on_commit, []
        self.wrapper.queries_log.clear()
        if hooks:  # on the thread's ordinary connection, in autocommit
            await super().in_thread(_run_hooks, [hook for _, hook, _ in hooks])

    async def share(self, on_close: Callable[[bool], None]) -> bool:
        """Never: Django defers its foreign keys, and `on_commit` hooks belong to one handler."""
        return False

    def fault(self, error: Exception | None) -> PostroomError | None:
        fault = super().fault(error)  # type: ignore[safe-super]
        if fault or error:
            return fault
        if self.wrapper.needs_rollback:
            return misuse("went on after a database error outside atomic(), or called set_rollback(True)")
        return misuse("left an atomic() block open") if self.wrapper.savepoint_ids else None

    def _as_current(self, function: Callable[..., T], args: tuple[Any, ...]) -> T:
        """Calls `function` with this wrapper in the place of the thread's own connection."""
        from django.db import connections

        if self.wrapper is None:
            return function(*args)
        alias = self.wrapper.alias
        ordinary, connections[alias] = connections[alias], self.wrapper
        try:
            return function(*args)
        finally:
            connections[alias] = ordinary


class DjangoSqliteAdapter(DjangoAdapter):
    def _is_ours(self, wrapper: Any) -> bool:
        ours = os.path.realpath(self._database.path)
        return bool(wrapper.vendor == "sqlite" and os.path.realpath(_sqlite_path(wrapper)) == ours)

    def _install_guard(self, wrapper: Any) -> None:
        wrapper.settings_dict["OPTIONS"]["factory"] = SqliteHandle

    def _new_connection(self) -> SqliteHandle:
        connection: SqliteHandle = self._connect_django()
        connection.execute("PRAGMA busy_timeout = 0")  # the adapter does the waiting, and can be stopped
        connection.isolation_level = "IMMEDIATE"
        return connection


class DjangoPostgresAdapter(DjangoAdapter):
    _connection: ClassVar[Any]  # the guarded class, from psycopg's adapter

    def _is_ours(self, wrapper: Any) -> bool:
        from psycopg.conninfo import conninfo_to_dict

        ours = _address(conninfo_to_dict(self._database.server.conninfo))
        return wrapper.vendor == "postgresql" and _address(wrapper.get_connection_params()) == ours

    def _install_guard(self, wrapper: Any) -> None:
        options = wrapper.settings_dict["OPTIONS"]
        # Each transaction assumes the bus's role. Django's SET ROLE would stay in a pooler's session.
        if options.get("assume_role") == self._database.server.role:
            options.pop("assume_role", None)
        connect = partial(self._connection.connect, self._database.server.conninfo)  # with our keepalives
        wrapper.Database = SimpleNamespace(**{**vars(wrapper.Database), "connect": connect})

    def _new_connection(self) -> Any:
        connection = self._connect_django()
        connection.autocommit = False
        return connection


def _address(parameters: Mapping[str, Any]) -> list[str]:
    return [str(parameters.get(name) or default) for name, default in _ADDRESS.items()]


def _run_hooks(hooks: list[Callable[[], object]]) -> None:
    for hook in hooks:
        try:
            hook()
        except Exception:  # the work is committed, so nothing is left to fail
            logger.exception("The on_commit callback %s failed.", getattr(hook, "__qualname__", type(hook)))
