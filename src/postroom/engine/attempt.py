"""One run of one handler, and the unit of work that it builds."""

from __future__ import annotations

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from postroom.engine.outbox import Outbox
from postroom.engine.runtime import Runtime
from postroom.model.errors import ConfigurationError, Unavailable
from postroom.storage.rows import Claim, StoredMessage, Unit
from postroom.wiring.handlers import Handler

if TYPE_CHECKING:
    from postroom.engine.transactions import HandlerTransaction, TransactionPool

T = TypeVar("T")

# Seconds within which a read counts as the handler's own time, so that endless reading times out too.
_PROMPT_READ = 0.25

current: contextvars.ContextVar[Attempt | None] = contextvars.ContextVar("postroom attempt", default=None)
# The name of the projection's function that is running. It is a list, emptied when the call ends.
_projecting: contextvars.ContextVar[list[str]] = contextvars.ContextVar("postroom projection")


class Attempt:
    __slots__ = (
        "_loop",
        "_outbox",
        "_parts",
        "_stopped_at",
        "_stops",
        "_time_left",
        "claim",
        "deadline",
        "envelope",
        "handler",
        "is_open",
        "lender",
        "loan",
        "now",
        "runtime",
        "setback",
        "stored",
        "thread",
        "wakes",
    )

    def __init__(
        self, runtime: Runtime, handler: Handler, claim: Claim, stored: StoredMessage, lender: TransactionPool
    ) -> None:
        self.runtime = runtime
        self.handler = handler
        self.claim = claim
        self.stored = stored
        self.envelope = stored.envelope()
        self.now: datetime = runtime.database.now()
        self.is_open = True
        self.lender = lender
        self.loan: HandlerTransaction | None = None
        self.deadline: asyncio.Timeout | None = None
        self.thread: Future[Any] | None = None  # a call that was given up, and may still be running
        self.setback: Exception | None = None  # why a read failed, through no fault of the handler's
        self.wakes = False  # whether its success wakes what is parked on its first key
        self._loop = asyncio.get_running_loop()
        self._outbox: Outbox | None = None
        self._parts: dict[Callable[[Attempt], Any], Any] = {}
        self._stops = 0
        self._stopped_at = 0.0
        self._time_left: float | None = None

    @property
    def number(self) -> int:
        return self.claim.attempts + 1

    @property
    def outbox(self) -> Outbox:
        if not self.is_open:
            raise ConfigurationError(
                f"This attempt of {self.handler.name} has ended, so nothing more can commit with it. "
                "Use its Context and its aggregates only until the handler returns."
            )
        if self._outbox is None:
            self._outbox = Outbox(self.runtime.wiring, self.now, self.envelope, self.handler.name)
        return self._outbox

    @property
    def unit(self) -> Unit:
        return self._outbox.unit if self._outbox else Unit()

    def part(self, kind: Callable[[Attempt], T]) -> T:
        """The one `kind(self)` of this attempt, in which a feature keeps its state."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        part: T = self._parts[kind]
        return part

    async def read(self, reading: Awaitable[T]) -> T:
        """Awaits a read of postroom's own, so that neither an outage nor a wait costs the attempt."""
        try:
            if self.deadline is None or self.loan:  # the timeout bounds how long a transaction holds locks
                return await reading
            with self.clock_stopped(unless_within=_PROMPT_READ):
                return await reading
        except Unavailable as outage:
            self.setback = outage
            raise

    @contextmanager
    def clock_stopped(self, unless_within: float = 0.0) -> Iterator[None]:
        """The time inside does not count towards the handler's timeout. Such blocks may overlap."""
        now = self._loop.time()
        deadline = self.deadline
        if deadline and not deadline.expired() and (when := deadline.when()) is not None and when > now:
            self._time_left, self._stopped_at = when - now, now
            deadline.reschedule(None)
        self._stops += 1
        try:
            yield
        finally:
            self._stops -= 1
            if self.deadline and self._time_left is not None:
                now = self._loop.time()
                if (waited := now - self._stopped_at) < unless_within:
                    self._time_left -= waited
                self._stopped_at = now
                if not self._stops or self._time_left <= 0:
                    self.deadline.reschedule(now + self._time_left)
                    self._time_left = None

    async def in_thread(self, function: Callable[..., T], *args: Any) -> T:
        future: Future[T] = self.runtime.threads.submit(contextvars.copy_context().run, function, *args)
        try:
            return await asyncio.wrap_future(future)
        finally:
            if not future.done():
                self.thread = future

    def on_loop(self, coroutine: Coroutine[Any, Any, T], instead: str) -> T:
        """Runs a coroutine for a handler's thread. In `async def` code that would block for ever."""
        if asyncio._get_running_loop() is self._loop:
            coroutine.close()
            raise ConfigurationError(f"{self.handler.name} is async, so it must use `{instead}`.")
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()


@contextmanager
def projecting(name: str) -> Iterator[None]:
    """Goes around a projection's function. A task that it starts is free to wait once it has returned."""
    running = [name]
    token = _projecting.set(running)
    try:
        yield
    finally:
        running.clear()
        _projecting.reset(token)


def refuse_in_handler(operation: str) -> None:
    """What is waited for may need a handler's keys and slot, or a projection's checkpoint."""
    if running := _projecting.get(None):
        raise ConfigurationError(
            f"{running[0]} called {operation}, but a projection that waits for messages holds its "
            "transaction open and can deadlock. Handle the event in a handler, and send with ctx.send."
        )
    attempt = current.get()
    if attempt and attempt.is_open:
        raise ConfigurationError(
            f"{attempt.handler.name} called {operation}, but a handler that waits for other messages can "
            "deadlock. Send with ctx.send, and handle the event that follows in another handler."
        )
