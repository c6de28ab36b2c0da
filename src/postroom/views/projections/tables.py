"""Applies events to a projection's tables, in short transactions that each move the checkpoint."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from postroom.engine.calling.raised import is_interruption
from postroom.engine.runtime import Runtime
from postroom.engine.wiring.signatures import Signature
from postroom.model.change import Change
from postroom.model.errors import ConfigurationError, Unavailable
from postroom.storage.handles.adapter import IdleTimeout
from postroom.storage.handles.kinds import HandleKind
from postroom.storage.handles.transaction import Transaction
from postroom.storage.messages import read_messages
from postroom.storage.queries import load_queries
from postroom.views.model import Advance, Batch, Kind, Superseded
from postroom.views.projections.functions import Function

SQL = load_queries(__name__)

# Seconds after which a transaction takes no further event. On SQLite all other writes wait for it.
_TRANSACTION_TIME = 0.05
# Seconds after which the follower gets to look for a pause, however much of its batch is left.
_BATCH_TIME = 1.0
_DECODED_AT_ONCE = 1000


class Tables:
    """The read model of one Projection.

    It may commit only the first part of a batch. Then the checkpoint has moved, so it raises Superseded,
    and the follower reads on from there.
    """

    kind: Kind = "projection"
    version = 1
    aliases: tuple[str, ...] = ()

    def __init__(
        self, name: str, signature: Signature, on: Sequence[Function], resets: Sequence[Function]
    ) -> None:
        self.name, self.signature, self.on, self.resets = name, signature, on, resets
        self.accepts = tuple(dict.fromkeys(cls for function in on for cls in function.accepts))
        self._failure: tuple[int, BaseException] | None = None  # the last call's position and error

    async def reset(self, runtime: Runtime, advance: Advance) -> None:
        kind, lease = _kind(runtime, [*self.resets, *self.on]), await _lease(runtime, advance)
        async with runtime.handles.transaction(kind, lease) as transaction:
            await _move(transaction, advance)
            with self._watching(0):
                for function in self.resets:
                    await function.call(transaction)

    async def apply(self, runtime: Runtime, batch: Batch) -> None:
        entries = batch.entries
        if self._failure and len(entries) > 1 and entries[0][0] <= self._failure[0] <= entries[-1][0]:
            raise self._failure[1]  # the follower narrows the batch down without a call at every step
        lease = await _lease(runtime, batch.advance)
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
            if position == began or not _is_failure(error):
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
        async with runtime.handles.transaction(_kind(runtime, self.on), lease) as transaction:
            await _move(transaction, advance, position=start, reached=start)  # locks out all others
            deadline = time.monotonic() + _TRANSACTION_TIME
            while True:
                position, change = pending.popleft()
                with self._watching(position):
                    for function in self.on:
                        if isinstance(change.event, function.accepts):
                            await function.call(transaction, change)
                if not pending or time.monotonic() > deadline:
                    break
            await _move(transaction, advance, position=start, reached=position)
        return position

    @contextmanager
    def _watching(self, position: int) -> Iterator[None]:
        again = self._failure is not None and self._failure[0] == position
        if again:
            self._failure = None
        try:
            yield
        except IdleTimeout as lapse:
            # Once, the worker may have been frozen. Twice at one event, the function is too slow.
            self._failure = (position, ConfigurationError(str(lapse)))
            if again:
                raise self._failure[1] from lapse
            raise
        except BaseException as error:
            if _is_failure(error):
                self._failure = (position, error)
            raise


def _is_failure(error: BaseException) -> bool:
    """Whether the follower would stop at an event for it."""
    return not (isinstance(error, Unavailable) or is_interruption(error))


def _kind(runtime: Runtime, functions: Sequence[Function]) -> HandleKind:
    return next(kind for each in functions if (kind := each.kind(runtime.database.dialect)))


async def _lease(runtime: Runtime, advance: Advance) -> float:
    """That of the worker that works on the checkpoint: a frozen one holds its locks no longer."""
    for (lease,) in await runtime.database.fetch(SQL["lease"], generation=advance.generation):
        return float(lease)
    raise Superseded


async def _move(transaction: Transaction, advance: Advance, **positions: int) -> None:
    if not await transaction.execute(advance.query, **{**advance.parameters, **positions}):
        raise Superseded
