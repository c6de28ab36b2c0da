"""The thread whose event loop an open bus runs on, and the threads that wait for it."""

import asyncio
import contextvars
import os
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, suppress
from contextvars import Context, ContextVar
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar
from weakref import WeakSet

from postroom.bus import Bus
from postroom.model.errors import ConfigurationError, Unavailable
from postroom.storage.drivers.adapter import calling_thread
from postroom.storage.loops import new_loop
from postroom.storage.sqlite.database import SqliteDatabase
from postroom.threads import deliverable

Opener = Callable[[], AbstractAsyncContextManager[Bus]]
CLOSED = "The bus is closed. Use it inside its `with` block."

# The bus thread on whose behalf the current code runs, as in a handler.
current_bus_thread: ContextVar["BusThread | None"] = ContextVar("postroom connection", default=None)

# Whether the thread that made the current call has a transaction open.
is_in_transaction: ContextVar[bool] = ContextVar("postroom caller in transaction", default=False)

T = TypeVar("T")

# Seconds that an interrupted call gets to undo its work, as by rolling back to a savepoint.
_CANCELLATION_GRACE = 2.0
# Seconds between wake-ups of a waiting thread. Ctrl-C needs them: a signal that another thread receives, and
# any signal on Windows, does not end a wait for a lock.
_SIGNAL_CHECK_INTERVAL = 0.2


class BusThread:
    """A thread with an event loop that holds one bus open. It starts at once, and cannot be restarted."""

    def __init__(self, open: Opener, url: str) -> None:
        self.opened: Future[Bus] = Future()
        self.users: WeakSet[object] = WeakSet()  # calls, blocks and live streams that need it to stay open
        self.owner: object = None  # kept alive for as long as this is
        self.file: str | None = None  # the SQLite file that it has opened
        self.started = time.monotonic()
        self._pid = os.getpid()
        self._lock = threading.RLock()  # a finalizer may call `stop` at any point
        self._ended = False
        self._stopping = asyncio.Event()
        self._loop = new_loop(url)
        # An empty context, or every handler would run in the trace of whoever came first.
        self._task = self._loop.create_task(self._keep_open(open), context=Context())
        self._thread = threading.Thread(target=self._serve, name="postroom bus", daemon=True)
        self._thread.start()

    @property
    def has_failed(self) -> bool:
        return self.opened.done() and self.opened.exception() is not None

    @property
    def is_inherited(self) -> bool:
        return self._pid != os.getpid()

    def require_other_thread(self) -> None:
        if self.is_inherited:
            raise ConfigurationError("This was opened before a fork, by the parent. Open it again here.")
        if threading.current_thread() is self._thread:
            raise ConfigurationError(
                "A blocking bus was called on its own event loop, which would wait for ever. In an "
                "`async def` handler use its Context, or make the handler a plain `def`."
            )

    def call_soon(self, callback: Callable[[], object]) -> None:
        """Has the loop call `callback`. Raises Unavailable if it never would."""
        if not self.is_inherited:
            with self._lock:
                if not self._ended:
                    self._loop.call_soon_threadsafe(callback)
                    return
        raise Unavailable(CLOSED)

    def stop(self) -> None:
        """Begins to close, from any thread."""
        with suppress(Unavailable):
            self.call_soon(lambda: self._stopping.set() if self.opened.done() else self._task.cancel())

    def join(self) -> None:
        """Waits until it has closed, and raises what closing raised."""
        self._thread.join()
        if not self._task.cancelled():
            self._task.result()

    async def _keep_open(self, open: Opener) -> None:
        current_bus_thread.set(self)
        try:
            async with open() as bus:
                if isinstance(database := bus._runtime.database, SqliteDatabase):
                    self.file = os.path.realpath(database.path)
                self.opened.set_result(bus)
                await self._stopping.wait()
        except BaseException as error:
            if self.opened.done():
                raise
            is_stop = isinstance(error, asyncio.CancelledError)
            self.opened.set_exception(Unavailable(CLOSED) if is_stop else error)

    def _serve(self) -> None:
        loop = self._loop
        try:
            loop.run_until_complete(asyncio.wait([self._task]))
        finally:
            with self._lock:
                self._ended = True
            loop.run_until_complete(_end_other_tasks())
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()


async def _end_other_tasks() -> None:
    if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=3)


class BlockedThread:
    """A calling thread's side of a call: it runs coroutines on the bus's loop, and waits for them.

    They run one after another, all in one copy of the calling thread's context variables.
    """

    def __init__(self, bus_thread: BusThread) -> None:
        self.bus_thread = bus_thread
        self.owner: object = None  # kept alive for as long as this is
        self._context = contextvars.copy_context()
        self._context.run(current_bus_thread.set, bus_thread)
        self._context.run(calling_thread.set, self._run_on_calling_thread)
        self._callbacks: SimpleQueue[Callable[[], None] | None] | None = None

    def run(self, start: Callable[[], Awaitable[T]]) -> T:
        """Awaits `start()` on the loop. An exception in this thread, as from Ctrl-C, cancels it."""
        self.bus_thread.require_other_thread()
        callbacks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        outcome: Future[T] = Future()
        tasks: list[asyncio.Task[None]] = []

        async def work() -> None:
            try:
                outcome.set_result(await start())
            except asyncio.CancelledError:
                raise
            except BaseException as error:  # raised in a task, SystemExit would end the loop
                outcome.set_exception(error)

        def begin() -> None:
            self._callbacks = callbacks
            tasks.append(asyncio.create_task(work(), context=self._context))
            tasks[0].add_done_callback(end)

        def end(_: object) -> None:
            self._callbacks = None
            if not outcome.done():
                outcome.set_exception(Unavailable("The bus was closed during the call."))
            callbacks.put(None)

        self.bus_thread.call_soon(begin)
        try:
            _run_callbacks(callbacks, float("inf"))
        except BaseException:
            with suppress(Unavailable):
                self.bus_thread.call_soon(lambda: tasks[0].cancel())
                _run_callbacks(callbacks, time.monotonic() + _CANCELLATION_GRACE)
            raise
        return outcome.result()

    def note_transaction(self) -> None:
        self._context.run(is_in_transaction.set, True)

    def release(self) -> None:
        """Stops counting as a user of the bus, so that a fork may close it."""
        self.bus_thread.users.discard(self)

    async def _run_on_calling_thread(self, call: Callable[[], Any]) -> Any:
        if self._callbacks is None:
            raise Unavailable(CLOSED)
        answer: Future[tuple[Any, BaseException | None]] = Future()
        self._callbacks.put(partial(_answer, answer, call))
        result, error = await asyncio.wrap_future(answer)
        if error is not None:
            raise deliverable(error)
        return result


def _run_callbacks(callbacks: SimpleQueue[Callable[[], None] | None], deadline: float) -> None:
    """Runs the callbacks that the loop hands to this thread, until None comes or the deadline passes."""
    while time.monotonic() < deadline:
        try:
            callback = callbacks.get(timeout=_SIGNAL_CHECK_INTERVAL)
        except Empty:
            continue
        if callback is None:
            return
        callback()


def _answer(answer: Future[tuple[Any, BaseException | None]], call: Callable[[], Any]) -> None:
    if answer.set_running_or_notify_cancel():
        try:
            result = call()
        except BaseException as error:
            answer.set_result((None, error))
        else:
            answer.set_result((result, None))
