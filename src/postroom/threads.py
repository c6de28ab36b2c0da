"""The threads that run blocking user code."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from postroom.model.errors import describe
from postroom.storage.drivers.django import close_connections, recycle_connections

T = TypeVar("T")
_Job = tuple[Future[Any], Callable[..., Any], tuple[Any, ...]]
_Inbox = SimpleQueue[_Job | None]


class Threads:
    """Daemon threads, as many as are needed at once. One that is idle for `linger` seconds ends.

    Unlike in a ThreadPoolExecutor, a call that hangs holds up neither others nor the process's exit.
    """

    def __init__(self, *, linger: float | None = 60) -> None:
        self._linger = linger
        self._lock = threading.Lock()
        self._idle: list[_Inbox] = []
        self._closed = False

    def submit(self, function: Callable[..., T], *args: Any) -> Future[T]:
        """Start `function(*args)` now, on the thread that was busy last, or on a new one."""
        future: Future[T] = Future()
        with self._lock:
            if self._closed:
                raise RuntimeError("These threads are closed.")
            if self._idle:
                inbox = self._idle.pop()
            else:
                inbox = SimpleQueue()
                threading.Thread(target=self._serve, args=(inbox,), name="postroom-call", daemon=True).start()
            inbox.put((future, function, args))
        return future

    async def run(self, function: Callable[..., T], *args: Any) -> T:
        return await asyncio.wrap_future(self.submit(function, *args))

    def close(self) -> None:
        """End idle threads now and busy ones when their call returns. It waits for none."""
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().put(None)

    def _serve(self, inbox: _Inbox) -> None:
        while job := self._next(inbox):
            self._run(inbox, *job)
            del job  # an idle thread should keep no message alive
        close_connections()

    def _next(self, inbox: _Inbox) -> _Job | None:
        try:
            return inbox.get(timeout=self._linger)
        except Empty:
            with self._lock:
                if inbox in self._idle:
                    self._idle.remove(inbox)
                    return None
            return inbox.get()  # a job came just in time

    def _run(
        self, inbox: _Inbox, future: Future[Any], function: Callable[..., Any], args: tuple[Any, ...]
    ) -> None:
        if not future.set_running_or_notify_cancel():
            self._rest(inbox)
            return
        # The thread is idle before its caller hears, so that calls made in turn share one thread.
        try:
            result = function(*args)
        except BaseException as error:
            self._rest(inbox)
            future.set_exception(deliverable(error))
        else:
            self._rest(inbox)
            future.set_result(result)

    def _rest(self, inbox: _Inbox) -> None:
        recycle_connections()
        with self._lock:
            if self._closed:
                inbox.put(None)
            else:
                self._idle.append(inbox)


def deliverable(error: BaseException) -> BaseException:
    # An asyncio future refuses StopIteration, and GeneratorExit would close whoever awaits it.
    if not isinstance(error, StopIteration | GeneratorExit):
        return error
    replacement = RuntimeError(f"function raised {describe(error)}")
    replacement.__cause__ = error
    return replacement
