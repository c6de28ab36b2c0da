"""A blocking bus's connection in this process: made on first use, and ended by a fork or the exit."""

import atexit
import logging
import os
import threading
import time
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import AbstractAsyncContextManager, ExitStack
from functools import partial
from typing import Protocol
from weakref import WeakSet

from postroom.blocking.thread import CLOSED, BlockedThread, BusThread, inside
from postroom.bus import Bus
from postroom.model.errors import ConfigurationError, Unavailable
from postroom.model.timings import DEFAULT_TIMINGS, Timings
from postroom.storage.drivers.adapter import Handle
from postroom.storage.urls import parse_url

logger = logging.getLogger("postroom")

# Seconds that a fork waits for other threads' calls on SQLite to end.
_FORK_PATIENCE = 2.0
# Opening SQLite may need the lock that the caller holds. Seconds from its start until calls with `using`
# go ahead without it.
_HEAD_START = 0.25


class Member(Protocol):
    def close(self) -> None: ...
    def before_fork(self) -> None: ...
    def after_fork_in_parent(self) -> None: ...
    def after_fork_in_child(self) -> BusThread | None: ...


class ProcessHooks:
    """SQLite keeps one record of a file's locks for a whole process. A child inherits the record but not
    the locks, so even a new connection there would go unprotected and could lose commits. Hence a file is
    closed before a fork, or refused in the child. Other connections stay open, for the parent alone.
    """

    def __init__(self) -> None:
        self._members: WeakSet[Member] = WeakSet()
        self._lock = threading.RLock()
        self._inherited_files: set[str] = set()
        self._is_hooked = False

    def add(self, member: Member) -> None:
        with self._lock:
            self._members.add(member)
            if not self._is_hooked:
                self._is_hooked = True
                atexit.register(self._each, lambda member: member.close())
                if hasattr(os, "register_at_fork"):
                    os.register_at_fork(
                        before=lambda: self._each(lambda member: member.before_fork()),
                        after_in_parent=lambda: self._each(lambda member: member.after_fork_in_parent()),
                        after_in_child=self._disown,
                    )

    def require_usable(self, url: str) -> None:
        dialect, path = parse_url(url)
        if dialect == "sqlite" and os.path.realpath(path) in self._inherited_files:
            raise ConfigurationError(
                f"This process was forked while its parent was using {path}, so SQLite cannot lock it here. "
                "Fork outside handlers, waits, `edit`, `events` and `observe`, or start processes with "
                'multiprocessing.get_context("spawn").'
            )

    def _each(self, act: Callable[[Member], None]) -> None:
        with self._lock:
            members = sorted(self._members, key=id)  # in one order, as two threads may fork at once
        with ExitStack() as stack:  # one that raises does not stop the others
            for member in members:
                stack.callback(act, member)

    def _disown(self) -> None:
        self._lock = threading.RLock()
        for member in list(self._members):
            if connection := member.after_fork_in_child():
                import ctypes

                # Never collected, even at exit: its finalizers would close what the parent is using.
                ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))
                if connection.file:
                    self._inherited_files.add(connection.file)


process = ProcessHooks()


class SyncConnection:
    """`url` is asked at each connect. A link that is `working` has a worker; one that is `once` has
    state that a second connection would lack. `borrow` makes a bus for one call on the caller's own
    SQLite connection, which stands in while this one is opening."""

    def __init__(
        self,
        open: Callable[[str], AbstractAsyncContextManager[Bus]],
        url: Callable[[], str],
        *,
        borrow: Callable[[str, Handle], Awaitable[Bus]] | None = None,
        working: bool = False,
        once: bool = False,
        timings: Timings = DEFAULT_TIMINGS,
    ) -> None:
        self._timings = timings
        self._open = open
        self._url = url
        self._borrow = borrow
        self._connected_url = ""
        self._working = working
        self._once = once
        self._lock = threading.RLock()
        self._connection: BusThread | None = None
        self._closed = False
        self._blocks = 0
        self._is_temporary = self._is_sqlite = False
        self._is_held = False  # for a fork
        self._resumes = False
        process.add(self)

    def caller(self, *, using: Handle = None) -> tuple[BlockedThread, Bus]:
        """Connects if need be. The caller counts as a user of its connection until it is released."""
        connection = self._connection
        if connection and inside.get() is connection:  # a handler goes on while its worker is stopping
            connection.require_other_thread()
            caller = BlockedThread(connection)
        else:
            with self._lock:
                if self._closed:
                    raise Unavailable(CLOSED)
                caller = BlockedThread(self._connect())
                caller.connection.users.add(caller)
        try:
            return caller, self._bus(caller, using)
        except BaseException:
            caller.release()
            raise

    def enter(self) -> None:
        with self._lock:
            self._closed = False
        self.caller()[0].release()
        with self._lock:
            self._blocks += 1

    def exit(self) -> None:
        with self._lock:
            self._blocks = max(self._blocks - 1, 0)
            if not self._blocks:
                self.close()

    def close(self) -> None:
        if self._connection and inside.get() is self._connection:
            raise ConfigurationError("A handler cannot close the bus that runs it, which would wait for it.")
        with self._lock:
            self._closed, self._blocks = True, 0
            self._disconnect()

    def before_fork(self) -> None:
        """Closes an SQLite file unless something needs it. `Process` gives the reason."""
        if self._connection and inside.get() is self._connection:
            return
        self._lock.acquire()
        self._is_held, self._resumes = True, False
        if not (connection := self._connection) or self._once or self._is_temporary:
            return
        if not connection.file:  # else it is open, or waits for a lock that this thread may hold
            wait([connection.opened])
        deadline = time.monotonic() + _FORK_PATIENCE
        while connection.file and connection.users and time.monotonic() < deadline:
            time.sleep(0.005)
        if connection.file and not connection.users:
            self._resumes = self._working
            self._disconnect()

    def after_fork_in_parent(self) -> None:
        if self._is_held and not (self._connection and inside.get() is self._connection):
            self._is_held = False
            try:
                if self._resumes:
                    self._connect().opened.add_done_callback(_report_failure)
            finally:
                self._lock.release()

    def after_fork_in_child(self) -> BusThread | None:
        """Returns the parent's connection, which is no longer this link's."""
        connection, self._connection = self._connection, None
        self._lock, self._is_held = threading.RLock(), False
        self._closed |= self._once and connection is not None
        return connection

    def _bus(self, caller: BlockedThread, using: Handle) -> Bus:
        connection, url = caller.connection, self._connected_url
        if connection.opened.done() or not self._is_sqlite or self._is_temporary:
            return connection.opened.result()
        if using is not None and self._borrow:
            if wait([connection.opened], connection.started + _HEAD_START - time.monotonic()).not_done:
                if not connection.file:
                    connection.file = os.path.realpath(parse_url(url).target)
                    connection.opened.add_done_callback(_report_late_failure)
                return caller.run(partial(self._borrow, url, using))
        elif using is not None or connection.file:
            _await_opening(connection, self._timings.open_timeout)
        return connection.opened.result()

    def _connect(self) -> BusThread:
        if self._connection is None or self._connection.has_failed:
            url = self._connected_url = self._url()
            process.require_usable(url)
            self._is_sqlite = parse_url(url).dialect == "sqlite"
            self._is_temporary = url.endswith(":memory:")
            self._connection = BusThread(partial(self._open, url))
            if self._working:
                self._connection.owner = self  # a worker goes on though nothing refers to its bus
            else:
                weakref.finalize(self, _stop, weakref.ref(self._connection)).atexit = False
        return self._connection

    def _disconnect(self) -> None:
        if connection := self._connection:
            connection.stop()
            try:
                connection.join()
            finally:
                self._connection = None


def _await_opening(connection: BusThread, timeout: float) -> None:
    if wait([connection.opened], timeout).not_done:
        raise Unavailable(
            "The bus must record new tables or handlers as it connects, and a transaction, probably yours, "
            "holds SQLite's write lock. Nothing was done. Make this call after the transaction has ended."
        )


def _stop(reference: weakref.ref[BusThread]) -> None:
    if connection := reference():
        connection.stop()


def _report_late_failure(opened: Future[Bus]) -> None:
    if (error := opened.exception()) and str(error) != CLOSED:
        logger.error("The bus did not connect. The next call tries again: %s", error)


def _report_failure(opened: Future[Bus]) -> None:
    if error := opened.exception():
        logger.error("The worker did not start again after a fork. The next call tries again: %s", error)
