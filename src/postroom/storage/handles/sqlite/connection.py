"""A sqlite3.Connection that can be taken away from a thread that is still using it."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, Literal
from weakref import WeakSet

from postroom.storage.handles.adapter import Guarded
from postroom.storage.sqlite.statements import split_script
from postroom.storage.sqlite.writer import RETRY_INTERVAL


def _gated(name: str) -> Callable[..., Any]:
    def method(self: Any, /, *args: Any, **options: Any) -> Any:
        return self.connection.use(getattr(super(_Gated, self), name), *args, **options)

    return method


class _Gated:
    """Goes before a cursor class."""

    execute = _gated("execute")
    executemany = _gated("executemany")
    fetchone = _gated("fetchone")
    fetchmany = _gated("fetchmany")
    fetchall = _gated("fetchall")
    __next__ = _gated("__next__")

    def executescript(self, script: str, /) -> Any:
        """Unlike the standard one, it does not commit first."""
        for statement in split_script(script):
            self.execute(statement).fetchall()
        return self


@cache
def _gated_class(cursor: type) -> Any:
    return type(cursor.__name__, (_Gated, cursor), {})


class Connection(Guarded, sqlite3.Connection):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.revoked = False
        # Two threads inside one connection can deadlock, over its mutex and the GIL.
        self._gate = threading.RLock()
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def use(self, function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
        with self._gate:
            if self.revoked:
                raise sqlite3.ProgrammingError("This handle's transaction has ended, and was rolled back.")
            return function(*args, **options)

    def revoke(self) -> None:
        """Stops any statement, rolls back, and refuses all that follows. Any thread may call it."""
        self.revoked = True
        while not self._gate.acquire(timeout=RETRY_INTERVAL):
            self.interrupt()
        try:
            self.set_authorizer(None)
            for cursor in list(self._cursors):  # an unfinished one keeps an interrupt in force
                cursor.close()
            with suppress(sqlite3.Error):
                sqlite3.Connection.rollback(self)
        finally:
            self._gate.release()

    def cursor(self, factory: Any = sqlite3.Cursor) -> Any:
        with self._gate:
            cursor = super().cursor(_gated_class(factory) if isinstance(factory, type) else factory)
            self._cursors.add(cursor)
        return cursor

    def execute(self, *args: Any) -> Any:
        return self.cursor().execute(*args)

    def executemany(self, *args: Any) -> Any:
        return self.cursor().executemany(*args)

    def executescript(self, script: str, /) -> Any:
        return self.cursor().executescript(script)

    def blobopen(self, *args: Any, **options: Any) -> Any:
        return self.use(super().blobopen, *args, **options)

    def __exit__(self, kind: object, *exception: object) -> Literal[False]:
        if kind is None:
            self.commit()
        return False
