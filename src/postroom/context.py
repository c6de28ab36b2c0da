"""What a handler works with, and what a behavior gets to wrap it."""

import uuid
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NoReturn, TypeVar, Unpack

from postroom.engine.attempt import Attempt
from postroom.engine.batches import BatchAttempt
from postroom.engine.outbox import require_one_target
from postroom.model.durations import Duration
from postroom.model.envelope import Envelope, SendOptions
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Command, Event, Message
from postroom.sagas.handler import set_timeout
from postroom.slips.records import RoutingSlip
from postroom.slips.requests import start_slip
from postroom.slips.steps import RunningSlip, cancel_delayed, cancel_slip, running_slip
from postroom.streams.aggregate import A
from postroom.streams.store import LoadedAggregates
from postroom.telemetry.redaction import with_advice
from postroom.workflows.workflows import cancel_workflow

T = TypeVar("T")

_MISSING_AWAIT = (
    "Nothing is loaded yet. Put `await` before ctx.load or ctx.load_all. In a `def` handler, use "
    "ctx.load_sync or ctx.load_all_sync."
)


class Context:
    """Collects what one attempt does, to commit it with the delivery: once and as a whole, or not at all.

    A handler gets one through a parameter annotated with `Context`, and may use it until it returns. Only the
    `load` methods do I/O, and only `load` and `load_all` are awaited. One attempt may write 200 MiB.
    """

    __slots__ = ("_aggregates", "_attempt", "_batch")

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._aggregates: LoadedAggregates | None = None
        self._batch: Context | None = None  # the one whose `of` made it

    def of(self, message: Message) -> "Context":
        """In a batch handler, one message's context: its envelope, idempotency key and causes.

        Sending and loading go through it, so that replies find their sagas. On the batch's own context
        they raise `ConfigurationError`, as do `envelope` and `idempotency_key`. All of it commits with the
        batch. The messages share their aggregates, and an event that one emits has for its cause the message
        that loaded it last.
        """
        batch = self._batch or self
        if not isinstance(batch._attempt, BatchAttempt):
            raise with_advice(
                ConfigurationError(
                    f"{self._attempt.handler.name} called ctx.of, but has no batch=. Its ctx is that of "
                    "its one message already."
                )
            )
        own = Context(batch._attempt.of(message))
        own._batch = batch
        return own

    def _single(self, member: str) -> Attempt:
        """The attempt, for a `member` of this class that is about one message."""
        attempt = self._attempt
        if type(attempt) is BatchAttempt:
            raise with_advice(
                ConfigurationError(
                    f"{attempt.handler.name} handles a batch, and ctx.{member} is for one message. "
                    f"Write ctx.of(message).{member}."
                )
            )
        return attempt

    @property
    def envelope(self) -> Envelope:
        """The id, actor, causes and headers of the message being handled."""
        return self._single("envelope").envelope

    @property
    def attempt(self) -> int:
        """The number of this attempt, from 1. A run after a conflict or an outage keeps the number.

        For a batch it is the highest of its messages'.
        """
        return self._attempt.number

    @property
    def idempotency_key(self) -> str:
        """A UUID to pass to outside calls, which happen at least once, so that they can drop repeats.

        It is the same on every attempt, and different for every delivery. A slip's step gets a new one after
        a `Resume`.
        """
        handler, stored = self._attempt.handler, self._single("idempotency_key").stored
        # A command has one handler, whatever it is called. An event's goes by its first name.
        owner = "" if stored.kind == "command" else (*handler.aliases, handler.name)[0]
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"postroom:{owner}\0{stored.id}"))

    @property
    def now(self) -> datetime:
        """When this attempt began, in UTC. Under the test harness it is the virtual time."""
        return self._attempt.now

    @property
    def aborted(self) -> bool:
        """Whether this attempt was aborted, so that nothing of it can commit. Reading it costs nothing.

        A thread cannot be cancelled, so a long `def` handler polls it and returns. It is true within about
        a second of `Bus.abort`. In a batch it is true if any of the messages was aborted.
        """
        return (self._batch or self)._attempt.is_aborted

    @property
    def slip(self) -> RunningSlip:
        """In an activity, the slip that it is a step of. Anywhere else it raises `ConfigurationError`."""
        return running_slip(self._attempt)

    def send(self, command: Command[Any], **options: Unpack[SendOptions]) -> str:
        """Send a command with the commit, and return its id.

        It is validated and copied now, so `InvalidMessage` is raised here and later changes to it are not
        sent. It inherits the actor, headers and correlation id of the message being handled.
        """
        return self._single("send").outbox.send(command, options).id

    def publish(self, event: Event, **options: Unpack[SendOptions]) -> str:
        """Publish an event with the commit, and return its id. Otherwise it is as `send`."""
        return self._single("publish").outbox.publish(event, options).id

    def timeout(self, event: Event, *, delay: Duration | None = None, at: datetime | None = None) -> str:
        """In a saga, deliver `event` to this instance alone after `delay` or `at` a time. Returns its id.

        It is never delivered once the instance has finished, or after a step has passed the id to `cancel`.
        Raises `ConfigurationError` outside a saga, or if the saga has no step for the event.
        """
        when = {name: value for name, value in (("delay", delay), ("at", at)) if value is not None}
        return set_timeout(self._attempt, event, when)

    def cancel(self, id: str | None = None, *, timer: str | None = None) -> None:
        """Withdraw a delayed message or slip with the commit, unless it is due by then, or unknown.

        A saga's step withdraws a timeout of its own instance even if that is already in line. An attempt
        that gives an id costs one more read.

        With `timer` in place of the id, it withdraws the command of that name that has not started, due
        or not. One that this attempt sends afterwards stays.
        """
        attempt = self._single("cancel")
        require_one_target(id, timer)
        if id is not None:
            cancel_delayed(attempt, id)
        if timer is not None:
            attempt.outbox.cancel_timer(timer)

    def start_slip(self, document: object, slip: RoutingSlip, **options: Unpack[SendOptions]) -> str:
        """Start a routing slip with the commit, and return its id. See `Slips.start`.

        The document and the routes are validated and copied now, so `InvalidMessage` is raised here.
        """
        attempt = self._single("start_slip")
        return start_slip(attempt.outbox, document, slip, options, attempt.runtime.wiring)

    def cancel_slip(self, id: str, *, reason: str) -> None:
        """Have a slip cancelled after the commit, unless it has completed by then. See `Slips.cancel`."""
        cancel_slip(self._single("cancel_slip"), id, reason)

    def cancel_workflow(self, workflow: Callable[..., Any] | str, id: str, *, reason: str) -> None:
        """Have a run cancelled after the commit, if one is under way then. See `Workflows.cancel`."""
        cancel_workflow(self._single("cancel_workflow"), workflow, id, reason)

    def load(self, kind: type[A], id: str, *, check: bool = True) -> Coroutine[Any, Any, A]:
        """Load an aggregate, whose new events are saved with the commit. It takes no lock.

        If another writer saves to it before the commit, the handler runs again and uses no attempt; give the
        handler `keys` where that is common. That holds too if the handler only read it, or raised `Reject`,
        but after 20 such conflicts in a row each uses an attempt. `check=False` accepts a stale read; what
        the aggregate emits is checked all the same.

        Loading an id again gives the same object. It costs what `EventStore.load` does, and a copy of the
        state, by which the commit finds a change that no event made.
        """
        self._single("load")
        return _PendingLoad(self._load(kind, id, check))

    def load_all(
        self, kind: type[A], ids: Iterable[str], *, check: bool = True
    ) -> Coroutine[Any, Any, dict[str, A]]:
        """As `load`, for many aggregates of one class, which share their reads. Returns them by id."""
        self._single("load_all")
        return _PendingLoad(self._load_all(kind, ids, check))

    def load_sync(self, kind: type[A], id: str, *, check: bool = True) -> A:
        """As `load`, for a `def` handler. In an `async def` it raises `ConfigurationError`."""
        return self._single("load_sync").on_loop(self._load(kind, id, check), "await ctx.load(...)")

    def load_all_sync(self, kind: type[A], ids: Iterable[str], *, check: bool = True) -> dict[str, A]:
        """As `load_all`, for a `def` handler. In an `async def` it raises `ConfigurationError`."""
        return self._single("load_all_sync").on_loop(
            self._load_all(kind, ids, check), "await ctx.load_all(...)"
        )

    async def _load(self, kind: type[A], id: str, check: bool) -> A:
        return (await self._load_all(kind, [id], check))[id]

    async def _load_all(self, kind: type[A], ids: Iterable[str], check: bool) -> dict[str, A]:
        owner = self._batch or self
        if owner._aggregates is None:
            owner._aggregates = LoadedAggregates(owner._attempt)
        return await owner._aggregates.load_all(kind, ids, check, self._attempt)


class _PendingLoad(Coroutine[Any, Any, T]):
    """A coroutine that names the fix when it is used as the aggregate, without `await`."""

    __slots__ = ("_coroutine",)
    _coroutine: Coroutine[Any, Any, T]

    def __init__(self, coroutine: Coroutine[Any, Any, T]) -> None:
        object.__setattr__(self, "_coroutine", coroutine)

    def __await__(self) -> Generator[Any, None, T]:
        return self._coroutine.__await__()

    def send(self, value: Any, /) -> Any:
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()

    def __getattr__(self, name: str) -> Any:
        if hasattr(self._coroutine, name):  # such as cr_frame, which asyncio and anyio inspect
            return getattr(self._coroutine, name)
        raise AttributeError(_MISSING_AWAIT)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(_MISSING_AWAIT)

    def __getitem__(self, key: object) -> NoReturn:
        raise TypeError(_MISSING_AWAIT)


@dataclass(frozen=True, slots=True)
class Call:
    """What a behavior wraps: one attempt of one handler at one message. It is the first argument."""

    message: Any
    """The command or event; for an activity, the document; for a batch handler, the list."""
    handler: str
    """The handler's name; for a saga, that of the step, as in `"Checkout.paid"`."""
    context: Context
    """The same `Context` that the handler gets."""


Behavior = Callable[[Call, Callable[[], Awaitable[Any]]], Awaitable[Any]]
"""An `async def behavior(call, call_next)` that goes around an attempt. See `Module.behavior`."""
