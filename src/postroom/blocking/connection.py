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

from postroom.blocking.thread import CLOSED, BlockedThread, BusThread, current_bus_thread
from postroom.bus import Bus
from postroom.model.errors import ConfigurationError, Unavailable
from postroom.model.timings import DEFAULT_TIMINGS, Timings
from postroom.storage.drivers.adapter import Handle
from postroom.storage.urls import parse_url

logger = logging.getLogger("postroom")

# Seconds that a fork waits for other threads' calls on SQLite to end.
_FORK_TIMEOUT = 2.0
# Opening SQLite may need the write lock that the caller holds. If it has not finished after so many seconds,
# a call with `using` goes ahead on the caller's own connection.
_BORROW_AFTER = 0.25


class ForkAware(Protocol):
    def close(self) -> None: ...
    def before_fork(self) -> None: ...
    def after_fork_in_parent(self) -> None: ...
    def after_fork_in_child(self) -> BusThread | None: ...


class ProcessHooks:
    """Closes blocking buses at exit, and keeps SQLite safe across forks.

    SQLite keeps one record of a file's locks for a whole process. A child inherits the record but not the
    locks, so even a new connection there would go unprotected and could lose commits. Hence a file is closed
    before a fork, or refused in the child. Other connections stay open, for the parent alone.
    """

    def __init__(self) -> None:
        self._connections: WeakSet[ForkAware] = WeakSet()
        self._lock = threading.RLock()
        self._inherited_files: set[str] = set()
        self._is_hooked = False

    def add(self, connection: ForkAware) -> None:
        with self._lock:
            self._connections.add(connection)
            if not self._is_hooked:
                self._is_hooked = True
                atexit.register(self._each, lambda connection: connection.close())
                if hasattr(os, "register_at_fork"):
                    os.register_at_fork(
                        before=lambda: self._each(lambda connection: connection.before_fork()),
                        after_in_parent=lambda: self._each(
                            lambda connection: connection.after_fork_in_parent()
                        ),
                        after_in_child=self._after_fork_in_child,
                    )

    def require_usable(self, url: str) -> None:
        dialect, path = parse_url(url)
        if dialect == "sqlite" and os.path.realpath(path) in self._inherited_files:
            raise ConfigurationError(
                f"This process was forked while its parent was using {path}, so SQLite cannot lock it here. "
                "Fork outside handlers, waits, `edit`, `events` and `observe`, or start processes with "
                'multiprocessing.get_context("spawn").'
            )

    def _each(self, act: Callable[[ForkAware], None]) -> None:
        with self._lock:
            connections = sorted(self._connections, key=id)  # in one order, as two threads may fork at once
        with ExitStack() as stack:  # one that raises does not stop the others
            for connection in connections:
                stack.callback(act, connection)

    def _after_fork_in_child(self) -> None:
        self._lock = threading.RLock()
        for connection in list(self._connections):
            if bus_thread := connection.after_fork_in_child():
                import ctypes

                # Leak it, even at exit: its finalizers would close what the parent is using.
                ctypes.pythonapi.Py_IncRef(ctypes.py_object(bus_thread))
                if bus_thread.file:
                    self._inherited_files.add(bus_thread.file)


process_hooks = ProcessHooks()


class SyncConnection:
    """Opens a bus on a BusThread when it is first needed, and again after a failure or a fork.

    `url` is called at each connect. `working` says that the bus has a worker. `once` forbids reconnecting,
    for a bus with state that a second connection would lack. `borrow` makes a bus for one call on the
    caller's own SQLite connection, which stands in while this one is opening.

    A framework may set `open_transaction`. It gets the name of each method that is called without `using`,
    and whether that takes one. It returns the handle of the calling thread's transaction, if any, or raises.
    """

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
        self.open_transaction: Callable[[str, bool], Handle] = lambda method, can_join: None
        self._timings = timings
        self._open = open
        self._url = url
        self._borrow = borrow
        self._connected_url = ""
        self._working = working
        self._once = once
        self._lock = threading.RLock()
        self._bus_thread: BusThread | None = None
        self._closed = False
        self._blocks = 0
        self._is_temporary = self._is_sqlite = False
        self._is_locked_for_fork = False
        self._resumes = False
        process_hooks.add(self)

    def caller(self, *, using: Handle = None, in_transaction: bool = False) -> tuple[BlockedThread, Bus]:
        """Connects if need be. The caller counts as a user of its connection until it is released."""
        bus_thread = self._bus_thread
        if bus_thread and current_bus_thread.get() is bus_thread:
            # Skip the lock, which `close` holds: a handler goes on while its worker is stopping.
            bus_thread.require_other_thread()
            caller = BlockedThread(bus_thread)
        else:
            with self._lock:
                if self._closed:
                    raise Unavailable(CLOSED)
                caller = BlockedThread(self._connect())
                caller.bus_thread.users.add(caller)
        if in_transaction:
            caller.note_transaction()
        try:
            return caller, self._bus(caller, using, in_transaction)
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
        if self._bus_thread and current_bus_thread.get() is self._bus_thread:
            raise ConfigurationError("A handler cannot close the bus that runs it, which would wait for it.")
        with self._lock:
            self._closed, self._blocks = True, 0
            self._disconnect()

    def before_fork(self) -> None:
        """Closes an SQLite file unless a call is using it. See `ProcessHooks` for why."""
        if self._bus_thread and current_bus_thread.get() is self._bus_thread:
            return
        self._lock.acquire()
        self._is_locked_for_fork, self._resumes = True, False
        if not (bus_thread := self._bus_thread) or self._once or self._is_temporary:
            return
        if not bus_thread.file:  # else it is open, or waits for a lock that this thread may hold
            wait([bus_thread.opened])
        deadline = time.monotonic() + _FORK_TIMEOUT
        while bus_thread.file and bus_thread.users and time.monotonic() < deadline:
            time.sleep(0.005)
        if bus_thread.file and not bus_thread.users:
            self._resumes = self._working
            self._disconnect()

    def after_fork_in_parent(self) -> None:
        if self._is_locked_for_fork and not (
            self._bus_thread and current_bus_thread.get() is self._bus_thread
        ):
            self._is_locked_for_fork = False
            try:
                if self._resumes:
                    self._connect().opened.add_done_callback(_report_failure)
            finally:
                self._lock.release()

    def after_fork_in_child(self) -> BusThread | None:
        """Drops the parent's bus thread, which does not run in the child, and returns it."""
        bus_thread, self._bus_thread = self._bus_thread, None
        self._lock, self._is_locked_for_fork = threading.RLock(), False
        self._closed |= self._once and bus_thread is not None
        return bus_thread

    def _bus(self, caller: BlockedThread, using: Handle, in_transaction: bool) -> Bus:
        """Waits for the bus to open, or borrows one if opening may be waiting for the caller's own lock."""
        bus_thread, url = caller.bus_thread, self._connected_url
        if bus_thread.opened.done() or not self._is_sqlite or self._is_temporary:
            return bus_thread.opened.result()
        if using is not None and self._borrow:
            if wait([bus_thread.opened], bus_thread.started + _BORROW_AFTER - time.monotonic()).not_done:
                if not bus_thread.file:
                    bus_thread.file = os.path.realpath(parse_url(url).target)
                    bus_thread.opened.add_done_callback(_report_late_failure)
                return caller.run(partial(self._borrow, url, using))
        elif in_transaction or bus_thread.file:
            _await_opening(bus_thread, self._timings.open_timeout)
        return bus_thread.opened.result()

    def _connect(self) -> BusThread:
        if self._bus_thread is None or self._bus_thread.has_failed:
            url = self._connected_url = self._url()
            process_hooks.require_usable(url)
            self._is_sqlite = parse_url(url).dialect == "sqlite"
            self._is_temporary = url.endswith(":memory:")
            self._bus_thread = BusThread(partial(self._open, url), url)
            if self._working:
                self._bus_thread.owner = self  # a worker goes on though nothing refers to its bus
            else:
                weakref.finalize(self, _stop, weakref.ref(self._bus_thread)).atexit = False
        return self._bus_thread

    def _disconnect(self) -> None:
        if bus_thread := self._bus_thread:
            bus_thread.stop()
            try:
                bus_thread.join()
            finally:
                self._bus_thread = None


def _await_opening(bus_thread: BusThread, timeout: float) -> None:
    if wait([bus_thread.opened], timeout).not_done:
        raise Unavailable(
            "The bus must record new tables or handlers as it connects, and a transaction, probably yours, "
            "holds SQLite's write lock. Nothing was done. Make this call after the transaction has ended."
        )


def _stop(reference: weakref.ref[BusThread]) -> None:
    if bus_thread := reference():
        bus_thread.stop()


def _report_late_failure(opened: Future[Bus]) -> None:
    if (error := opened.exception()) and str(error) != CLOSED:
        logger.error("The bus did not connect. The next call tries again: %s", error)


def _report_failure(opened: Future[Bus]) -> None:
    if error := opened.exception():
        logger.error("The worker did not start again after a fork. The next call tries again: %s", error)
