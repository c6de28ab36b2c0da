"""One open bus, and the thread whose event loop it runs on."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, suppress
from contextvars import Context, ContextVar
from weakref import WeakSet

from postroom.bus import Bus
from postroom.model.errors import ConfigurationError, Unavailable
from postroom.storage.sqlite.database import SqliteDatabase

Opener = Callable[[], AbstractAsyncContextManager[Bus]]
CLOSED = "The bus is closed. Use it inside its `with` block."

# The connection that runs this code, as it does a handler.
inside: ContextVar["BusThread | None"] = ContextVar("postroom connection", default=None)


class BusThread:
    """Starts to open at once. It serves the process that made it, and opens only once."""

    def __init__(self, open: Opener) -> None:
        self.opened: Future[Bus] = Future()
        self.users: WeakSet[object] = WeakSet()  # calls, blocks and live streams that need it to stay open
        self.owner: object = None  # kept alive for as long as this is
        self.file: str | None = None  # the SQLite file that it has opened
        self.started = time.monotonic()
        self._pid = os.getpid()
        self._lock = threading.RLock()  # a finalizer may call `stop` at any point
        self._ended = False
        self._stopping = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        # An empty context, or every handler would run in the trace of whoever came first.
        self._task = self._loop.create_task(self._hold(open), context=Context())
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

    def soon(self, callback: Callable[[], object]) -> None:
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
            self.soon(lambda: self._stopping.set() if self.opened.done() else self._task.cancel())

    def join(self) -> None:
        """Waits until it has closed, and raises what closing raised."""
        self._thread.join()
        if not self._task.cancelled():
            self._task.result()

    async def _hold(self, open: Opener) -> None:
        inside.set(self)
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
