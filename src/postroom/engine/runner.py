"""Takes one claimed delivery through its handler to its commit."""

import asyncio
import logging
import random
from collections.abc import Callable
from functools import partial
from typing import Any

from postroom.engine.attempt import Attempt, current
from postroom.engine.endings import (
    PermanentFailure,
    Postpone,
    Skip,
    commit_outcome,
    is_closing,
    root_cause,
    succeeded,
)
from postroom.engine.observation import Observation
from postroom.engine.overruns import Overruns
from postroom.engine.runtime import Runtime
from postroom.engine.slots import Slots
from postroom.engine.transactions import TransactionPool
from postroom.model.codec import codec_for
from postroom.model.errors import describe
from postroom.storage.progress import read_siblings
from postroom.storage.rows import FINAL_STATES, SUSPECT, Claim, Fenced, Stale, StoredMessage, Unit
from postroom.telemetry.redaction import with_advice
from postroom.wiring.handlers import Handler

logger = logging.getLogger("postroom")

_LONGEST_CONFLICT_PAUSE = 0.25
_KEYS_ADVICE = 'Its keys function failed. It must return a list of str, such as [f"order:{message.id}"].'


class Runner:
    def __init__(self, runtime: Runtime, worker: str, slots: Slots, lease: float) -> None:
        self._runtime = runtime
        self._worker = worker
        self._slots = slots
        self._lender = TransactionPool(slots, lease)
        self._overruns = runtime.part(Overruns)
        self._by_subscriber = {
            name: handler
            for handler in runtime.wiring.handlers.values()
            for name in (handler.name, *handler.aliases)
        }
        self.hanging: set[int] = set()  # the tickets of those past their timeout, which take no slot
        self.left_running: set[str] = set()  # handlers that were cancelled, and whose threads hold keys
        self.lease: asyncio.Task[None] | None = None  # it ends before the deliveries are cancelled

    def handler_of(self, claim: Claim, stored: StoredMessage) -> Handler:
        return self._by_subscriber.get(claim.subscriber) or self._runtime.wiring.routes[stored.name][0]

    async def deliver(self, claim: Claim, stored: StoredMessage) -> bool:
        """Returns whether the commit leaves work for a tick."""
        handler = self.handler_of(claim, stored)
        pause = 0.001
        while True:
            taken_at = await self._slots.take(claim.ticket)
            attempt = Attempt(self._runtime, handler, claim, stored, self._lender)
            try:
                with attempt.part(Observation):
                    try:
                        outcome = await self._run(attempt, partial(self._set_aside, claim, taken_at))
                    finally:
                        if claim.ticket not in self.hanging:
                            self._slots.give_back(taken_at)
                    if attempt.thread:
                        self._overruns.add(attempt, attempt.thread)
                    if _must_outlast(attempt):
                        await self._outlast(attempt)
                    return await self._commit(attempt, outcome)
            except Stale:
                await asyncio.sleep(pause * random.random())
                pause = min(pause * 2, _LONGEST_CONFLICT_PAUSE)
                self._slots.reserve(claim.ticket)
            except Fenced:
                logger.info("%s no longer holds %s %r", handler.name, stored.name, stored.id)
                return False
            finally:
                self.hanging.discard(claim.ticket)

    def _set_aside(self, claim: Claim, taken_at: float) -> None:
        self.hanging.add(claim.ticket)
        self._slots.give_back(taken_at)

    async def _commit(self, attempt: Attempt, outcome: Unit | BaseException) -> bool:
        commit = attempt.handler.commit or commit_outcome
        try:
            unit = await commit(attempt, self._worker, outcome)
        except (Stale, Fenced):
            raise
        except Exception as error:
            unit, outcome = await commit(attempt, self._worker, error), error
        finally:
            if attempt.loan:
                await attempt.loan.end()
        assert unit.finish
        attempt.part(Observation).committed(unit.finish, outcome)
        return attempt.claim.keyed or bool(unit.messages) or unit.finish.state not in FINAL_STATES

    async def _run(self, attempt: Attempt, on_hang: Callable[[], None]) -> Unit | BaseException:
        current.set(attempt)
        try:
            message = self._prepare(attempt)
            if attempt.handler.after:
                await self._follow(attempt)
            if attempt.handler.timeout is None:
                result = await attempt.handler.run(message, attempt)
            else:
                result = await self._run_in_time(message, attempt, on_hang)
            if self._is_interrupted():  # it swallowed its cancellation, so its work may be half done
                raise asyncio.CancelledError
            return succeeded(attempt, self._worker, message, result)
        except BaseException as error:
            if attempt.loan and not is_closing(error):
                await attempt.loan.end()
            if isinstance(error, KeyboardInterrupt) or is_closing(error) or self._is_interrupted():
                if _must_outlast(attempt):
                    self.left_running.add(attempt.handler.name)
                raise
            return root_cause(attempt, error)
        finally:
            attempt.is_open = False

    async def _run_in_time(self, message: Any, attempt: Attempt, on_hang: Callable[[], None]) -> Any:
        handler = attempt.handler
        self._overruns.require_room(handler.name)
        deadline = attempt.deadline = asyncio.timeout(handler.timeout)
        try:
            async with self._overruns.watching(attempt, self._worker, on_hang), deadline:
                result = await handler.run(message, attempt)
            if deadline.expired():  # it swallowed its cancellation
                raise TimeoutError
        except TimeoutError as error:
            if deadline.expired():
                raise TimeoutError(
                    f"{handler.name} ran past its timeout of {handler.timeout:g} s."
                ) from error
            raise
        finally:
            attempt.deadline = None
        return result

    def _is_interrupted(self) -> bool:
        """Tells the end of the shift from a failure of the handler's own.

        Its own task cannot tell: before Python 3.13, a TaskGroup whose child fails leaves it cancelling.
        """
        assert self.lease
        return self.lease.done() or self.lease.cancelling() > 0

    def _prepare(self, attempt: Attempt) -> Any:
        """The message, if the delivery is fit to run."""
        handler, claim, stored = attempt.handler, attempt.claim, attempt.stored
        if claim.crashes > SUSPECT and claim.attempts >= handler.retry.attempts:
            raise PermanentFailure(
                f"Its worker died or froze {claim.crashes} times while running it, and the last "
                f"{claim.crashes - SUSPECT} with nothing else running."
            )
        try:
            message = codec_for(self._runtime.wiring.types[stored.name]).decode(
                stored.payload, stored.version
            )
            if claim.routed:
                return message
            keys = handler.keys_for(message, attempt.envelope)
        except Postpone:
            raise
        except Exception as error:
            hopeless = PermanentFailure(describe(error))
            if isinstance(error, TypeError) and not handler.saga:  # decoding raises only InvalidMessage
                with_advice(hopeless, _KEYS_ADVICE)
            raise hopeless from error
        if keys is None:
            raise Skip("It does not concern this handler.")
        raise Postpone("Its keys could not be computed at first.", 0, releases_keys=True, keys=keys)

    async def _follow(self, attempt: Attempt) -> None:
        """Applies after=. Its keys order the deliveries; this looks at how the earlier ones ended."""
        firsts: list[Handler] = [self._by_subscriber[name] for name in attempt.handler.after]
        names = {name for first in firsts for name in (first.name, *first.aliases)}
        siblings = await read_siblings(self._runtime.database, attempt.stored.seq, attempt.claim.delivery)
        for name, state, behind in siblings:
            if name in names and state in ("rejected", "skipped", "discarded"):
                raise Skip(f"It runs after {name}, whose delivery was {state}.")
            if name in names and state != "done":  # routed apart, as when after= was added by a deploy
                # If that one waits further back, it may be waiting for this one's keys.
                reason = f"It runs after {name}, which has not finished."
                raise Postpone(reason, 0 if behind else 1, releases_keys=behind)

    async def _outlast(self, attempt: Attempt) -> None:
        """A thread cannot be stopped, so the keys stay held until it ends."""
        assert attempt.thread
        self.hanging.add(attempt.claim.ticket)
        try:
            await self._overruns.tell(attempt, self._worker, "Its keys stay held until its thread ends.")
            await asyncio.gather(asyncio.wrap_future(attempt.thread), return_exceptions=True)
        finally:
            if not attempt.thread.done():
                self.left_running.add(attempt.handler.name)


def _must_outlast(attempt: Attempt) -> bool:
    """Whether a thread that was given up could overlap what follows: the next in line, or a slip's undo."""
    return bool(attempt.thread and (attempt.claim.keyed or attempt.handler.commit))
