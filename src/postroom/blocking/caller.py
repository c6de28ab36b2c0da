"""A blocked thread. It waits for a coroutine, and meanwhile runs what must not leave it."""

import asyncio
import contextvars
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from postroom.blocking.connection import CLOSED, BusThread, inside
from postroom.engine.calling.threads import deliverable
from postroom.model.errors import Unavailable
from postroom.storage.joining.threads import calling_thread

T = TypeVar("T")

# Seconds that an interrupted call gets to undo its work, as by rolling back to a savepoint.
_UNWINDING = 2.0
# A signal that another thread receives, and any signal on Windows, does not end a wait for a lock.
_WAKE = 0.2


class BlockedThread:
    """Runs coroutines one after another, all in one copy of the context variables of its maker."""

    def __init__(self, connection: BusThread) -> None:
        self.connection = connection
        self.owner: object = None  # kept alive for as long as this is
        self._context = contextvars.copy_context()
        self._context.run(inside.set, connection)
        self._context.run(calling_thread.set, self._hand_over)
        self._errands: SimpleQueue[Callable[[], None] | None] | None = None

    def run(self, start: Callable[[], Awaitable[T]]) -> T:
        """Awaits `start()` on the loop. An exception in this thread, as from Ctrl-C, cancels it."""
        self.connection.require_other_thread()
        errands: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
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
            self._errands = errands
            tasks.append(asyncio.create_task(work(), context=self._context))
            tasks[0].add_done_callback(end)

        def end(_: object) -> None:
            self._errands = None
            if not outcome.done():
                outcome.set_exception(Unavailable("The bus was closed during the call."))
            errands.put(None)

        self.connection.soon(begin)
        try:
            _serve(errands, float("inf"))
        except BaseException:
            with suppress(Unavailable):
                self.connection.soon(lambda: tasks[0].cancel())
                _serve(errands, time.monotonic() + _UNWINDING)
            raise
        return outcome.result()

    def release(self) -> None:
        """Its connection need no longer stay open for it."""
        self.connection.users.discard(self)

    async def _hand_over(self, call: Callable[[], Any]) -> Any:
        if self._errands is None:
            raise Unavailable(CLOSED)
        answer: Future[tuple[Any, BaseException | None]] = Future()
        self._errands.put(partial(_answer, answer, call))
        result, error = await asyncio.wrap_future(answer)
        if error is not None:
            raise deliverable(error)
        return result


def _serve(errands: SimpleQueue[Callable[[], None] | None], deadline: float) -> None:
    while time.monotonic() < deadline:
        try:
            errand = errands.get(timeout=_WAKE)
        except Empty:
            continue
        if errand is None:
            return
        errand()


def _answer(answer: Future[tuple[Any, BaseException | None]], call: Callable[[], Any]) -> None:
    if answer.set_running_or_notify_cancel():
        try:
            result = call()
        except BaseException as error:
            answer.set_result((None, error))
        else:
            answer.set_result((result, None))
