"""One call of a batch handler: its attempt, that of each message in it, and its step."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from postroom.engine.attempt import Attempt, AttemptOutcome, AttemptTransaction, HandlerStep
from postroom.engine.deferrals import Defer
from postroom.engine.endings import NO_RESULT, failed, require_published
from postroom.engine.errors import Postpone, Split
from postroom.engine.notices import notices_of
from postroom.engine.outbox import Outbox
from postroom.engine.runtime import Runtime
from postroom.engine.slots import Slots
from postroom.model.codec import encode_result
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.messages import Event
from postroom.storage.database import Database
from postroom.storage.drivers.kinds import HandleKind
from postroom.storage.log import read_messages
from postroom.storage.rows import Claim, Finish, StoredMessage, Unit
from postroom.storage.runs import read_keys
from postroom.telemetry.redaction import with_advice
from postroom.wiring.handlers import Handler

T = TypeVar("T")


class Member(NamedTuple):
    """One delivery of a run."""

    claim: Claim
    stored: StoredMessage


async def in_log_order(database: Database, members: list[Member]) -> list[Member]:
    """Sorts members that come by place, which is out of the log's order where some were routed ahead.

    A key's line comes first: a member stays behind those that are ahead of it there.
    """
    ranks = {claim.delivery: _log_rank(stored) for claim, stored in members}
    if list(ranks.values()) == sorted(ranks.values()):
        return members
    # One that was read before it had a position may have one by now.
    unnumbered = [stored.seq for _, stored in members if stored.position is None]
    fresh = {each.seq: each for each in await read_messages(database, unnumbered)} if unnumbered else {}
    keyed = [claim.delivery for claim, _ in members if claim.keyed]
    keys = await read_keys(database, keyed) if keyed else {}
    tails: dict[str, tuple[float, int]] = {}
    for claim, stored in members:
        own = keys.get(claim.delivery, ())
        ahead = [tails[key] for key in own if key in tails]
        ranks[claim.delivery] = rank = max([_log_rank(fresh.get(stored.seq, stored)), *ahead])
        tails.update(dict.fromkeys(own, rank))
    return sorted(members, key=lambda member: ranks[member.claim.delivery])


def _log_rank(stored: StoredMessage) -> tuple[float, int]:
    return stored.position or math.inf, stored.seq


class BatchAttempt(Attempt):
    """An attempt at several deliveries, which commit together. Its `claim` and `stored` are the first's."""

    __slots__ = ("_indexes", "_own", "members", "messages")

    def __init__(
        self,
        runtime: Runtime,
        handler: Handler[HandlerStep],
        members: Sequence[Member],
        messages: Sequence[Any],
        worker: str,
        slots: Slots,
        reserve: Callable[[Attempt, HandleKind], Awaitable[AttemptTransaction]],
    ) -> None:
        claim, stored = members[0]
        keyed = any(member.claim.keyed for member in members)
        super().__init__(runtime, handler, claim._replace(keyed=keyed), stored, worker, slots, reserve)
        self.members = members
        self.messages = messages
        # By identity, since two messages of a batch may be equal.
        self._indexes = {id(message): index for index, message in enumerate(messages)}
        self._own: dict[int, MemberAttempt] = {}

    @property
    def number(self) -> int:
        return max(member.claim.attempts for member in self.members) + 1

    @property
    def deliveries(self) -> list[int]:
        return [member.claim.delivery for member in self.members]

    def of(self, message: object) -> MemberAttempt:
        index = self._indexes.get(id(message))
        if index is None:
            raise with_advice(
                ConfigurationError(
                    f"{self.handler.name} called ctx.of with a {type(message).__name__} that is not in its "
                    "batch. Pass an item of the list that it was given, and not a copy."
                )
            )
        return self.at(index)

    def at(self, index: int) -> MemberAttempt:
        return self._own.get(index) or self._own.setdefault(index, MemberAttempt(self, self.members[index]))


class MemberAttempt(Attempt):
    """One message's share of a batch's attempt. What it sends has that message for its cause."""

    __slots__ = ("batch",)

    def __init__(self, batch: BatchAttempt, member: Member) -> None:
        self.batch = batch
        self.runtime, self.handler, self.step = batch.runtime, batch.handler, batch.step
        self.claim, self.stored = member
        self.worker, self.now, self.final_checks = batch.worker, batch.now, batch.final_checks
        self._loop = batch._loop
        self._envelope = self._outbox = self.uncommitted = None

    @property
    def outbox(self) -> Outbox:
        shared = self.batch.outbox  # raises once the attempt has ended
        if self._outbox is None:
            self._outbox = shared.caused_by(self.envelope)
        return self._outbox

    @property
    def unit(self) -> Unit:
        return self.batch.unit

    async def read(self, reading: Awaitable[T]) -> T:
        return await self.batch.read(reading)


class BatchStep(HandlerStep):
    """Calls `function(messages, attempt)`, and ends all their deliveries in one unit of work."""

    def __init__(self, function: Callable[[Any, Attempt], Awaitable[Any]]) -> None:
        self._function = function
        self._finishes: list[Finish] = []

    async def run(self, message: Sequence[Any], attempt: Attempt) -> object:
        assert isinstance(attempt, BatchAttempt)
        attempt.outbox  # noqa: B018 - made here, as two threads of the handler's could each make one
        returned = await self._function(list(message), attempt)
        self._finishes = [
            Finish(claim.delivery, attempt.worker, claim.ticket, "done", claim.attempts + 1, result=result)
            for (claim, _), result in zip(attempt.members, _results(attempt, returned), strict=True)
        ]
        for (_, stored), finish in zip(attempt.members, self._finishes, strict=True):
            if stored.ancestry:
                attempt.unit.messages += notices_of(stored.envelope(), finish, attempt.now)
        return NO_RESULT

    async def conclude(self, attempt: Attempt, outcome: AttemptOutcome) -> AttemptOutcome:
        """Raises Split for an error that may be the fault of one message among several."""
        assert isinstance(attempt, BatchAttempt)
        if isinstance(outcome, Unit):
            outcome.finish, *outcome.other_finishes = self._finishes
            return outcome
        if len(attempt.members) == 1:
            return outcome
        if not is_setback(attempt, outcome):
            raise Split(outcome)
        return _put_off(attempt, outcome)


def is_setback(attempt: Attempt, error: BaseException) -> bool:
    """Whether an error is no message's fault, so that a smaller batch would meet it too."""
    # A read postpones when one aggregate is too new for this worker.
    return attempt.is_outage(error) or (isinstance(error, Postpone) and error is not attempt.read_error)


def _put_off(attempt: BatchAttempt, setback: BaseException) -> Unit:
    """The unit that has the whole batch run again later, and at one time, so that it stays together."""
    unit = failed(attempt, setback)
    if isinstance(setback, Defer):  # each has its own time to give up
        others = (failed(attempt.at(index), setback) for index in range(1, len(attempt.members)))
        unit.other_finishes = [finish for other in others for finish in other.finishes]
        return unit
    [first] = unit.finishes
    unit.other_finishes = [
        first._replace(delivery=claim.delivery, ticket=claim.ticket, attempts=claim.attempts)
        for claim, _ in attempt.members[1:]
    ]
    return unit


def _results(attempt: BatchAttempt, returned: object) -> list[str | None]:
    """Each message's result as JSON. Raises unless there is a fit one for every command."""
    count = len(attempt.members)
    values = returned if isinstance(returned, list | tuple) else [returned] * count
    is_aligned = len(values) == count
    for index, value in enumerate(values):
        if isinstance(value, Event) and id(value) not in attempt._indexes:
            at = index if is_aligned else 0
            require_published(attempt.at(at), attempt.messages[at], value)
    kinds = [stored.kind for _, stored in attempt.members]
    if "command" not in kinds:
        return [None] * count
    if not is_aligned or (returned is not None and values is not returned):
        raise _no_results(attempt, returned)
    try:
        return [
            encode_result(type(message), value) if kind == "command" else None
            for kind, message, value in zip(kinds, attempt.messages, values, strict=True)
        ]
    except InvalidMessage:
        if returned is None:
            raise _no_results(attempt, returned) from None
        raise


def _no_results(attempt: BatchAttempt, returned: object) -> InvalidMessage:
    given = "None" if returned is None else f"one {type(returned).__name__}"
    if isinstance(returned, list | tuple):
        given = f"a list of {len(returned):,}"
    return with_advice(
        InvalidMessage(
            f"{attempt.handler.name} returned {given} for a batch of {len(attempt.members):,}. "
            "Return a list with one result for each command, in the same order."
        )
    )
