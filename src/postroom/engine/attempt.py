"""One run of one handler, and the step through which a feature takes part in it."""

from __future__ import annotations

import asyncio
import contextvars
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Protocol, TypeGuard, TypeVar

from postroom.engine.errors import SkipCause
from postroom.engine.outbox import Outbox
from postroom.engine.runtime import Runtime, running_projection
from postroom.engine.slots import Slots
from postroom.engine.uncommitted import Uncommitted
from postroom.model.envelope import Envelope
from postroom.model.errors import ConfigurationError, Unavailable
from postroom.storage.documents import Documents
from postroom.storage.drivers.kinds import HandleKind, HandleNeed
from postroom.storage.rows import Claim, StoredMessage, Unit
from postroom.wiring.handlers import Handler
from postroom.wiring.invocation import CallTransaction

T = TypeVar("T")

# A read that takes fewer seconds than this counts towards the timeout, so that endless reading ends too.
_PROMPT_READ = 0.25

current: contextvars.ContextVar[Attempt | None] = contextvars.ContextVar("postroom attempt", default=None)


# How the user's code ended: the unit of work that it built, marked done, or what it raised.
AttemptOutcome = Unit | BaseException


class HandlerStep(ABC):
    """All that the engine knows of a feature. It makes one for each attempt, from `Handler.new_step`.

    The engine calls `run`, hands its outcome to `conclude`, and commits what that returns. If the commit is
    stale, it asks `reload` whether to conclude again or to run again. A step never commits its delivery.
    """

    # Whether the delivery stays unfinished while a thread that ran past its timeout is alive. One with keys
    # always does.
    waits_for_thread = False

    @abstractmethod
    def run(self, message: Any, attempt: Attempt) -> Awaitable[Any]:
        """Do the work, adding to `attempt.outbox`, and return the command's result."""

    async def conclude(self, attempt: Attempt, outcome: AttemptOutcome) -> AttemptOutcome:
        """Turn the outcome into the unit of work to commit, or into the error to record.

        It is also called if the attempt failed before `run`, and again if the commit itself failed.
        """
        return outcome

    async def reload(self, attempt: Attempt) -> bool:
        """After a stale commit, read what `conclude` uses again. False: the whole attempt must run again."""
        return False


class AttemptTransaction(CallTransaction, Protocol):
    """The transaction of a handler that has a database handle. The delivery commits inside it."""

    @property
    def is_open(self) -> bool: ...

    async def commit(self, unit: Unit) -> None: ...

    async def end(self) -> None: ...


class Attempt:
    """What one run of a delivery has at hand, and what it has done so far."""

    __slots__ = (
        "_envelope",
        "_loop",
        "_outbox",
        "_reserve",
        "_stopped_at",
        "_stops",
        "_time_left",
        "claim",
        "deadline",
        "final_checks",
        "handler",
        "has_read",
        "is_aborted",
        "is_open",
        "now",
        "read_error",
        "reads",
        "refusal",
        "runtime",
        "slots",
        "start_check",
        "step",
        "stored",
        "thread",
        "transaction",
        "uncommitted",
        "wakes",
        "worker",
    )

    def __init__(
        self,
        runtime: Runtime,
        handler: Handler[HandlerStep],
        claim: Claim,
        stored: StoredMessage,
        worker: str,
        slots: Slots,
        reserve: Callable[[Attempt, HandleKind], Awaitable[AttemptTransaction]],
    ) -> None:
        self.runtime = runtime
        self.handler = handler
        self.step = handler.new_step()
        self.claim = claim
        self.stored = stored
        self.worker = worker  # the id of the lease under which it was claimed
        self.slots = slots
        self._envelope: Envelope | None = None
        self.now: datetime = runtime.database.now()
        self.is_open = True  # until the user's code has returned
        self.is_aborted = False  # it is known that it can commit nothing
        self.start_check: Callable[[], Awaitable[None]] | None = None  # raises if its command may not start
        self.transaction: AttemptTransaction | None = None
        self.uncommitted: Uncommitted | None = None  # the earlier steps of its run, which its reads see
        self.deadline: asyncio.Timeout | None = None
        self.thread: Future[Any] | None = None  # a call that was given up, and may still be running
        self.has_read = False  # through `read`
        self.read_error: Exception | None = None  # why a read failed, through no fault of the handler's
        self.reads: dict[str, int] = {}  # the version of each stream that its outcome depends on
        self.refusal: SkipCause | None = None  # why its message was skipped, or a saga rejected it
        self.wakes = False  # whether its success wakes what is parked, or was Early, on its first key
        # Run after the step, and awaited if need be. One that raises fails it.
        self.final_checks: list[Callable[[], Awaitable[None] | None]] = []
        self._reserve = reserve
        self._loop = asyncio.get_running_loop()
        self._outbox: Outbox | None = None
        self._stops = 0
        self._stopped_at = 0.0
        self._time_left: float | None = None

    @property
    def envelope(self) -> Envelope:
        if self._envelope is None:
            self._envelope = self.stored.envelope()
        return self._envelope

    @property
    def number(self) -> int:
        return self.claim.attempts + 1

    @property
    def is_follow_up(self) -> bool:
        """Whether it runs before its message is stored. It then has no delivery, and holds no key."""
        return not self.claim.delivery

    def follow_up(self, handler: Handler[HandlerStep], stored: StoredMessage) -> Attempt:
        """The first attempt at a message that is to commit with this one, in its slot and on its ticket."""
        own = self.claim
        claim = Claim(
            delivery=0,
            ticket=own.ticket,
            seq=0,
            subscriber="",
            attempts=0,
            crashes=0,
            routed=True,
            keyed=False,
            overdue=False,
            handler=own.handler,
            lane=0,
            priority=own.priority,
            fair=0,
            limits=None,
            starts_at=None,
        )
        return Attempt(self.runtime, handler, claim, stored, self.worker, self.slots, self._reserve)

    @property
    def deliveries(self) -> list[int]:
        """The ids of those that it ends."""
        return [self.claim.delivery]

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

    @property
    def documents(self) -> Documents | Uncommitted:
        """Where it reads the state of sagas and slips."""
        return self.uncommitted or self.runtime.documents

    async def reserve_transaction(self, need: HandleNeed) -> AttemptTransaction:
        """Wait for one of the bus's database handles."""
        kind = need.kind(self.runtime.database.dialect)
        assert kind
        return await self._reserve(self, kind)

    async def read(self, reading: Awaitable[T]) -> T:
        """Awaits a read of postroom's own, so that neither an outage nor a wait costs the attempt."""
        self.has_read = True
        try:
            # In a transaction the clock runs on, since the timeout bounds how long that holds its locks.
            if self.deadline is None or self.transaction:
                return await reading
            with self.clock_stopped(unless_within=_PROMPT_READ):
                return await reading
        except Unavailable as outage:
            self.read_error = outage
            raise

    def is_outage(self, error: BaseException) -> TypeGuard[Unavailable]:
        """Whether `error` is an outage of the bus's own database, which uses no attempt."""
        is_own = error is self.read_error or self.runtime.database.is_outage(error)
        return is_own and isinstance(error, Unavailable)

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
        """Run a coroutine for a handler's thread. It is refused on the loop itself, where it would hang."""
        if asyncio._get_running_loop() is self._loop:
            coroutine.close()
            raise ConfigurationError(f"{self.handler.name} is async, so it must use `{instead}`.")
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()


def refuse_in_handler(operation: str) -> None:
    """Refuse a wait inside a handler or a projection: what it waits for may need the keys that it holds."""
    if running := running_projection():
        raise ConfigurationError(
            f"{running} called {operation}, but a projection that waits for messages holds its "
            "transaction open and can deadlock. Handle the event in a handler, and send with ctx.send."
        )
    attempt = current.get()
    if attempt and attempt.is_open:
        raise ConfigurationError(
            f"{attempt.handler.name} called {operation}, but a handler that waits for other messages can "
            "deadlock. Send with ctx.send, and handle the event that follows in another handler."
        )
