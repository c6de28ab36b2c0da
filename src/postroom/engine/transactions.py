"""The transaction that an attempt borrows, from the wait for it to the delivery's commit inside it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from postroom.engine.attempt import Attempt
from postroom.engine.endings import Postpone
from postroom.engine.slots import Slots
from postroom.model.errors import ConfigurationError, PostroomError, Unavailable
from postroom.storage.committer import explain, measure
from postroom.storage.drivers.adapter import IdleTimeout, Misuse
from postroom.storage.drivers.kinds import HandleKind
from postroom.storage.drivers.pool import Transaction
from postroom.storage.rows import Refusal, Unit
from postroom.wiring.providers import InThread

# Seconds after which a delivery that has no handle yet goes to the back of the ready ones. A worker claims
# only so many, so a backlog would otherwise keep it from those that need none.
_PATIENCE = 1.0


class TransactionPool:
    """Lets the attempts of one shift take turns at the pool."""

    def __init__(self, slots: Slots, lease: float) -> None:
        self.slots = slots
        self.lease = lease
        self.lapsed: set[int] = set()  # the deliveries that have lost a transaction by idling

    async def lend(self, attempt: Attempt, kind: HandleKind) -> "HandlerTransaction":
        """Whoever waits holds neither a slot nor a transaction, so no holder of a turn waits for them."""
        turns = attempt.runtime.handles.turns
        loan = HandlerTransaction(self, attempt, kind)
        if not turns.locked():
            await turns.acquire()
            attempt.loan = loan
            return loan
        with attempt.clock_stopped():
            async with self.slots.aside():
                try:
                    async with asyncio.timeout(_PATIENCE):
                        await turns.acquire()
                except TimeoutError:
                    raise Postpone("It waits for a database handle.", 0) from None
                attempt.loan = loan
        return loan


class HandlerTransaction:
    """A turn at the pool. Behaviors may call the function often, and only a last call that returns counts."""

    def __init__(self, lender: TransactionPool, attempt: Attempt, kind: HandleKind) -> None:
        self._lender = lender
        self._attempt = attempt
        self._kind = kind
        self._handles = attempt.runtime.handles
        self._transaction: Transaction | None = None
        self._added = Unit()  # what the call in that transaction did through its Context
        self._calling = False
        self._spoilt = False  # whether aggregates hold events of a call that was undone
        self._fault: PostroomError | None = None  # no behavior can swallow it

    @property
    def is_open(self) -> bool:
        return self._transaction is not None

    async def around(self, behaviors: Callable[[], Awaitable[Any]]) -> Any:
        try:
            with self._attempt.runtime.database.lending():
                result = await behaviors()
        except Exception as error:
            if self._fault and self._fault is not error:
                raise self._fault from self._fault.__cause__
            raise
        if self._fault:
            raise self._fault
        self._require_unspoilt()
        if self._calling:
            raise self._refuse("returned while call_next() was still running. Await it")
        return result

    async def call(self, function: Callable[[Any, InThread], Awaitable[Any]]) -> Any:
        """Runs `function(handle, in_thread)` in a new transaction, which stays open if it returns."""
        if self._calling:
            raise self._refuse("ran call_next() twice at once. Await one call before the next")
        self._calling = True
        try:
            await self._undo()
            self._require_unspoilt()
            if isinstance(self._fault, ConfigurationError):
                raise self._fault
            self._fault = None
            return await self._call(function)
        except BaseException as error:
            await self._undo(error)
            if isinstance(error, Unavailable | Misuse):
                self._fault = self._judge(error)
                raise self._fault from error.__cause__
            raise
        finally:
            self._calling = False

    async def commit(self, unit: Unit) -> None:
        """After a refusal the transaction is still open. After Unavailable only the claim can tell."""
        transaction = self._transaction
        assert transaction
        measure(unit)
        try:
            await transaction.write(unit)
            self._transaction = None
            await self._handles.commit(transaction)
        except Refusal as refusal:
            raise explain(refusal, unit) from None
        except Unavailable as error:
            raise self._judge(error) from error.__cause__
        finally:
            if not self.is_open:  # an unclear COMMIT may have gone through
                self._attempt.runtime.database.announce()
        self._lender.lapsed.discard(self._attempt.claim.delivery)

    async def end(self) -> None:
        """Rolls back what is not committed, and passes the turn on."""
        self._attempt.loan = None
        try:
            await self._roll_back()
        finally:
            self._handles.turns.release()

    async def _call(self, function: Callable[[Any, InThread], Awaitable[Any]]) -> Any:
        attempt = self._attempt
        outbox = attempt.outbox
        with attempt.clock_stopped():
            transaction = self._transaction = await self._handles.begin(self._kind, self._lender.lease)
        if attempt.loan is not self:
            raise self._refuse("returned while call_next() was still running. Await it")
        self._handles.keep_alive(transaction, self._lender.lease / 4)
        in_thread = partial(self._in_thread, transaction)
        with outbox.noting(self._added):
            return await transaction.lend(lambda: function(transaction.handle, in_thread))

    async def _in_thread(self, transaction: Transaction, function: Callable[..., Any], *args: Any) -> Any:
        try:
            return await transaction.in_thread(function, *args)
        except asyncio.CancelledError:
            self._attempt.thread = transaction.adapter.running() or self._attempt.thread
            raise

    async def _undo(self, error: BaseException | None = None) -> None:
        """A call's messages go with its writes, or they would announce rows that do not exist."""
        await self._roll_back(error)
        added, self._added = self._added, Unit()
        if self._attempt.is_open:
            self._attempt.outbox.withdraw(added)
        self._spoilt |= any(message.stream for message in added.messages)

    async def _roll_back(self, error: BaseException | None = None) -> None:
        transaction, self._transaction = self._transaction, None
        if transaction:
            await self._handles.roll_back(transaction, error)

    def _judge(self, error: PostroomError) -> PostroomError:
        """Once, the worker may have been frozen. Twice, the handler blocks the loop and never would pass."""
        if not isinstance(error, IdleTimeout):
            return error
        delivery, lapsed = self._attempt.claim.delivery, self._lender.lapsed
        lapsed ^= {delivery}
        if delivery in lapsed:
            return error
        return ConfigurationError(
            f"{self._attempt.handler.name} twice lost its transaction, as the event loop stood still for "
            f"over {self._lender.lease:g} s. Do blocking work in a `def` handler, or lengthen the lease."
        )

    def _require_unspoilt(self) -> None:
        if self._spoilt:
            raise self._refuse(
                "went on after a call that had emitted events was rolled back. Aggregates cannot forget "
                "them: let the error pass, and use retry="
            )

    def _refuse(self, deed: str) -> ConfigurationError:
        name = self._attempt.handler.name
        self._fault = error = ConfigurationError(f"{name} has a database handle, and a behavior {deed}.")
        return error
