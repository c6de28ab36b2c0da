"""A read model in the user's own tables: declaring one, and applying events to it in short transactions."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Literal, TypeVar, overload

from postroom.engine.runtime import Runtime, projecting
from postroom.model.arguments import check_name
from postroom.model.envelope import Change, Envelope
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Event
from postroom.storage.drivers.adapter import IdleTimeout
from postroom.storage.drivers.kinds import HandleKind
from postroom.storage.drivers.pool import Transaction
from postroom.storage.log import read_messages
from postroom.views.checkpoints import Advance, Batch, Kind, Start, Superseded, owner_lease
from postroom.views.follower import Follower, is_failure
from postroom.wiring.declarations import Declarations
from postroom.wiring.folds import check_lasting
from postroom.wiring.injection import Injector
from postroom.wiring.options import check_choice
from postroom.wiring.signatures import Signature, accepted, name_of

F = TypeVar("F", bound=Callable[..., Any])

_NO_FUNCTION: Any = object()
_DETAILS: dict[Any, Callable[[Any], object]] = {
    Envelope: attrgetter("envelope"),
    Change: lambda change: change,
}


# Seconds after which a transaction takes no further event. On SQLite all other writes wait for it.
_TRANSACTION_TIME = 0.05
# Seconds after which the rest of a batch is left for later, so that the follower notices a pause.
_BATCH_TIME = 1.0
_DECODED_AT_ONCE = 1000


class Projection:
    """A read model in your own tables. Get one from `Module.projection`.

    Events count exactly once and in log order, as one commit has both the rows and the checkpoint. An event
    that fails is never skipped: the projection halts there, and its status shows that.

    One worker at a time runs it, in transactions that take no further event after 50 ms. On SQLite, all other
    writes wait for each of those.
    """

    def __init__(self, name: str) -> None:
        self.name = check_name(name, "The name of a projection")
        """The name under which its checkpoint is stored, and by which operators pause or rebuild it."""
        self._on: list[tuple[Signature, Start | None]] = []
        self._reset: Signature | None = None

    def __repr__(self) -> str:
        return f"Projection({self.name!r})"

    @overload
    def on(self, function: F, /) -> F: ...
    @overload
    def on(self, /, *, start: Literal["now", "beginning"]) -> Callable[[F], F]: ...
    def on(self, function: Any = _NO_FUNCTION, /, *, start: Start | None = None) -> Any:
        """Register a function for the events that its first parameter names, and return it unchanged.

        The other parameters are filled by type: a database handle, the `Envelope`, the `Change` or a provided
        value. Asking for the `Envelope` or the `Change` costs a second read of the events. A call may be
        rolled back and made again, so only its writes through the handle count once.

        `start` is for an event that a projection takes only after it has passed some in the log. With
        `"beginning"` it is reset and built again, and with `"now"` they are left out. Without either, its
        workers then refuse to start. A first build and a rebuild always apply the whole log.
        """
        if start is not None:
            check_choice(start, "start", ("now", "beginning"))

        def register(function: F) -> F:
            self._on.append((_signature("on", function), start))
            return function

        return register if function is _NO_FUNCTION else register(function)

    def reset(self, function: F, /) -> F:
        """Register the function that makes the tables empty and ready, and return it unchanged.

        It runs at the first start and before each rebuild, and commits with the checkpoint's return to the
        start of the log. It takes a database handle and provided values. A projection needs exactly one; a
        second raises `ConfigurationError`.
        """
        signature = _signature("reset", function)
        if self._reset:
            raise ConfigurationError(
                f"The projection {self.name} has two reset functions, {self._reset.name} and "
                f"{name_of(function)}. Make one of them."
            )
        self._reset = signature
        return function


def _signature(decorator: str, function: Callable[..., Any]) -> Signature:
    if isinstance(function, type) or not callable(function):
        raise ConfigurationError(
            f"{decorator} takes a function, not {function!r:.80}. Write @projection.{decorator} without "
            "arguments: the function's annotations say what it gets."
        )
    return Signature(function)


class ProjectionFunction:
    """An `on` function or, without `takes_event`, a reset. Mistakes go to `injector.mistakes`."""

    def __init__(
        self,
        owner: str,
        signature: Signature,
        module: Declarations,
        injector: Injector,
        *,
        takes_event: bool,
        start: Start | None = None,
    ) -> None:
        self.start = start
        self.name = f"{owner}.{signature.name}"
        self.accepts = accepted(self.name, signature, injector.mistakes) if takes_event else ()
        injector.mistakes.extend(
            f"{self.name} takes the command {cls.__name__}, but a projection applies events. Handle the "
            "command in a handler, and publish an event there."
            for cls in self.accepts
            if not issubclass(cls, Event)
        )
        injector.mistakes.extend(text for cls in self.accepts for text in check_lasting(self.name, cls))
        supplied = _DETAILS if takes_event else {}
        self._invocation = injector.bind_outside_delivery(self.name, signature, module, takes_event, supplied)
        self._need = self._invocation.need
        self.needs_details = bool(self._invocation.supplied)

    @property
    def takes_handle(self) -> bool:
        return self._need is not None

    def kind(self, dialect: str) -> HandleKind | None:
        return self._need.kind(dialect) if self._need else None

    def unsuited(self, dialect: str) -> str | None:
        return self._need.unsuited(dialect) if self._need else None

    async def call(self, transaction: Transaction, change: Change | None = None) -> None:
        leading, run = (change.event,) if change else (), self._invocation.run_outside_delivery
        with projecting(self.name):
            await transaction.run_user_code(
                lambda: run(leading, change, transaction.handle, transaction.in_thread)
            )


class ProjectionTables:
    """The read model of one Projection.

    It may commit only the first part of a batch. Then the checkpoint has moved, so it raises Superseded,
    and the follower reads on from there.
    """

    kind: Kind = "projection"
    version = 1
    aliases: tuple[str, ...] = ()

    def __init__(
        self,
        name: str,
        signature: Signature,
        on: Sequence[ProjectionFunction],
        resets: Sequence[ProjectionFunction],
    ) -> None:
        self.name, self.signature, self.on, self.resets = name, signature, on, resets
        self.accepts = tuple(dict.fromkeys(cls for function in on for cls in function.accepts))
        self._failure: tuple[int, BaseException] | None = None  # the last call's position and error

    def start(self, event: type) -> Start | None:
        starts = {function.start for function in self.on if issubclass(event, function.accepts)}
        return "beginning" if "beginning" in starts else None if None in starts else "now"

    async def reset(self, runtime: Runtime, advance: Advance) -> None:
        kind, lease = (
            _handle_kind(runtime, [*self.resets, *self.on]),
            await owner_lease(runtime.database, advance),
        )
        async with runtime.handles.transaction(kind, lease) as transaction:
            await _advance_checkpoint(transaction, advance)
            with self._recording_failure(runtime, 0):
                for function in self.resets:
                    await function.call(transaction)

    async def apply(self, runtime: Runtime, batch: Batch) -> None:
        entries = batch.entries
        if self._failure and len(entries) > 1 and entries[0][0] <= self._failure[0] <= entries[-1][0]:
            # Raise the remembered error, so that the follower bisects without calling the function at each
            # step.
            raise self._failure[1]
        lease = await owner_lease(runtime.database, batch.advance)
        began = position = batch.advance.parameters["position"]
        deadline = time.monotonic() + _BATCH_TIME
        try:
            for start in range(0, len(entries), _DECODED_AT_ONCE):
                part = replace(batch, entries=entries[start : start + _DECODED_AT_ONCE])
                pending = await self._changes(runtime, part)
                while pending:
                    if position != began and time.monotonic() > deadline:
                        raise Superseded
                    position = await self._commit_some(runtime, lease, batch.advance, position, pending)
        except BaseException as error:
            if position == began or not is_failure(runtime, error):
                raise
            raise Superseded from None  # an event that failed is met again in the next batch

    async def _changes(self, runtime: Runtime, batch: Batch) -> deque[tuple[int, Change]]:
        events = await runtime.threads.run(batch.events)
        changes = {
            entry[1]: (entry[0], Change(event)) for entry, event in zip(batch.entries, events, strict=True)
        }
        if any(function.needs_details for function in self.on):
            for stored in await read_messages(runtime.database, changes):
                change = changes[stored.seq][1]
                change.envelope, change.position = stored.envelope(), stored.position
                change.stream, change.version = stored.stream, stored.stream_version
        return deque(changes.values())

    async def _commit_some(
        self, runtime: Runtime, lease: float, advance: Advance, start: int, pending: deque[tuple[int, Change]]
    ) -> int:
        """Applies at least one event, and returns the new position."""
        async with runtime.handles.transaction(_handle_kind(runtime, self.on), lease) as transaction:
            await _advance_checkpoint(
                transaction, advance, position=start, reached=start
            )  # moves nothing, but locks the checkpoint
            deadline = time.monotonic() + _TRANSACTION_TIME
            while True:
                position, change = pending.popleft()
                with self._recording_failure(runtime, position):
                    for function in self.on:
                        if isinstance(change.event, function.accepts):
                            await function.call(transaction, change)
                if not pending or time.monotonic() > deadline:
                    break
            await _advance_checkpoint(transaction, advance, position=start, reached=position)
        return position

    @contextmanager
    def _recording_failure(self, runtime: Runtime, position: int) -> Iterator[None]:
        """Remembers the position and error of a call that fails."""
        again = self._failure is not None and self._failure[0] == position
        if again:
            self._failure = None
        try:
            yield
        except IdleTimeout as timeout:
            # Retry an event's first idle-transaction timeout, since the worker may have been frozen. Report
            # the second as a function that is too slow.
            self._failure = (position, ConfigurationError(str(timeout)))
            if again:
                raise self._failure[1] from timeout
            raise
        except BaseException as error:
            if is_failure(runtime, error):
                self._failure = (position, error)
            raise


def _handle_kind(runtime: Runtime, functions: Sequence[ProjectionFunction]) -> HandleKind:
    return next(kind for each in functions if (kind := each.kind(runtime.database.dialect)))


async def _advance_checkpoint(transaction: Transaction, advance: Advance, **positions: int) -> None:
    if not await transaction.execute(advance.query, **{**advance.parameters, **positions}):
        raise Superseded


@dataclass(frozen=True, slots=True)
class ProjectionDeclaration:
    projection: Projection

    def service(self, module: Declarations, injector: Injector) -> Follower:
        name, applying, resetting = self.projection.name, self.projection._on, self.projection._reset
        on = [
            ProjectionFunction(name, each, module, injector, takes_event=True, start=start)
            for each, start in applying
        ]
        reset = (
            [ProjectionFunction(name, resetting, module, injector, takes_event=False)] if resetting else []
        )
        if not on:
            injector.mistakes.append(
                f"The projection {name} applies no event. Mark a function with its `on`."
            )
        if not reset:
            injector.mistakes.append(
                f"The projection {name} has no reset, so a rebuild would apply every event a second time. "
                "Mark a function that creates or empties its tables with its `reset`."
            )
        if on and not any(each.takes_handle for each in on):
            injector.mistakes.append(
                f"No `on` function of the projection {name} takes a database handle, so nothing would commit "
                "with its checkpoint. Add a parameter such as `db: sqlite3.Connection` or "
                "`db: psycopg.Connection`."
            )
        return _ProjectionFollower(
            ProjectionTables(name, applying[0][0] if applying else Signature(Projection), on, reset)
        )


class _ProjectionFollower(Follower):
    model: ProjectionTables

    async def join(self, runtime: Runtime, worker: str | None) -> None:
        dialect, on = runtime.database.dialect, self.model.on
        mistakes = [text for each in (*on, *self.model.resets) if (text := each.unsuited(dialect))]
        users = {kind.name: each.name for each in on if (kind := each.kind(dialect))}
        if len(users) > 1:
            mistakes.append(
                f"{' and '.join(f'{user} asks for a {kind}' for kind, user in users.items())}, but the `on` "
                "functions of a projection share a transaction. Make them all `def` or all `async def`."
            )
        if mistakes:
            raise ConfigurationError("\n".join(mistakes))
        await super().join(runtime, worker)
