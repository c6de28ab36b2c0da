"""The project's own database backend, on top of a guarded driver connection."""

import logging
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, Error, connections
from django.db.transaction import atomic

from postroom.model.errors import ConfigurationError, PostroomError
from postroom.storage.drivers.adapter import Adapter, misuse

T = TypeVar("T")
logger = logging.getLogger("postroom")


class _Guarded:
    """Goes before the backend's wrapper. Django itself would close silently, and name no fix for the rest."""

    connection: Any

    def commit(self) -> None:
        self.connection.commit()

    def rollback(self) -> None:
        self.connection.rollback()

    def close(self) -> None:
        self.connection.close()


class DjangoAdapter(Adapter):
    """Goes before a driver's adapter, which begins and ends the transaction. Django sees an atomic block."""

    wrapper: Any = None

    @property
    def lent(self) -> Any:
        return self.wrapper

    @abstractmethod
    def _is_ours(self, wrapper: Any) -> bool:
        """Whether one of Django's connections leads to the bus's database."""

    @abstractmethod
    def _rig(self, wrapper: Any) -> None:
        """Makes a new wrapper connect through the guarded class."""

    def _connect_django(self) -> Any:
        """Lets Django make and set up the driver's connection, and returns it."""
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
        wrapper = type("DatabaseWrapper", (_Guarded, type(model)), {})(settings, model.alias)
        self._rig(wrapper)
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

    def fault(self, error: Exception | None) -> PostroomError | None:
        fault = super().fault(error)  # type: ignore[safe-super]
        if fault or error:
            return fault
        if self.wrapper.needs_rollback:
            return misuse("went on after a database error outside atomic(), or called set_rollback(True)")
        return misuse("left an atomic() block open") if self.wrapper.savepoint_ids else None

    def _as_current(self, function: Callable[..., T], args: tuple[Any, ...]) -> T:
        if self.wrapper is None:
            return function(*args)
        alias = self.wrapper.alias
        ordinary, connections[alias] = connections[alias], self.wrapper
        try:
            return function(*args)
        finally:
            connections[alias] = ordinary


def _run_hooks(hooks: list[Callable[[], object]]) -> None:
    for hook in hooks:
        try:
            hook()
        except Exception:  # the work is committed, so nothing is left to fail
            logger.exception("The on_commit callback %s failed.", getattr(hook, "__qualname__", type(hook)))
